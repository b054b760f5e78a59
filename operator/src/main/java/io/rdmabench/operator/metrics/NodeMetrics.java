package io.rdmabench.operator.metrics;

import static java.util.Objects.requireNonNullElse;

import io.rdmabench.analysis.schedule.KnownNode;
import io.rdmabench.analysis.schedule.LastVerdict;
import io.rdmabench.crds.RdmaBenchmarkSchedule.Trigger;
import io.rdmabench.model.results.NodeSummary;
import io.rdmabench.model.results.NodeSummary.NodeVerdict;
import io.rdmabench.operator.kube.BenchmarkCache;
import io.rdmabench.operator.kube.ScheduleCache;
import io.rdmabench.operator.metrics.Gauges.Gauge;
import io.rdmabench.operator.schedule.ScheduleControllers;
import io.rdmabench.operator.store.RunSummaries;
import io.rdmabench.operator.store.RunSummary;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.TreeMap;

/**
 * Each node's verdict and each port's figures, from a schedule's records or a benchmark's digest.
 */
final class NodeMetrics {
  /**
   * A scrape is built in memory. This holds the default tests on 8,192 ports twice, with room for
   * the verdicts of more runs.
   */
  private static final long MAX_SERIES = 60_000;

  private static final Gauge VERDICT =
      new Gauge(
          "node_verdict",
          "1 for a node's verdict: Passed, Failed or Unknown.",
          "benchmark",
          "trigger",
          "node",
          "verdict");
  private static final Gauge VERDICT_TIME =
      new Gauge(
          "node_verdict_timestamp_seconds",
          "When the run ended that gave a schedule's node its verdict.",
          "benchmark",
          "trigger",
          "node");
  private static final Gauge SUSPECT =
      new Gauge(
          "node_suspect",
          "1 until a node is cleared of a timed run's failure that blames no single node.",
          "benchmark",
          "trigger",
          "node",
          "reason");
  private static final Gauge FAULT =
      new Gauge(
          "node_fault",
          "1 for each failure that names a node, or one of its ports, as the culprit.",
          "benchmark",
          "trigger",
          "node",
          "rail",
          "device",
          "reason");
  private static final Gauge BANDWIDTH =
      new Gauge(
          "port_bandwidth_bytes_per_second",
          "A port's mean payload bandwidth with its best peer, in its worse direction.",
          "benchmark",
          "trigger",
          "node",
          "rail",
          "test");
  private static final Gauge LATENCY =
      new Gauge(
          "port_latency_seconds",
          "A port's median latency with its best peer, in its worse direction.",
          "benchmark",
          "trigger",
          "node",
          "rail",
          "test");
  private static final Gauge OMITTED =
      new Gauge("operator_omitted_nodes", "Nodes that lack series, since a scrape has a limit.");

  private final Gauges gauges;

  private NodeMetrics(Gauges gauges) {
    this.gauges = gauges;
  }

  /** Verdicts come first. Those of a schedule know no limit, since alerts depend on them. */
  static void add(
      BenchmarkCache benchmarkCache,
      ScheduleCache scheduleCache,
      RunSummaries summaries,
      ScheduleControllers schedulers,
      Gauges gauges) {
    var schedules = new TreeMap<String, List<KnownNode>>();
    scheduleCache
        .all()
        .forEach(
            schedule ->
                schedules.put(schedule.getMetadata().getName(), schedulers.nodesOf(schedule)));
    var benchmarks = new LinkedHashMap<String, RunSummary>();
    MetricSource.singleBenchmarks(benchmarkCache)
        .forEach(
            run ->
                summaries
                    .ifCached(run)
                    .ifPresent(found -> benchmarks.put(BenchmarkCache.nameOf(run), found)));
    var metrics = new NodeMetrics(gauges);
    schedules.forEach(metrics::addVerdicts);
    benchmarks.forEach(metrics::addVerdicts);
    long omitted = 0;
    for (var schedule : schedules.entrySet()) {
      omitted += metrics.addFigures(schedule.getKey(), schedule.getValue());
    }
    for (var benchmark : benchmarks.entrySet()) {
      omitted += metrics.addFigures(benchmark.getKey(), benchmark.getValue());
    }
    gauges.set(OMITTED, (double) omitted);
  }

  private boolean hasRoom() {
    return gauges.series() < MAX_SERIES;
  }

  private void addVerdicts(String schedule, List<KnownNode> nodes) {
    for (KnownNode node : nodes) {
      LastVerdict last = node.verdict();
      if (last != null) {
        gauges.set(VERDICT, 1, schedule, last.trigger().name(), node.name(), last.current().name());
        gauges.set(
            VERDICT_TIME,
            (double) last.endedAt().getEpochSecond(),
            schedule,
            last.trigger().name(),
            node.name());
        if (last.suspicion() != null) {
          gauges.set(
              SUSPECT, 1, schedule, Trigger.Time.name(), node.name(), last.suspicion().reason());
        }
        addFaults(schedule, last.trigger().name(), node.name(), last.faults());
      }
    }
  }

  private void addVerdicts(String name, RunSummary digest) {
    if (!hasRoom()) {
      return;
    }
    digest
        .standings()
        .forEach(
            (node, standing) ->
                gauges.set(VERDICT, 1, name, MetricSource.ONCE, node, standing.name()));
    if (digest.standings().containsValue(NodeVerdict.Failed)) {
      digest
          .nodes()
          .forEach(node -> addFaults(name, MetricSource.ONCE, node.node(), node.faults()));
    }
  }

  private void addFaults(String name, String trigger, String node, List<NodeSummary.Fault> faults) {
    // The test is no label, and a series must not come twice.
    List<NodeSummary.Fault> distinct =
        faults.stream()
            .map(fault -> new NodeSummary.Fault(fault.reason(), fault.device(), fault.rail(), null))
            .distinct()
            .toList();
    for (NodeSummary.Fault fault : distinct) {
      gauges.set(
          FAULT,
          1,
          name,
          trigger,
          node,
          requireNonNullElse(fault.rail(), ""),
          requireNonNullElse(fault.device(), ""),
          fault.reason());
    }
  }

  /** Says how many nodes it had no room for. */
  private long addFigures(String schedule, List<KnownNode> nodes) {
    long omitted = 0;
    for (KnownNode node : nodes) {
      KnownNode.LastFigures last = node.figures();
      if (last != null && hasRoom()) {
        addFigures(schedule, last.trigger().name(), node.name(), last.ports());
      } else if (last != null) {
        omitted++;
      }
    }
    return omitted;
  }

  private long addFigures(String name, RunSummary digest) {
    long omitted = digest.standings().size();
    for (Iterator<NodeSummary> nodes = digest.nodes().iterator();
        hasRoom() && nodes.hasNext();
        omitted--) {
      NodeSummary node = nodes.next();
      addFigures(name, MetricSource.ONCE, node.node(), node.figures());
    }
    return omitted;
  }

  private void addFigures(
      String name, String trigger, String node, List<NodeSummary.PortResult> ports) {
    for (NodeSummary.PortResult port : ports) {
      String[] labels = {name, trigger, node, port.rail(), port.test()};
      gauges.set(BANDWIDTH, port.gbps(), Gauges.BYTES_PER_GIGABIT, labels);
      gauges.set(LATENCY, port.micros(), Gauges.SECONDS_PER_MICRO, labels);
    }
  }
}
