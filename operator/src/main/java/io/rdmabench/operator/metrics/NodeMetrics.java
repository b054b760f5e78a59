package io.rdmabench.operator.metrics;

import static java.util.Objects.requireNonNullElse;

import io.rdmabench.analysis.schedule.KnownNode;
import io.rdmabench.analysis.schedule.LastVerdict;
import io.rdmabench.crds.RdmaBenchmarkSchedule.Trigger;
import io.rdmabench.model.results.NodeSummary;
import io.rdmabench.model.results.NodeSummary.Fault;
import io.rdmabench.model.results.NodeSummary.NodeVerdict;
import io.rdmabench.model.results.NodeSummary.PortResult;
import io.rdmabench.operator.metrics.Gauges.Gauge;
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

  private static final Gauge VERDICT =
      Gauge.ofRun(
          "node_verdict", "1 for a node's verdict: Passed, Failed or Unknown.", "node", "verdict");
  private static final Gauge VERDICT_TIME =
      Gauge.ofRun(
          "node_verdict_timestamp_seconds",
          "When the run ended that gave a schedule's node its verdict.",
          "node");
  private static final Gauge SUSPECT =
      Gauge.ofRun(
          "node_suspect",
          "1 until a node is cleared of a timed run's failure that blames no single node.",
          "node",
          "reason");
  private static final Gauge FAULT =
      Gauge.ofRun(
          "node_fault",
          "1 for each failure that names a node, or one of its ports, as the culprit.",
          "node",
          "rail",
          "device",
          "reason");
  private static final Gauge BANDWIDTH =
      portGauge(
          "port_bandwidth_bytes_per_second",
          "A port's mean payload bandwidth with its best peer, in its worse direction. It is 0 if"
              + " the port's traffic failed.");
  private static final Gauge LATENCY =
      portGauge(
          "port_latency_seconds",
          "A port's median latency with its best peer, in its worse direction.");
  private static final Gauge PORT_FAILED =
      portGauge("port_failed", "1 for a port whose traffic failed in a test.");
  private static final Gauge OMITTED =
      Gauge.of("operator_omitted_nodes", "Nodes that lack series, since a scrape has a limit.");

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
    gauges.set(OMITTED, omittedNodes);
  }

  private boolean hasRoom() {
    return gauges.seriesCount() < MAX_SERIES;
  }

  private void addVerdict(String schedule, KnownNode node) {
    LastVerdict last = node.verdict();
    if (last != null) {
      Gauges ofNode = gauges.with(schedule, last.trigger().name(), node.name());
      ofNode.set(VERDICT, 1, last.current().name());
      ofNode.set(VERDICT_TIME, last.endedAt().getEpochSecond());
      addFaults(ofNode, last.faults());
      if (last.suspicion() != null) {
        gauges.set(
            SUSPECT, 1, schedule, Trigger.Time.name(), node.name(), last.suspicion().reason());
      }
    }
  }

  private void addVerdicts(String benchmark, RunSummary summary) {
    if (hasRoom()) {
      Gauges ofRun = gauges.with(benchmark, MetricSource.ONCE);
      summary.verdicts().forEach((node, verdict) -> ofRun.set(VERDICT, 1, node, verdict.name()));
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
        .forEach(labels -> ofNode.set(FAULT, 1, labels.toArray(String[]::new)));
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
      ofPort.setScaled(BANDWIDTH, port.gbps(), Gauges.BYTES_PER_GIGABIT);
      ofPort.setScaled(LATENCY, port.micros(), Gauges.SECONDS_PER_MICRO);
      if (port.failed()) {
        ofPort.set(PORT_FAILED, 1);
      }
    }
  }

  private static Gauge portGauge(String name, String help) {
    return Gauge.ofRun(name, help, "node", "rail", "test");
  }
}
