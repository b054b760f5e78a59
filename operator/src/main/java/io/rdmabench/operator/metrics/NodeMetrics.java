package io.rdmabench.operator.metrics;

import static java.util.Objects.requireNonNullElse;

import io.rdmabench.analysis.schedule.KnownNode;
import io.rdmabench.analysis.schedule.LastVerdict;
import io.rdmabench.crds.RdmaBenchmarkSchedule.Trigger;
import io.rdmabench.model.results.NodeSummary;
import io.rdmabench.model.results.NodeSummary.Fault;
import io.rdmabench.model.results.NodeSummary.NodeVerdict;
import io.rdmabench.model.results.NodeSummary.PortResult;
import io.rdmabench.operator.store.RunSummary;
import java.util.List;
import java.util.Map;

/**
 * Each node's verdict and each port's result, from a schedule's records or a benchmark's summary.
 */
final class NodeMetrics {
  /**
   * A scrape is built in memory. This holds the default tests on 8,192 ports twice, with room for
   * the verdicts of more runs.
   */
  private static final long MAX_SERIES = 60_000;

  private final Gauges gauges;
  private long omittedNodes;

  NodeMetrics(Gauges gauges) {
    this.gauges = gauges;
  }

  /** Verdicts come before ports. Those of a schedule have no limit, since alerts depend on them. */
  void add(Map<String, List<KnownNode>> schedules, Map<String, RunSummary> benchmarks) {
    schedules.forEach((name, nodes) -> nodes.forEach(node -> addVerdict(name, node)));
    benchmarks.forEach(this::addVerdicts);
    schedules.forEach((name, nodes) -> nodes.forEach(node -> addPorts(name, node)));
    benchmarks.forEach(this::addPorts);
    gauges.set(OperatorMetric.OPERATOR_OMITTED_NODES, omittedNodes);
  }

  private boolean hasRoom() {
    return gauges.seriesCount() < MAX_SERIES;
  }

  private void addVerdict(String schedule, KnownNode node) {
    LastVerdict last = node.verdict();
    if (last != null) {
      Gauges ofNode = gauges.with(schedule, last.trigger().name(), node.name());
      ofNode.set(OperatorMetric.NODE_VERDICT, 1, last.current().name());
      ofNode.set(OperatorMetric.NODE_VERDICT_TIMESTAMP_SECONDS, last.endedAt().getEpochSecond());
      addFaults(ofNode, last.faults());
      if (last.suspicion() != null) {
        gauges.set(
            OperatorMetric.NODE_SUSPECT,
            1,
            schedule,
            Trigger.Time.name(),
            node.name(),
            last.suspicion().reason());
      }
    }
  }

  private void addVerdicts(String benchmark, RunSummary summary) {
    if (hasRoom()) {
      Gauges ofRun = gauges.with(benchmark, MetricSource.ONCE);
      summary
          .verdicts()
          .forEach(
              (node, verdict) -> ofRun.set(OperatorMetric.NODE_VERDICT, 1, node, verdict.name()));
      if (summary.verdicts().containsValue(NodeVerdict.Failed)) {
        summary.nodes().forEach(node -> addFaults(ofRun.with(node.node()), node.faults()));
      }
    }
  }

  /** Faults that differ only in their test share a series. */
  private static void addFaults(Gauges ofNode, List<Fault> faults) {
    faults.stream()
        .map(
            fault ->
                List.of(
                    requireNonNullElse(fault.rail(), ""),
                    requireNonNullElse(fault.device(), ""),
                    fault.reason()))
        .distinct()
        .forEach(labels -> ofNode.set(OperatorMetric.NODE_FAULT, 1, labels.toArray(String[]::new)));
  }

  private void addPorts(String schedule, KnownNode node) {
    KnownNode.LastFigures last = node.figures();
    if (last != null && hasRoom()) {
      addPorts(gauges.with(schedule, last.trigger().name(), node.name()), last.ports());
    } else if (last != null) {
      omittedNodes++;
    }
  }

  private void addPorts(String benchmark, RunSummary summary) {
    omittedNodes += summary.verdicts().size();
    for (var nodes = summary.nodes().iterator(); hasRoom() && nodes.hasNext(); omittedNodes--) {
      NodeSummary node = nodes.next();
      addPorts(gauges.with(benchmark, MetricSource.ONCE, node.node()), node.ports());
    }
  }

  private static void addPorts(Gauges ofNode, List<PortResult> ports) {
    for (PortResult port : ports) {
      Gauges ofPort = ofNode.with(port.rail(), port.test());
      ofPort.setScaled(
          OperatorMetric.PORT_BANDWIDTH_BYTES_PER_SECOND, port.gbps(), Gauges.BYTES_PER_GIGABIT);
      ofPort.setScaled(
          OperatorMetric.PORT_LATENCY_SECONDS, port.micros(), Gauges.SECONDS_PER_MICRO);
      if (port.failed()) {
        ofPort.set(OperatorMetric.PORT_FAILED, 1);
      }
    }
  }
}
