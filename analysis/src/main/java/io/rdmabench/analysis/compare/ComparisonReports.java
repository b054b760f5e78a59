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
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.function.BinaryOperator;

/** Gives a comparison its verdict, for {@code rdmabench compare}. */
public final class ComparisonReports {
  private record Conclusion(Phase phase, String message) {}

  private ComparisonReports() {}

  /**
   * The phase says only whether something got slower, so a retry may pass although a part still
   * fails. The message therefore starts with whatever is wrong.
   */
  public static ComparisonReport of(RunHeader earlier, RunHeader later, RunComparison comparison) {
    List<Slowdown> slower = comparison.slower();
    List<Uncompared> gaps = comparison.uncompared();
    List<EarlierFailure> failures = FailureRecheck.of(comparison);
    Conclusion conclusion = conclude(later, comparison.compared(), slower, gaps);
    var sentences = new ArrayList<String>();
    partsWith(FailureStatus.StillFailing, failures).ifPresent(sentences::add);
    partsWith(FailureStatus.NotTested, failures).ifPresent(sentences::add);
    if (conclusion.phase() == Phase.Passed && later.phase() != Phase.Passed) {
      sentences.add("%s did not pass: see its report.".formatted(later.name()));
    }
    sentences.add(slower.isEmpty() ? sentences.size() : 0, conclusion.message());
    partsWith(FailureStatus.Fixed, failures).ifPresent(sentences::add);
    return new ComparisonReport(
        RdmaBenchmark.API_VERSION,
        ComparisonReport.KIND,
        conclusion.phase(),
        String.join(" ", sentences),
        earlier,
        later,
        new TolerancePercent(
            Figures.rounded(100 * comparison.tolerance.bandwidth()),
            Figures.rounded(100 * comparison.tolerance.latency())),
        comparison.trends(),
        slower,
        comparison.omittedSlower,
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
    } else if (gaps.stream().anyMatch(gap -> isUnexpected(gap, later))) {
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
  private static boolean isUnexpected(Uncompared gap, RunHeader later) {
    return gap.kind() == GapKind.Lost
        || (gap.kind() == GapKind.OnlyEarlier
            && gap.node() != null
            && later.phase() != Phase.Passed);
  }

  /** A sentence that lists the parts whose worst status is this one. */
  static Optional<String> partsWith(FailureStatus status, List<EarlierFailure> all) {
    var worst = new LinkedHashMap<String, FailureStatus>();
    all.forEach(
        each -> worst.merge(each.label(), each.status(), BinaryOperator.maxBy(naturalOrder())));
    worst.values().removeIf(other -> other != status);
    String sentence = "%s: %s.".formatted(status.heading, Words.list(worst.keySet()));
    return worst.isEmpty() ? Optional.empty() : Optional.of(sentence);
  }
}
