package io.rdmabench.report.view;

import static java.util.stream.Collectors.joining;

import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.measurement.Problem;
import io.rdmabench.model.results.Grade;
import io.rdmabench.model.results.Metric;
import io.rdmabench.model.results.PairResult;
import io.rdmabench.model.results.PeerGroup;
import java.util.EnumSet;
import org.jspecify.annotations.Nullable;

/** How a row of the table of results is put into words. Every format uses these. */
public final class PairCells {
  private PairCells() {}

  public static String words(Grade grade) {
    return switch (grade) {
      case Ok -> "near the reference";
      case Tolerated -> "worse, but tolerated";
      case Recovered -> "fine on a retest";
      case Shared -> "slow only beside other pairs";
      case NotCompared -> "not compared";
      case Ungraded -> "not graded";
      case Busy -> "node was busy";
      case Invalid -> "invalid reading";
      case NotMeasured -> "not measured";
      case Disturbed -> "slow beside other traffic";
      case Unconfirmed -> "slow, not confirmed";
      case BelowBaseline -> "worse than the baseline";
      case BelowThreshold -> "misses a threshold";
      case Slow -> "beyond tolerance";
      case Failed -> "failed";
    };
  }

  /** The grade, and the cause if the pair gave no measurement: {@code failed: Unreachable}. */
  private static String grade(PairResult row) {
    Problem problem = row.sample().problem();
    return words(row.grade()) + (problem == null ? "" : ": " + problem.cause());
  }

  /** Whether there is more to say about the pair than its figure. */
  public static boolean isNotable(PairResult row) {
    return row.samples().size() > 1
        || !EnumSet.of(Grade.Ok, Grade.NotCompared, Grade.Ungraded).contains(row.grade());
  }

  /** Whether it has a figure, and that is from a retest. */
  public static boolean isFromRetest(PairResult row) {
    return row.hasValue() && row.sample().retest();
  }

  /** The pair's name, which also says if its figure is from a retest. */
  public static String label(PairResult row) {
    return markRetest(row.label(), row.sample().retest());
  }

  public static String markRetest(String text, boolean retest) {
    return retest ? text + " (retest)" : text;
  }

  public static @Nullable Double value(PairResult row, Metric metric) {
    return row.hasValue() ? row.sample().values().get(metric) : null;
  }

  /** The figure that the pair is graded on, or an empty string. */
  public static String figure(PairResult row) {
    return row.hasValue() ? Figures.number(row.value()) : "";
  }

  public static String percentOfReference(PairResult row) {
    PeerGroup group = row.group();
    return group == null || !row.hasValue() ? "" : Words.percent(row.value() / group.reference());
  }

  /** Adds the columns of an all-reduce and of a latency under load. Other tests have none. */
  public static void addLoadFigures(Table<PairResult> table) {
    table
        .number("Bus Gb/s", row -> value(row, Metric.BusBandwidthGbps))
        .number("Algorithm Gb/s", row -> value(row, Metric.AlgorithmBandwidthGbps))
        .number("Loaded P99", row -> value(row, Metric.LoadedP99LatencyMicros))
        .number("Tail ratio", row -> value(row, Metric.TailRatio));
  }

  /** Adds the columns that follow a pair's figures. */
  public static Table<?> addGrades(Table<PairResult> table) {
    return table
        .number("Of reference", PairCells::percentOfReference)
        .text("Grade", PairCells::grade)
        .text("Other readings", PairCells::otherReadings);
  }

  /** The readings that do not count, such as the first one of a pair that was retested. */
  private static String otherReadings(PairResult row) {
    return row.samples().stream()
        .filter(sample -> sample.problem() == null)
        .filter(sample -> !row.hasValue() || !sample.equals(row.sample()))
        .map(sample -> markRetest(Figures.number(sample.value(row.metric())), sample.retest()))
        .collect(joining(", "));
  }
}
