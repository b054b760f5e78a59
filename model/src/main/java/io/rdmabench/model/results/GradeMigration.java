package io.rdmabench.model.results;

import static java.util.Comparator.comparingDouble;
import static java.util.Objects.requireNonNullElse;

import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.crds.status.TestSummary;
import io.rdmabench.model.workload.PortId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Grades a run that version 0.1.0 judged, which stored thresholds and findings but no grades. Its
 * topology groups are unknown, so a pair gets a failing grade only where a finding supports that.
 */
final class GradeMigration {
  private final ResultSeries series;
  private final Phase phase;
  private final List<Finding> failures;

  /** The thresholds of a port whose ceiling differs from its rail's, and of each rail. */
  private final Map<PortId, Thresholds> byPort = new HashMap<>();

  private final Map<String, Thresholds> byRail = new HashMap<>();

  private record GroupKey(@Nullable Double ceilingGbps, boolean acrossRails) {}

  static void apply(ResultTable table, List<TestSummary> tests, List<Finding> findings) {
    List<Finding> failures =
        findings.stream().filter(each -> each.severity() == Finding.Severity.Failure).toList();
    for (TestSummary test : tests) {
      table.series(test.name()).stream()
          .filter(series -> !series.thresholds().isEmpty())
          .forEach(series -> new GradeMigration(series, test.phase(), failures).grade());
    }
  }

  private GradeMigration(ResultSeries series, Phase phase, List<Finding> failures) {
    this.series = series;
    this.phase = phase;
    this.failures = failures;
    for (Thresholds thresholds : series.thresholds()) {
      thresholds.ports().forEach(port -> byPort.put(port, thresholds));
      thresholds.rails().forEach(rail -> byRail.put(rail, thresholds));
    }
  }

  private void grade() {
    Map<GroupKey, DoubleStream.Builder> firstValues = new HashMap<>();
    for (PairResult row : series.rows()) {
      if (row.hasPlannedValue()) {
        firstValues
            .computeIfAbsent(keyOf(row), _ -> DoubleStream.builder())
            .add(row.first().value(row.metric()));
      }
    }
    Map<GroupKey, PeerGroup> groups = new HashMap<>();
    firstValues.forEach(
        (key, collected) -> {
          double[] values = collected.build().toArray();
          double reference = PeerGroup.referenceOf(values, series.metric());
          groups.put(
              key,
              new PeerGroup(
                  reference, values.length, key.ceilingGbps(), null, false, key.acrossRails()));
        });
    series.grade(row -> row.hasValue() ? grade(row.with(Grade.Ok, groups.get(keyOf(row)))) : row);
  }

  private PairResult grade(PairResult row) {
    Thresholds thresholds = thresholdsOf(row);
    double tolerance = thresholds.tolerancePercent() / 100;
    Predicate<PairResult> isSlow = each -> each.score() < each.metric().minScore(tolerance);
    Predicate<PairResult> isLow = isSlow.or(each -> misses(each.sample(), thresholds));
    PairResult first = row.hasPlannedValue() ? row.showing(row.first()) : row;
    if (phase != Phase.Passed && isLow.test(row) && (row.isRetested() || isBlamed(row))) {
      Grade failing = isSlow.test(row) ? Grade.Slow : Grade.BelowThreshold;
      return row.with(phase == Phase.Failed ? failing : Grade.Unconfirmed);
    } else if (phase == Phase.Failed
        && thresholds.source() == Thresholds.Source.Expectation
        && misses(first.sample(), thresholds)) {
      return first.with(Grade.BelowThreshold);
    } else if (isLow.test(row)) {
      return row.with(Grade.Tolerated);
    }
    return row.with(isLow.test(first) ? Grade.Recovered : row.gradeWithin(tolerance));
  }

  private static boolean misses(Sample sample, Thresholds thresholds) {
    return sample.values().entrySet().stream()
        .anyMatch(
            value -> {
              Double threshold = thresholds.of(value.getKey());
              return threshold != null && value.getKey().score(value.getValue(), threshold) < 1;
            });
  }

  /** Whether a failure names one of the pair's ports or nodes, its rail, or its whole test. */
  private boolean isBlamed(PairResult row) {
    return failures.stream()
        .filter(
            failure ->
                failure.node() != null
                    || failure.rail() != null
                    || failure.group() != null
                    || row.workload().test().equals(failure.test()))
        .anyMatch(
            failure ->
                Stream.of(row.client(), row.server())
                    .anyMatch(
                        end ->
                            (failure.node() == null || failure.node().equals(end.node()))
                                && (failure.rail() == null || failure.rail().equals(end.rail()))));
  }

  private GroupKey keyOf(PairResult row) {
    return new GroupKey(
        thresholdsOf(row).ceilingGbps(), !row.client().rail().equals(row.server().rail()));
  }

  /** Those of the end with the lower ceiling. */
  private Thresholds thresholdsOf(PairResult row) {
    return Stream.of(row.client(), row.server())
        .flatMap(end -> Stream.ofNullable(byPort.getOrDefault(end.id(), byRail.get(end.rail()))))
        .min(comparingDouble(each -> requireNonNullElse(each.ceilingGbps(), 0.0)))
        .orElse(series.thresholds().getFirst());
  }
}
