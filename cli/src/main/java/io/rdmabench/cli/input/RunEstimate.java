package io.rdmabench.cli.input;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.rounds.PlannedRounds;
import io.rdmabench.analysis.rounds.RunSizeLimit;
import io.rdmabench.analysis.rounds.StorageRoundPlan;
import io.rdmabench.analysis.select.GoodPeers;
import io.rdmabench.analysis.select.NodeSelection;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.crds.units.Times;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.model.protocol.Selection;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Estimates the size and the duration of a run whose nodes are not yet known. */
final class RunEstimate {
  private static final int ASSUMED_NODES = 4;

  private RunEstimate() {}

  /**
   * Returns sentences that each start with a space. Throws if the plan is too large or measures
   * nothing.
   */
  static String of(Plan plan) {
    List<String> nodes = nodes(plan);
    // Only the cluster knows the topology groups. Assuming two allows every scope.
    Map<String, String> groups =
        IntStream.range(0, nodes.size()).boxed().collect(toMap(nodes::get, i -> "group" + i % 2));
    PlannedRounds rounds = NodeSelection.outline(plan, new Selection(nodes, groups, List.of()), 1);
    Finding refusal = RunSizeLimit.refusal(rounds).orElse(null);
    if (refusal != null) {
      throw new InvalidInputException(refusal.message() + " " + refusal.remedy());
    }
    PlannedRounds.RunTotals totals = rounds.totals();
    if (totals.measurements() == 0 && !plan.tests().isEmpty()) {
      throw new InvalidInputException(
          "spec.nodes.names",
          "the pattern %s has no pair among %s. Name more nodes, or use pattern Loopback."
              .formatted(plan.patternNames(), Words.list(nodes)));
    }
    return ofVerbs(plan, rounds, totals) + ofStorage(plan, nodes.size());
  }

  private static String ofVerbs(Plan plan, PlannedRounds rounds, PlannedRounds.RunTotals totals) {
    boolean hasIterations =
        plan.workloads().stream().anyMatch(workload -> workload.settings().iterations() != null);
    return plan.tests().isEmpty()
        ? ""
        : " On %s and %s it makes %s in %s, and takes about %s%s."
            .formatted(
                Figures.count(rounds.participants().size(), "node"),
                Figures.count(rounds.rails().size(), "rail"),
                Figures.count(totals.measurements(), "measurement"),
                Figures.count(totals.rounds(), "round"),
                Times.format(totals.usualTime().plusMillis(999).truncatedTo(ChronoUnit.SECONDS)),
                hasIterations ? " plus what its iterations take" : "");
  }

  private static String ofStorage(Plan plan, int nodes) {
    return plan.storageTests().isEmpty()
        ? ""
        : " On %s its storage tests take about %s, plus the writing of each client's file."
            .formatted(
                Figures.count(nodes, "node"),
                Times.format(StorageRoundPlan.estimatedDuration(plan, nodes)));
  }

  private static List<String> nodes(Plan plan) {
    if (plan.nodes().names() != null) {
      return new GoodPeers(plan)
          .around(
              Stream.concat(plan.nodes().names().stream(), plan.nodes().ifFreeOrNone().stream())
                  .toList(),
              plan.nodes().peersOrNone(),
              _ -> "");
    }
    var nodes = new ArrayList<>(plan.nodesInPatterns());
    int wanted = Math.max(ASSUMED_NODES, requireNonNullElse(plan.nodes().minCount(), 0));
    int count = plan.namesAllNodes() ? nodes.size() : wanted;
    while (nodes.size() < count) {
      nodes.add("#" + nodes.size());
    }
    return nodes;
  }
}
