package io.rdmabench.analysis.judge;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.analysis.compare.RunComparison;
import io.rdmabench.analysis.results.Expectations;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.comparison.Slowdown;
import io.rdmabench.model.comparison.Trend;
import io.rdmabench.model.comparison.Uncompared;
import io.rdmabench.model.comparison.Uncompared.GapKind;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.results.Grade;
import io.rdmabench.model.results.PairResult;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The judge's rule for {@code spec.baseline}: it grades what got slower, and adds the findings. */
public final class BaselineRule {
  private final Verdict verdict;

  /** Ends a sentence that tells how to accept a change. */
  private final String howToAccept;

  /** The nodes whose ports carried foreign traffic. The empty name stands for all. */
  private final Set<String> disturbedNodes;

  private final List<Finding> findings = new ArrayList<>();

  private BaselineRule(Verdict verdict, String howToAccept) {
    this.verdict = verdict;
    this.howToAccept = howToAccept;
    disturbedNodes =
        verdict.findings().stream()
            .filter(finding -> Reason.of(finding) == Reason.ForeignTraffic)
            .map(BaselineRule::nodeOf)
            .collect(toSet());
  }

  /** The finding for a baseline that cannot be used. The cause continues a sentence about it. */
  public static Finding unusable(String baseline, String cause) {
    return Reason.BaselineUnusable.about(
        Subject.RUN, "The baseline %s %s.".formatted(baseline, cause));
  }

  /** A run that was cancelled or measured nothing is not compared. */
  public static boolean appliesTo(Verdict verdict) {
    return verdict.phase() != Phase.Cancelled
        && verdict.tests().stream().anyMatch(test -> test.measurements() > 0);
  }

  /** Applies the comparison with a benchmark that the spec names. */
  public static Verdict applyNamed(Verdict verdict, RunComparison comparison) {
    if (comparison.compared() == 0) {
      List<String> gaps = notInBaseline(comparison.uncompared());
      String why = gaps.isEmpty() ? "" : ": " + gaps.getFirst().replaceFirst("\\.$", "");
      String cause = "shares no measurement with this run" + why;
      return verdict.with(List.of(unusable(comparison.earlier().name(), cause)));
    }
    var rule = new BaselineRule(verdict, "name a newer baseline.");
    rule.addSlowdowns(comparison);
    rule.addGaps(comparison, Reason.NotInBaseline.remedy());
    return verdict.with(rule.findings);
  }

  /**
   * Applies the comparisons with each node's last and first pass in a schedule. The first shows a
   * decline whose steps were each within the tolerance.
   */
  public static Verdict applyLastPassed(
      Verdict verdict, String schedule, RunComparison last, RunComparison first) {
    String remedy = "Nothing: a node's pass in this run is its baseline in the next.";
    if (!last.earlier().hasNodes()) {
      String message =
          "No earlier run of this template has passed these nodes, so this one had no baseline.";
      return verdict.with(List.of(Reason.NotInBaseline.about(Subject.RUN, message, remedy)));
    }
    var rule =
        new BaselineRule(
            verdict,
            "let the nodes start afresh: kubectl delete configmap -A -l"
                + " rdmabench.io/role=baseline,rdmabench.io/schedule="
                + schedule
                + " (for one node, add ,rdmabench.io/node=NAME).");
    rule.addSlowdowns(last);
    rule.addSlowdowns(first);
    rule.addGaps(last, remedy);
    return verdict.with(rule.findings);
  }

  /** A node that an earlier comparison has named gets no second finding. */
  private void addSlowdowns(RunComparison comparison) {
    comparison.gradeSlowerRows(this::gradeAsSlower);
    Set<String> named = findings.stream().map(BaselineRule::nodeOf).collect(toSet());
    for (Finding found : slowdownFindings(comparison)) {
      if (!named.contains("") && !named.contains(nodeOf(found))) {
        findings.add(
            isDisturbed(found.node(), found.peer())
                ? Expectations.besideForeignTraffic(Subject.of(found), found.message())
                : found);
      }
    }
  }

  private PairResult gradeAsSlower(PairResult row) {
    boolean disturbed = isDisturbed(row.client().node(), row.server().node());
    Grade grade = disturbed ? Grade.Disturbed : Grade.BelowBaseline;
    return grade.compareTo(row.grade()) > 0 ? row.with(grade) : row;
  }

  private List<Finding> slowdownFindings(RunComparison comparison) {
    var found = new ArrayList<Finding>();
    var slowEverywhere = new HashSet<String>();
    List<Slowdown> slower = comparison.slower();
    for (Trend trend : comparison.trends().stream().sorted(Trend.WORST_FIRST).toList()) {
      if (isSlowEverywhere(trend, slower) && slowEverywhere.add(trend.test())) {
        found.add(
            belowBaseline(
                Subject.RUN.inTest(trend.test()),
                "Most ports are slower than in %s. The median in %s: %s."
                    .formatted(
                        comparison.earlier().name(), trend.workload(), trend.median().describe()),
                "Look for what they share: a switch, a driver, a firmware. rdmabench compare shows"
                    + " what changed on the hosts."));
      }
    }
    for (Slowdown slowdown : slower) {
      if (!slowEverywhere.containsAll(slowdown.tests())) {
        found.add(findingOf(slowdown, comparison));
      }
    }
    return found;
  }

  private Finding findingOf(Slowdown slower, RunComparison comparison) {
    var changes = new ArrayList<String>();
    for (String node : slower.nodes()) {
      comparison.changesOn(node).forEach(change -> changes.add(change.describe()));
    }
    return belowBaseline(
        slower.subject(),
        "Slower than in %s: %s."
            .formatted(comparison.earlier().nameFor(slower.node()), slower.describe()),
        changes.isEmpty()
            ? "Nothing that was recorded has changed there. Check the cable, the switch port and"
                + " other traffic."
            : "Start with what has changed since: %s.".formatted(Words.list(changes, 3)));
  }

  private Finding belowBaseline(Subject subject, String message, String remedy) {
    return Reason.BelowBaseline.about(
        subject, message, remedy + " If it is meant to be so, " + howToAccept);
  }

  /** Lost values are reported by node, so that they keep no other node from passing. */
  private void addGaps(RunComparison comparison, String notInBaselineRemedy) {
    List<Uncompared> gaps = comparison.uncompared();
    var lost = new LinkedHashMap<Subject, List<String>>();
    for (Uncompared gap : gaps) {
      String node = gap.node();
      // A run that did not pass has already said what it lacks, except on a node that it cleared.
      if (gap.kind() == GapKind.Lost
          && (verdict.phase() == Phase.Passed
              || (node != null && verdict.clearedNodes().contains(node)))) {
        lost.computeIfAbsent(
                node == null ? Subject.RUN : Subject.node(node), _ -> new ArrayList<>())
            .add(gap.message());
      }
    }
    String remedy = "Check those ports and their switch. If they are gone for good, " + howToAccept;
    lost.forEach(
        (subject, messages) ->
            findings.add(Reason.NotMeasured.about(subject, firstOf(messages), remedy)));
    List<String> added = notInBaseline(gaps);
    if (!added.isEmpty()) {
      String scope = comparison.compared() == 0 ? "Nothing" : "Not everything";
      String name = comparison.earlier().name();
      String message = "%s could be compared with %s. %s".formatted(scope, name, firstOf(added));
      findings.add(Reason.NotInBaseline.about(Subject.RUN, message, notInBaselineRemedy));
    }
  }

  /** Whether foreign traffic may explain a slowdown. One that names no node is about many. */
  private boolean isDisturbed(@Nullable String node, @Nullable String peer) {
    return node == null
        ? !disturbedNodes.isEmpty()
        : Stream.of("", node, peer).anyMatch(disturbedNodes::contains);
  }

  /** If most ports of several nodes are slower, none of them is blamed. */
  private static boolean isSlowEverywhere(Trend trend, List<Slowdown> slower) {
    List<String> nodes =
        slower.stream()
            .filter(port -> port.peer() == null && port.tests().contains(trend.test()))
            .map(Slowdown::node)
            .toList();
    return Set.copyOf(nodes).size() > 1 && 2 * nodes.size() > trend.compared();
  }

  private static List<String> notInBaseline(List<Uncompared> gaps) {
    return gaps.stream()
        .filter(gap -> gap.kind() == GapKind.OnlyLater || gap.kind() == GapKind.OtherSettings)
        .map(Uncompared::message)
        .toList();
  }

  private static String nodeOf(Finding finding) {
    return requireNonNullElse(finding.node(), "");
  }

  private static String firstOf(List<String> sentences) {
    return sentences.getFirst()
        + (sentences.size() == 1 ? "" : " (And %d more.)".formatted(sentences.size() - 1));
  }
}
