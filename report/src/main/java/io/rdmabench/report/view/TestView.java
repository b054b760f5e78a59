package io.rdmabench.report.view;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNull;

import io.rdmabench.crds.spec.PatternSpec;
import io.rdmabench.crds.status.TestSummary.Spread;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.crds.units.Sizes;
import io.rdmabench.model.measurement.AllReduce;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.results.Grade;
import io.rdmabench.model.results.Metric;
import io.rdmabench.model.results.PairResult;
import io.rdmabench.model.results.ResultSeries;
import io.rdmabench.model.results.ResultTable;
import io.rdmabench.model.results.Sample;
import io.rdmabench.model.results.Thresholds;
import io.rdmabench.model.results.WorkloadId;
import io.rdmabench.model.workload.Settings;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One test's part of the table of results.
 *
 * @param outcomes its raw measurements and problems, retests included; empty for a storage test
 */
public record TestView(String name, ResultTable table, List<Outcome> outcomes) {
  public boolean isStorage() {
    return outcomes.isEmpty();
  }

  /** One for each workload, by count of queue pairs and then by message size. */
  public List<ResultSeries> series() {
    return table.series(name).stream()
        .sorted(
            comparingInt((ResultSeries series) -> series.workload().queuePairs())
                .thenComparingLong(series -> series.workload().messageSizeBytes()))
        .toList();
  }

  /** The workload that the test's summary is of, or the first one if every pair failed. */
  public ResultSeries headline() {
    return table.headline(name).orElse(series().getFirst());
  }

  public Stream<Measurement> measurements() {
    return outcomes.stream().filter(Measurement.class::isInstance).map(Measurement.class::cast);
  }

  /** Whether this is the reading that its pair is graded on, or a flow of that sum. */
  public boolean isGraded(Outcome outcome) {
    Sample graded = table.rowOf(outcome).sample();
    return graded.round() == outcome.round() && graded.retest() == outcome.retest();
  }

  /**
   * One row for each pair, the worst first: that of the workload with its worst grade, and among
   * equal grades the headline's.
   */
  public List<PairResult> pairs() {
    WorkloadId headline = headline().workload();
    Comparator<PairResult> preferred =
        comparing(PairResult::grade)
            .reversed()
            .thenComparing(row -> !row.workload().equals(headline))
            .thenComparing(PairResult.WORST_FIRST);
    return Groups.by(rows(), PairResult::pair)
        .map(rows -> Collections.min(rows, preferred))
        .sorted(PairResult.WORST_FIRST)
        .toList();
  }

  /** What was measured and what its figures mean, such as {@code Write on RC, payload verified}. */
  public String description() {
    return measurements()
        .findFirst()
        .map(this::patternAndSettings)
        .orElse("No pair gave a measurement");
  }

  /** Explains a figure that is not simply one pair's by itself. Empty if it is. */
  public String sumNote() {
    if (series().getFirst().isIncast()) {
      return "Each figure is the sum of the flows that met at one port.";
    }
    if (isAllToAll()) {
      return "Each figure is one flow's, and the ceiling is its equal share of a port.";
    } else if (measurements().limit(1).anyMatch(first -> first.allReduce() != null)) {
      return "Gb/s is a link's rate while it had data. The bus bandwidth is the whole ring's.";
    }
    return measurements().limit(1).anyMatch(first -> first.settings().bidirectional())
        ? "Each figure, and the ceiling, is the sum of both directions."
        : "";
  }

  private boolean isAllToAll() {
    return headline().thresholds().stream()
        .anyMatch(each -> each.pattern() == PatternSpec.Type.AllToAll);
  }

  /** What a median does not show, such as {@code 2 pairs failed.} */
  public List<String> notes() {
    var notes = new ArrayList<String>();
    addNote(notes, row -> row.grade() == Grade.Failed, "failed.");
    addNote(notes, PairCells::isFromRetest, "measured in a retest.");
    return notes;
  }

  /** A row for each workload: the median, lowest and highest of its pairs, and its thresholds. */
  public Table<?> workloadTable() {
    return workloadTable(List.of(this));
  }

  /** The same for several tests that are graded on one metric. */
  public static Table<?> workloadTable(List<TestView> tests) {
    boolean latency = tests.getFirst().headline().metric().isLatency();
    boolean incasts = tests.stream().allMatch(test -> test.headline().isIncast());
    return new Table<>(tests.stream().flatMap(test -> test.series().stream()).toList())
        .text("Test", series -> tests.size() > 1 ? series.workload().test() : null)
        .number("Size", series -> Sizes.format(series.workload().messageSizeBytes()))
        .number("QPs", series -> series.workload().queuePairs())
        .number(incasts ? "Targets" : "Pairs", count(PairResult::hasValue))
        .number("Failed", count(row -> row.grade() == Grade.Failed))
        .number("No figure", count(row -> !row.hasValue() && row.grade() != Grade.Failed))
        .number("Retests", count(PairCells::isFromRetest))
        .number("Bus Gb/s", statistic(Metric.BusBandwidthGbps, Spread::min))
        .number("Algorithm Gb/s", statistic(Metric.AlgorithmBandwidthGbps, Spread::min))
        .number("Median Gb/s", statistic(Metric.BandwidthGbps, Spread::median))
        .number("Lowest", statistic(Metric.BandwidthGbps, Spread::min))
        .number("Highest", statistic(Metric.BandwidthGbps, Spread::max))
        .number("Ceiling", latency ? _ -> null : range(Thresholds::ceilingGbps))
        .number("Threshold", range(Thresholds::minBandwidthGbps))
        .number("Messages", latency ? _ -> null : TestView::messageRate)
        .number("P50 µs", statistic(Metric.P50LatencyMicros, Spread::median))
        .number("Worst P50", statistic(Metric.P50LatencyMicros, Spread::max))
        .number("P50 limit", range(Thresholds::maxP50LatencyMicros))
        .number("Mean µs", statistic(Metric.MeanLatencyMicros, Spread::median))
        .number("Mean limit", range(Thresholds::maxMeanLatencyMicros))
        .number("P99 µs", statistic(Metric.P99LatencyMicros, Spread::median))
        .number("Worst P99", statistic(Metric.P99LatencyMicros, Spread::max))
        .number("P99 limit", range(Thresholds::maxP99LatencyMicros))
        .number("Loaded P99", statistic(Metric.LoadedP99LatencyMicros, Spread::median))
        .number("Tail ratio", statistic(Metric.TailRatio, Spread::median))
        .number("Worst ratio", statistic(Metric.TailRatio, Spread::max));
  }

  /** A row for each of these pairs or storage clients, with its figure and its grade. */
  public Table<?> pairTable(Stream<PairResult> rows) {
    var pairs = new Table<>(rows.toList()).text(isStorage() ? "Client" : "Pair", PairCells::label);
    if (isStorage()) {
      pairs
          .text("Profile", row -> requireNonNull(row.workload().profile()).label())
          .number("Gb/s", row -> PairCells.value(row, Metric.BandwidthGbps))
          .number("IOPS", row -> PairCells.value(row, Metric.Iops))
          .number("P99 µs", row -> PairCells.value(row, Metric.P99LatencyMicros));
    } else {
      pairs
          .text("Rail", row -> row.client().rail())
          .number("Size", row -> Sizes.format(row.workload().messageSizeBytes()))
          .number("QPs", row -> row.workload().queuePairs())
          .number(headline().metric().isLatency() ? "P50 µs" : "Gb/s", PairCells::figure);
      PairCells.addLoadFigures(pairs);
    }
    return PairCells.addGrades(pairs);
  }

  /** The rows of all its workloads. */
  public Stream<PairResult> rows() {
    return series().stream().flatMap(series -> series.rows().stream());
  }

  /**
   * The distinct values of a threshold, lowest first. Ports with different ceilings differ in it.
   */
  public static List<Double> thresholds(
      ResultSeries series, Function<Thresholds, @Nullable Double> threshold) {
    return series.thresholds().stream()
        .flatMap(each -> Stream.ofNullable(threshold.apply(each)))
        .distinct()
        .sorted()
        .toList();
  }

  /** Such as {@code 1 MiB, 4 queue pairs}. */
  public static String label(WorkloadId workload) {
    return Sizes.format(workload.messageSizeBytes())
        + ", "
        + Figures.count(workload.queuePairs(), "queue pair");
  }

  public static String unit(Metric metric) {
    return metric.isLatency() ? "µs" : "Gb/s";
  }

  private String patternAndSettings(Measurement first) {
    AllReduce ring = first.allReduce();
    String pattern =
        ring != null
            ? "ring all-reduce of %d nodes, not summed; ".formatted(ring.nodes())
            : isAllToAll() ? "all flows at once; " : "";
    return pattern + describe(first);
  }

  private static String describe(Measurement measured) {
    Settings settings = measured.settings();
    String latency =
        measured.latencyMicros() == null
            ? ""
            : switch (measured.latencyMicros().kind()) {
              case HalfRoundTrip -> "; latency is half the round trip";
              case RoundTrip -> "; latency is the whole round trip";
              case Batch -> "; latency is that of a batch of " + settings.batchSize();
            };
    return "%s, %s%s%s"
        .formatted(
            settings.transport().isRdma()
                ? settings.operation() + " on " + settings.transport()
                : "TCP, with connections as QPs",
            settings.memory().usesGpu() ? settings.memory().type() + " memory, " : "",
            measured.verified() ? "payload verified" : "payload not checked",
            latency);
  }

  private void addNote(List<String> notes, Predicate<PairResult> which, String text) {
    long count = rows().filter(which).map(PairResult::pair).distinct().count();
    if (count > 0) {
      notes.add(Figures.count(count, isStorage() ? "client" : "pair") + " " + text);
    }
  }

  private static String messageRate(ResultSeries series) {
    Optional<Spread> rate = series.spread(Metric.MessagesPerSecond);
    return rate.map(Spread::median).map(Figures::messageRate).orElse("");
  }

  private static Function<ResultSeries, @Nullable Object> count(Predicate<PairResult> which) {
    return series -> {
      long count = series.rows().stream().filter(which).count();
      return count == 0 ? null : count;
    };
  }

  private static Function<ResultSeries, @Nullable Object> statistic(
      Metric metric, Function<Spread, Double> part) {
    return series -> series.spread(metric).map(part).orElse(null);
  }

  /** Prints {@code 198.7} or {@code 198.7–397.5}. */
  private static Function<ResultSeries, @Nullable Object> range(
      Function<Thresholds, @Nullable Double> threshold) {
    return series -> {
      List<String> values =
          thresholds(series, threshold).stream().map(Figures::number).distinct().toList();
      return values.size() < 2
          ? String.join("", values)
          : values.getFirst() + "–" + values.getLast();
    };
  }
}
