package io.rdmabench.analysis.judge;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.analysis.judge.NodeDigest.Figure;
import io.rdmabench.analysis.judge.NodeDigest.Standing;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.plan.TestPlan;
import io.rdmabench.crds.report.Finding;
import io.rdmabench.crds.report.Measurement;
import io.rdmabench.crds.report.Outcome;
import io.rdmabench.crds.report.TestSummary;
import io.rdmabench.crds.run.Dropout;
import io.rdmabench.crds.run.Endpoint;
import io.rdmabench.crds.run.Ledger;
import io.rdmabench.crds.run.PortId;
import io.rdmabench.crds.units.Figures;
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
public final class NodeDigests {
  private record Role(PortId port, String test, boolean isClient) {}

  private NodeDigests() {}

  /**
   * One for each node that was tested or blamed. A node that was busy, or has no RDMA, has none.
   */
  public static List<NodeDigest> of(
      Plan plan, Ledger ledger, Verdict verdict, Stream<Outcome> outcomes) {
    Map<String, List<Finding>> culprits =
        verdict.culprits().stream()
            .filter(finding -> finding.node() != null)
            .collect(groupingBy(finding -> requireNonNull(finding.node())));
    Map<String, List<Figure>> figures = figures(plan, verdict, judged(ledger, outcomes));
    Set<String> leftOut = new HashSet<>(ledger.busyNodes());
    leftOut.addAll(ledger.excludedAs(Dropout.Kind.Plain));
    return Stream.concat(
            ledger.selection().nodes().stream().filter(node -> !leftOut.contains(node)),
            culprits.keySet().stream())
        .distinct()
        .map(
            node ->
                new NodeDigest(
                    node,
                    culprits.containsKey(node)
                        ? Standing.Failed
                        : verdict.clearedNodes().contains(node)
                            ? Standing.Passed
                            : Standing.Unknown,
                    culprits.getOrDefault(node, List.of()).stream()
                        .map(
                            finding ->
                                new NodeDigest.Fault(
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
  private static Stream<Outcome> judged(Ledger ledger, Stream<Outcome> outcomes) {
    Set<String> busy = ledger.busyNodes();
    return outcomes.filter(
        outcome ->
            !busy.contains(outcome.client().node()) && !busy.contains(outcome.server().node()));
  }

  /** A flow of an incast says how a port was shared, and not what it can do. */
  private static Map<String, List<Figure>> figures(
      Plan plan, Verdict verdict, Stream<Outcome> outcomes) {
    Set<String> incasts =
        plan.tests().stream().filter(TestPlan::isIncast).map(TestPlan::name).collect(toSet());
    Map<String, TestSummary> summaries =
        verdict.tests().stream()
            .filter(test -> !incasts.contains(test.name()))
            .collect(toMap(TestSummary::name, test -> test));
    var best = new HashMap<Role, Figure>();
    outcomes.forEach(
        outcome -> {
          if (outcome instanceof Measurement measured
              && isHeadline(measured, summaries.get(measured.test()))) {
            best.merge(
                new Role(measured.client().id(), measured.test(), true),
                figure(measured.client(), measured),
                NodeDigests::better);
            best.merge(
                new Role(measured.server().id(), measured.test(), false),
                figure(measured.server(), measured),
                NodeDigests::better);
          }
        });
    var byNode = new HashMap<String, List<Figure>>();
    best.forEach(
        (role, figure) -> {
          Figure other = best.get(new Role(role.port(), role.test(), !role.isClient()));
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

  private static Figure figure(Endpoint end, Measurement measured) {
    return new Figure(
        end.rail(),
        measured.test(),
        measured.bandwidthGbps() == null ? null : Figures.rounded(measured.bandwidthGbps().mean()),
        measured.latencyMicros() == null ? null : Figures.rounded(measured.latencyMicros().p50()));
  }

  private static Figure better(Figure one, Figure other) {
    return speed(one) >= speed(other) ? one : other;
  }

  private static double speed(Figure figure) {
    return figure.gbps() != null ? figure.gbps() : -requireNonNullElse(figure.micros(), 0.0);
  }
}
