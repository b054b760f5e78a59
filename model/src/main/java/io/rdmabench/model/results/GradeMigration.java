package io.rdmabench.model.results;

import static java.util.Comparator.comparingDouble;
import static java.util.Objects.requireNonNullElse;

import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.crds.status.TestSummary;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.workload.Endpoint;
import io.rdmabench.model.workload.PortId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Grades a run that version 0.1.0 judged, which stored thresholds and findings but no grades. Its
 * topology groups are unknown, so a pair is graded slow only where a retest or a finding supports
 * that.
 */
final class GradeMigration {
  private final ResultSeries series;
  private final Phase phase;
  private final List<Finding> culprits;

  /** The thresholds of a port whose ceiling differs from its rail's, and of each rail. */
  private final Map<PortId, Thresholds> byPort = new HashMap<>();

  private final Map<String, Thresholds> byRail = new HashMap<>();

  private record GroupKey(@Nullable Double ceilingGbps, boolean acrossRails) {}

  static void apply(ResultTable table, List<TestSummary> tests, List<Finding> findings) {
    List<Finding> culprits = findings.stream().filter(Subject::isCulprit).toList();
    for (TestSummary test : tests) {
      for (ResultSeries series : table.series(test.name())) {
        if (!series.thresholds().isEmpty()) {
          new GradeMigration(series, test.phase(), culprits).grade();
        }
      }
    }
  }

  private GradeMigration(ResultSeries series, Phase phase, List<Finding> culprits) {
    this.series = series;
    this.phase = phase;
    this.culprits = culprits;
    for (Thresholds thresholds : series.thresholds()) {
      thresholds.ports().forEach(port -> byPort.put(port, thresholds));
      thresholds.rails().forEach(rail -> byRail.put(rail, thresholds));
    }
  }

  private void grade() {
    Map<GroupKey, PeerGroup> groups = new HashMap<>();
    for (var entry : series.firstValuesBy(this::keyOf).entrySet()) {
      GroupKey key = entry.getKey();
      double reference =
          PeerGroup.referenceOf(
              entry.getValue(),
              series.metric(),
              series.thresholds().getFirst().tolerancePercent() / 100);
      int pairs = entry.getValue().length;
      groups.put(
          key, new PeerGroup(reference, pairs, key.ceilingGbps(), null, false, key.acrossRails()));
    }
    series.grade(row -> row.hasValue() ? grade(row.with(Grade.Ok, groups.get(keyOf(row)))) : row);
  }

  private PairResult grade(PairResult row) {
    Thresholds thresholds = thresholdsOf(row);
    double tolerance = thresholds.tolerancePercent() / 100;
    Predicate<PairResult> isSlow = each -> each.score() < each.metric().minScore(tolerance);
    Predicate<PairResult> fallsShort = isSlow.or(each -> thresholds.areMissedBy(each.sample()));
    PairResult first = row.hasPlannedValue() ? row.showing(row.first()) : row;
    if (phase == Phase.Failed) {
      if (isSlow.test(row)
          && (row.isRetested() || isBlamed(row.client()) || isBlamed(row.server()))) {
        return row.with(Grade.Slow);
      } else if (thresholds.areMissedBy(row.sample())) {
        return row.with(Grade.BelowThreshold);
      } else if (thresholds.source() == Thresholds.Source.Expectation
          && thresholds.areMissedBy(first.sample())) {
        return first.with(Grade.BelowThreshold);
      }
    }
    if (fallsShort.test(row)) {
      return row.with(phase == Phase.Error ? Grade.Unconfirmed : Grade.Tolerated);
    }
    return row.with(fallsShort.test(first) ? Grade.Recovered : row.gradeWithin(tolerance));
  }

  /** Whether a finding blames this port, its node, its rail, or any topology group. */
  private boolean isBlamed(Endpoint end) {
    return culprits.stream()
        .filter(culprit -> culprit.node() == null || culprit.node().equals(end.node()))
        .anyMatch(culprit -> culprit.rail() == null || culprit.rail().equals(end.rail()));
  }

  private GroupKey keyOf(PairResult row) {
    return new GroupKey(
        thresholdsOf(row).ceilingGbps(), !row.client().rail().equals(row.server().rail()));
  }

  /** The thresholds of the end with the lower ceiling. */
  private Thresholds thresholdsOf(PairResult row) {
    return Stream.of(row.client(), row.server())
        .flatMap(end -> Stream.ofNullable(byPort.getOrDefault(end.id(), byRail.get(end.rail()))))
        .min(comparingDouble(each -> requireNonNullElse(each.ceilingGbps(), 0.0)))
        .orElse(series.thresholds().getFirst());
  }
}
