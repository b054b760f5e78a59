package io.rdmabench.analysis.run;

import static java.util.Comparator.comparingDouble;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import io.rdmabench.analysis.judge.Verdict;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.plan.TestPlan;
import io.rdmabench.analysis.results.BestByPort;
import io.rdmabench.analysis.results.BestByPort.Best;
import io.rdmabench.analysis.results.BestByPort.PortRole;
import io.rdmabench.crds.spec.PatternSpec;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.protocol.ExcludedNode;
import io.rdmabench.model.protocol.RunCheckpoint;
import io.rdmabench.model.results.Grade;
import io.rdmabench.model.results.Metric;
import io.rdmabench.model.results.NodeSummary;
import io.rdmabench.model.results.NodeSummary.Fault;
import io.rdmabench.model.results.NodeSummary.NodeVerdict;
import io.rdmabench.model.results.NodeSummary.PortResult;
import io.rdmabench.model.results.PairResult;
import io.rdmabench.model.results.ResultSeries;
import io.rdmabench.model.results.Sample;
import io.rdmabench.model.workload.Endpoint;
import io.rdmabench.model.workload.PortId;
import io.rdmabench.model.workload.PortPair;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Summarizes a verdict and its table by node. These are the figures that the metrics export. */
public final class NodeSummaries {
  private final Verdict verdict;
  private final Map<String, List<Finding>> culprits;

  private final Set<PortFailure> failures = new HashSet<>();

  private final Map<String, List<PortResult>> portsOfNode = new HashMap<>();

  /** A failed pair that counts against one of its ends. */
  private record PortFailure(PortId port, PortPair pair, String test) {}

  public NodeSummaries(Plan plan, Verdict verdict) {
    this.verdict = verdict;
    culprits =
        verdict.culprits().stream()
            .filter(finding -> finding.node() != null)
            .collect(groupingBy(finding -> requireNonNull(finding.node())));
    verdict.results().series().forEach(this::findFailedPorts);
    for (TestPlan test : plan.tests()) {
      // These flows show only how a port was shared.
      if (!test.isIncast() && test.pattern().type() != PatternSpec.Type.AllToAll) {
        addPorts(test.name(), plan.metricOf(test));
      }
    }
  }

  /**
   * One for each node that was tested or blamed. A busy node has none, nor has one without RDMA.
   */
  public List<NodeSummary> of(RunCheckpoint checkpoint) {
    var nodes = new LinkedHashSet<>(checkpoint.selection().nodes());
    nodes.removeAll(checkpoint.busyNodes());
    nodes.removeAll(checkpoint.excludedAs(ExcludedNode.Kind.Plain));
    nodes.addAll(culprits.keySet());
    return nodes.stream().map(this::of).toList();
  }

  public NodeSummary of(String node) {
    List<Fault> faults =
        culprits.getOrDefault(node, List.of()).stream()
            .map(each -> new Fault(each.reason(), each.device(), each.rail(), each.test()))
            .distinct()
            .toList();
    NodeVerdict ifNotBlamed =
        verdict.clearedNodes().contains(node) ? NodeVerdict.Passed : NodeVerdict.Unknown;
    return new NodeSummary(
        node,
        faults.isEmpty() ? ifNotBlamed : NodeVerdict.Failed,
        faults,
        portsOfNode.getOrDefault(node, List.of()));
  }

  /**
   * A failed pair counts against the end that the judge blames. If it blames both or neither, the
   * pair counts against each end that has no value with another peer.
   */
  private void findFailedPorts(ResultSeries series) {
    if (series.rows().stream().noneMatch(row -> row.grade() == Grade.Failed)) {
      return;
    }
    BestByPort best = BestByPort.of(series);
    for (PairResult row : series.rows()) {
      if (row.grade() == Grade.Failed) {
        for (PortRole role : PortRole.endsOf(row.pair())) {
          boolean blamed = isBlamed(role.isClient() ? row.client() : row.server());
          boolean peerBlamed = isBlamed(role.isClient() ? row.server() : row.client());
          if (blamed != peerBlamed ? blamed : best.get(role).isEmpty()) {
            failures.add(new PortFailure(role.port(), row.pair(), series.workload().test()));
          }
        }
      }
    }
  }

  private boolean isBlamed(Endpoint end) {
    return culprits.getOrDefault(end.node(), List.of()).stream()
        .anyMatch(finding -> finding.rail() == null || finding.rail().equals(end.rail()));
  }

  private void addPorts(String test, Metric metric) {
    Optional<ResultSeries> headline = verdict.results().headline(test);
    BestByPort best = headline.map(BestByPort::of).orElseGet(() -> new BestByPort(metric));
    var results = new LinkedHashMap<PortId, PortResult>();
    for (PortId port : best.ports()) {
      Best worse =
          PortRole.endsOf(new PortPair(port, port)).stream()
              .flatMap(role -> best.get(role).stream())
              .min(comparingDouble(each -> metric.score(each.value(), 1)))
              .orElseThrow();
      Sample sample = headline.orElseThrow().row(worse.pair()).orElseThrow().sample();
      Double gbps = rounded(sample, Metric.BandwidthGbps);
      Double micros = rounded(sample, Metric.P50LatencyMicros);
      results.put(port, new PortResult(port.rail(), test, gbps, micros, false));
    }
    for (PortFailure failure : failures) {
      PortId port = failure.port();
      // A runner skips a pair's remaining tests after a failure, so these have no row for it.
      boolean skipped =
          results.containsKey(port)
              && headline.flatMap(series -> series.row(failure.pair())).isEmpty();
      if (failure.test().equals(test) || skipped) {
        results.put(
            port, new PortResult(port.rail(), test, metric.isLatency() ? null : 0.0, null, true));
      }
    }
    results.forEach(
        (port, result) ->
            portsOfNode.computeIfAbsent(port.node(), _ -> new ArrayList<>()).add(result));
  }

  private static @Nullable Double rounded(Sample sample, Metric metric) {
    return sample.values().containsKey(metric) ? Figures.rounded(sample.value(metric)) : null;
  }
}
