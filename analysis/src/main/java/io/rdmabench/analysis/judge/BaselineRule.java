package io.rdmabench.analysis.judge;

import static java.util.Comparator.comparingDouble;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.analysis.compare.NodeBaselines.Against;
import io.rdmabench.analysis.compare.RunComparison;
import io.rdmabench.analysis.results.Expectations;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.comparison.HostChange;
import io.rdmabench.model.comparison.Slowdown;
import io.rdmabench.model.comparison.Trend;
import io.rdmabench.model.comparison.Uncompared;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.finding.Words;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Adds to a verdict what came of holding its run against a baseline. */
public final class BaselineRule {
  private static final String NAME_ANOTHER = "name a newer baseline.";

  private BaselineRule() {}

  /** Why a run cannot pass. The cause continues a sentence about the baseline. */
  public static Finding unusable(String baseline, String cause) {
    return Reason.BaselineUnusable.about(
        Subject.RUN,
        "The baseline %s %s.".formatted(baseline, cause),
        "Name a finished benchmark that ran the same tests on these nodes (kubectl get"
            + " rdmabenchmarks), or remove spec.baseline.");
  }

  /** Against a benchmark that the user has named. */
  public static List<Finding> findings(String baseline, RunComparison comparison) {
    List<String> gaps = gaps(comparison);
    if (comparison.compared() == 0) {
      return List.of(
          unusable(
              baseline,
              "shares no measurement with this run"
                  + gaps.stream()
                      .findFirst()
                      .map(gap -> ": " + gap.replaceFirst("\\.$", ""))
                      .orElse("")));
    }
    var findings = new ArrayList<>(drops(baseline, _ -> baseline, comparison, NAME_ANOTHER));
    findings.addAll(losses(comparison, NAME_ANOTHER));
    if (!gaps.isEmpty()) {
      findings.add(
          Reason.NotInBaseline.about(
              Subject.RUN,
              "Not all could be held against %s. %s".formatted(baseline, firstOf(gaps)),
              "Use a newer baseline. rdmabench compare lists what the two do not share."));
    }
    return findings;
  }

  /**
   * Against each node's own passes in a schedule. The first shows a decline whose steps were each
   * within the tolerance of the last.
   */
  public static List<Finding> findings(String schedule, Against last, Against first) {
    String accept =
        "let the nodes start afresh: kubectl delete configmap -A -l"
            + " rdmabench.io/role=baseline,rdmabench.io/schedule="
            + schedule
            + " (for one node, add ,rdmabench.io/node=NAME).";
    String nothing = "Nothing: a node's pass in this run is its baseline in the next.";
    if (last.runs().isEmpty()) {
      return List.of(
          Reason.NotInBaseline.about(
              Subject.RUN,
              "No earlier run of this template has passed these nodes, so this one had no"
                  + " baseline.",
              nothing));
    }
    var findings = new ArrayList<>(drops(last.name(), last::runOf, last.comparison(), accept));
    Set<Optional<String>> named =
        findings.stream().map(drop -> Optional.ofNullable(drop.node())).collect(toSet());
    drops(first.name(), first::runOf, first.comparison(), accept).stream()
        .filter(
            drop ->
                !named.contains(Optional.<String>empty())
                    && !named.contains(Optional.ofNullable(drop.node())))
        .forEach(findings::add);
    findings.addAll(losses(last.comparison(), accept));
    List<String> gaps = gaps(last.comparison());
    if (!gaps.isEmpty()) {
      findings.add(
          Reason.NotInBaseline.about(
              Subject.RUN,
              "%s could be held against %s. %s"
                  .formatted(
                      last.comparison().compared() == 0 ? "Nothing" : "Not all",
                      last.name(),
                      firstOf(gaps)),
              nothing));
    }
    return findings;
  }

  /** What this run has and the baseline lacks. */
  private static List<String> gaps(RunComparison comparison) {
    return comparison.uncompared().stream()
        .filter(
            gap ->
                gap.kind() != Uncompared.GapKind.OnlyEarlier
                    && gap.kind() != Uncompared.GapKind.Lost)
        .map(Uncompared::describe)
        .toList();
  }

  /** A loss on one node casts no doubt on the others. */
  private static List<Finding> losses(RunComparison comparison, String accept) {
    return comparison.uncompared().stream()
        .filter(gap -> gap.kind() == Uncompared.GapKind.Lost)
        .collect(
            groupingBy(
                gap -> gap.node() == null ? Subject.RUN : Subject.node(gap.node()),
                LinkedHashMap::new,
                mapping(Uncompared::describe, toList())))
        .entrySet()
        .stream()
        .map(
            lost ->
                Reason.NotMeasured.about(
                    lost.getKey(),
                    firstOf(lost.getValue()),
                    "Check those ports and their switch. If they are gone for good, " + accept))
        .toList();
  }

  private static List<Finding> drops(
      String baseline, UnaryOperator<String> baselineOf, RunComparison comparison, String accept) {
    String ifMeant = " If it is meant to be so, " + accept;
    var findings = new ArrayList<Finding>();
    var slowEverywhere = new HashSet<String>();
    comparison.trends().stream()
        .sorted(comparingDouble(trend -> trend.median().speedRatio()))
        .forEach(
            trend -> {
              if (isSlowEverywhere(trend, comparison) && slowEverywhere.add(trend.test())) {
                findings.add(
                    Reason.BelowBaseline.about(
                        Subject.RUN.inTest(trend.test()),
                        "Most ports are slower than in %s. The median in %s: %s."
                            .formatted(baseline, trend.workload(), trend.median().describe()),
                        "Look for what they share: a switch, a driver, a firmware. rdmabench"
                            + " compare shows what changed on the hosts."
                            + ifMeant));
              }
            });
    comparison.slower().stream()
        .filter(slower -> !slowEverywhere.containsAll(slower.tests()))
        .forEach(
            slower ->
                findings.add(of(slower, baselineOf.apply(slower.node()), comparison, ifMeant)));
    return findings;
  }

  /** The verdict that these findings too would have led to. */
  public static Verdict amend(Verdict verdict, List<Finding> found) {
    // A run that did not pass has its own words for what it lacks, except on a node that it
    // cleared.
    List<Finding> more =
        besideForeignTraffic(found, verdict).stream()
            .filter(
                finding ->
                    verdict.phase() == Phase.Passed
                        || Reason.of(finding) != Reason.NotMeasured
                        || (finding.node() != null
                            && verdict.clearedNodes().contains(finding.node())))
            .toList();
    return verdict.with(more);
  }

  /** A drop blames nobody where others used the ports. A finding with no node is about many. */
  private static List<Finding> besideForeignTraffic(List<Finding> found, Verdict verdict) {
    Set<Optional<String>> shared =
        verdict.findings().stream()
            .filter(finding -> Reason.of(finding) == Reason.ForeignTraffic)
            .map(finding -> Optional.ofNullable(finding.node()))
            .collect(toSet());
    return found.stream()
        .map(
            drop -> {
              boolean met =
                  !shared.isEmpty()
                      && (drop.node() == null
                          || shared.contains(Optional.<String>empty())
                          || shared.contains(Optional.of(drop.node()))
                          || shared.contains(Optional.ofNullable(drop.peer())));
              return met && Reason.of(drop) == Reason.BelowBaseline
                  ? Expectations.besideForeignTraffic(Subject.of(drop), drop.message())
                  : drop;
            })
        .toList();
  }

  /** Then no port is to blame, and nobody should drain them all. */
  private static boolean isSlowEverywhere(Trend trend, RunComparison comparison) {
    List<String> nodes =
        comparison.slower().stream()
            .filter(port -> port.peer() == null && port.tests().contains(trend.test()))
            .map(Slowdown::node)
            .toList();
    return Set.copyOf(nodes).size() > 1 && 2 * nodes.size() > trend.compared();
  }

  private static Finding of(
      Slowdown slower, String baseline, RunComparison comparison, String ifMeant) {
    List<String> changes =
        Stream.concat(Stream.of(slower.node()), Stream.ofNullable(slower.peer()))
            .flatMap(node -> comparison.changesOn(node).stream())
            .map(HostChange::describe)
            .toList();
    return Reason.BelowBaseline.about(
        new Subject(
            slower.node(),
            slower.device(),
            slower.port(),
            slower.rail(),
            slower.peer(),
            null,
            null,
            slower.test()),
        "Slower than in %s: %s.".formatted(baseline, slower.describe()),
        (changes.isEmpty()
                ? "Nothing that was recorded has changed there. Check the cable, the switch port"
                    + " and other traffic."
                : "Start with what has changed since: %s.".formatted(Words.list(changes, 3)))
            + ifMeant);
  }

  private static String firstOf(List<String> sentences) {
    return sentences.getFirst()
        + (sentences.size() == 1 ? "" : " (And %d more.)".formatted(sentences.size() - 1));
  }
}
