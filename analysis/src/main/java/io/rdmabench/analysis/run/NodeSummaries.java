package io.rdmabench.analysis.run;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.analysis.judge.Verdict;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.plan.TestPlan;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.TestSummary;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.protocol.ExcludedNode;
import io.rdmabench.model.protocol.RunCheckpoint;
import io.rdmabench.model.results.NodeSummary;
import io.rdmabench.model.results.NodeSummary.NodeVerdict;
import io.rdmabench.model.results.NodeSummary.PortResult;
import io.rdmabench.model.workload.Endpoint;
import io.rdmabench.model.workload.PortId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Boils a run down to its nodes. */
public final class NodeSummaries {
  private record Role(PortId port, String test, boolean isClient) {}

  private NodeSummaries() {}

  /**
   * One for each node that was tested or blamed. A node that was busy, or has no RDMA, has none.
   */
  public static List<NodeSummary> of(
      Plan plan, RunCheckpoint ledger, Verdict verdict, Stream<Outcome> outcomes) {
    Map<String, List<Finding>> culprits =
        verdict.culprits().stream()
            .filter(finding -> finding.node() != null)
            .collect(groupingBy(finding -> requireNonNull(finding.node())));
    Map<String, List<PortResult>> figures = figures(plan, verdict, judged(ledger, outcomes));
    Set<String> leftOut = new HashSet<>(ledger.busyNodes());
    leftOut.addAll(ledger.excludedAs(ExcludedNode.Kind.Plain));
    return Stream.concat(
            ledger.selection().nodes().stream().filter(node -> !leftOut.contains(node)),
            culprits.keySet().stream())
        .distinct()
        .map(
            node ->
                new NodeSummary(
                    node,
                    culprits.containsKey(node)
                        ? NodeVerdict.Failed
                        : verdict.clearedNodes().contains(node)
                            ? NodeVerdict.Passed
                            : NodeVerdict.Unknown,
                    culprits.getOrDefault(node, List.of()).stream()
                        .map(
                            finding ->
                                new NodeSummary.Fault(
                                    finding.reason(),
                                    finding.device(),
                                    finding.rail(),
                                    finding.test()))
                        .distinct()
                        .toList(),
                    figures.getOrDefault(node, List.of())))
        .toList();
  }

  /** Leaves out what someone's job may have slowed. */
  private static Stream<Outcome> judged(RunCheckpoint ledger, Stream<Outcome> outcomes) {
    Set<String> busy = ledger.busyNodes();
    return outcomes.filter(
        outcome ->
            !busy.contains(outcome.client().node()) && !busy.contains(outcome.server().node()));
  }

  /** A flow of an incast says how a port was shared, and not what it can do. */
  private static Map<String, List<PortResult>> figures(
      Plan plan, Verdict verdict, Stream<Outcome> outcomes) {
    Set<String> incasts =
        plan.tests().stream().filter(TestPlan::isIncast).map(TestPlan::name).collect(toSet());
    Map<String, TestSummary> summaries =
        verdict.tests().stream()
            .filter(test -> !incasts.contains(test.name()))
            .collect(toMap(TestSummary::name, test -> test));
    var best = new HashMap<Role, PortResult>();
    outcomes.forEach(
        outcome -> {
          if (outcome instanceof Measurement measured
              && isHeadline(measured, summaries.get(measured.test()))) {
            best.merge(
                new Role(measured.client().id(), measured.test(), true),
                figure(measured.client(), measured),
                NodeSummaries::better);
            best.merge(
                new Role(measured.server().id(), measured.test(), false),
                figure(measured.server(), measured),
                NodeSummaries::better);
          }
        });
    var byNode = new HashMap<String, List<PortResult>>();
    best.forEach(
        (role, figure) -> {
          PortResult other = best.get(new Role(role.port(), role.test(), !role.isClient()));
          if (other == null || role.isClient()) {
            byNode
                .computeIfAbsent(role.port().node(), _ -> new ArrayList<>())
                .add(other != null && better(figure, other).equals(figure) ? other : figure);
          }
        });
    return byNode;
  }

  private static boolean isHeadline(Measurement measured, @Nullable TestSummary test) {
    return test != null
        && Objects.equals(test.messageSizeBytes(), measured.messageSizeBytes())
        && Objects.equals(test.queuePairs(), measured.queuePairs());
  }

  private static PortResult figure(Endpoint end, Measurement measured) {
    return new PortResult(
        end.rail(),
        measured.test(),
        measured.bandwidthGbps() == null ? null : Figures.rounded(measured.bandwidthGbps().mean()),
        measured.latencyMicros() == null ? null : Figures.rounded(measured.latencyMicros().p50()));
  }

  private static PortResult better(PortResult one, PortResult other) {
    return speed(one) >= speed(other) ? one : other;
  }

  private static double speed(PortResult figure) {
    return figure.gbps() != null ? figure.gbps() : -requireNonNullElse(figure.micros(), 0.0);
  }
}
