package io.rdmabench.analysis.compare;

import static java.util.Comparator.naturalOrder;

import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.comparison.ComparisonReport;
import io.rdmabench.model.comparison.ComparisonReport.RunHeader;
import io.rdmabench.model.comparison.ComparisonReport.TolerancePercent;
import io.rdmabench.model.comparison.EarlierFailure;
import io.rdmabench.model.comparison.EarlierFailure.FailureStatus;
import io.rdmabench.model.comparison.Slowdown;
import io.rdmabench.model.comparison.Uncompared;
import io.rdmabench.model.comparison.Uncompared.GapKind;
import io.rdmabench.model.finding.Words;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.function.BinaryOperator;

/** Gives a comparison its verdict, for {@code rdmabench compare}. */
public final class ComparisonReports {
  private record Conclusion(Phase phase, String message) {}

  private ComparisonReports() {}

  /** The phase says only whether something got slower. The message also lists earlier failures. */
  public static ComparisonReport of(RunHeader earlier, RunHeader later, RunComparison comparison) {
    List<Slowdown> slower = comparison.slower();
    List<Uncompared> gaps = comparison.uncompared();
    List<EarlierFailure> failures = FailureRecheck.of(comparison);
    Conclusion conclusion = conclude(later, comparison.compared(), slower, gaps);
    String stillFailing = sentence("Still failing", failures, FailureStatus.StillFailing);
    boolean failedOtherwise =
        conclusion.phase() == Phase.Passed
            && later.phase() == Phase.Failed
            && stillFailing.isEmpty();
    return new ComparisonReport(
        RdmaBenchmark.API_VERSION,
        ComparisonReport.KIND,
        conclusion.phase(),
        conclusion.message()
            + sentence("Fixed", failures, FailureStatus.Fixed)
            + stillFailing
            + sentence("Failed earlier and not tested again", failures, FailureStatus.NotTested)
            + (failedOtherwise ? " But %s failed: see its report.".formatted(later.name()) : ""),
        earlier,
        later,
        new TolerancePercent(
            Figures.rounded(100 * comparison.tolerance.bandwidth()),
            Figures.rounded(100 * comparison.tolerance.latency())),
        comparison.trends(),
        slower,
        comparison.omittedSlower(),
        failures,
        gaps,
        comparison.hostChanges());
  }

  private static Conclusion conclude(
      RunHeader later, long compared, List<Slowdown> slower, List<Uncompared> gaps) {
    if (!slower.isEmpty()) {
      List<String> parts = slower.stream().map(Slowdown::label).distinct().toList();
      return new Conclusion(Phase.Failed, Words.list(parts, 3) + " got slower.");
    } else if (compared == 0) {
      return new Conclusion(
          Phase.Error,
          "Nothing could be compared: no port ran a test with the same settings in both runs.");
    } else if (!later.phase().isFinal()) {
      return new Conclusion(
          Phase.Error, "Nothing is slower so far, but %s has not ended.".formatted(later.name()));
    } else if (gaps.stream().anyMatch(gap -> isUnexcused(gap, later))) {
      return new Conclusion(
          Phase.Error,
          "Nothing got slower, but some figures are missing this time. See the report of %s."
              .formatted(later.name()));
    }
    return new Conclusion(
        Phase.Passed,
        gaps.isEmpty() ? "Nothing got slower." : "Of what could be compared, nothing got slower.");
  }

  /** A run that passed left a node out on purpose. Any other may have found that node dead. */
  private static boolean isUnexcused(Uncompared gap, RunHeader later) {
    return gap.kind() == GapKind.Lost
        || (gap.kind() == GapKind.OnlyEarlier
            && gap.node() != null
            && later.phase() != Phase.Passed);
  }

  /** Lists the parts whose worst status is this one. Empty if there are none. */
  private static String sentence(String heading, List<EarlierFailure> all, FailureStatus status) {
    var worst = new LinkedHashMap<String, FailureStatus>();
    all.forEach(
        each -> worst.merge(each.label(), each.status(), BinaryOperator.maxBy(naturalOrder())));
    worst.values().removeIf(other -> other != status);
    return worst.isEmpty() ? "" : " %s: %s.".formatted(heading, Words.list(worst.keySet(), 3));
  }
}
