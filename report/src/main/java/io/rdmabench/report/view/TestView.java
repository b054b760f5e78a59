package io.rdmabench.report.view;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingInt;
import static java.util.stream.Collectors.joining;

import io.rdmabench.crds.spec.Measure;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.crds.status.TestSummary;
import io.rdmabench.crds.status.TestSummary.Spread;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.crds.units.Sizes;
import io.rdmabench.model.measurement.Latency;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.results.Report;
import io.rdmabench.model.results.Thresholds;
import io.rdmabench.model.workload.Settings;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One test's outcomes, summed up over its pairs. */
public final class TestView {
  private final String name;
  private final boolean passed;
  private final List<Measurement> measurements;
  private final List<WorkloadView> workloads;

  private TestView(List<Outcome> outcomes, Report report) {
    name = outcomes.getFirst().test();
    passed =
        report.tests().stream()
            .anyMatch(test -> test.name().equals(name) && test.phase() == Phase.Passed);
    measurements =
        outcomes.stream()
            .filter(Measurement.class::isInstance)
            .map(Measurement.class::cast)
            .toList();
    boolean timesLatency =
        measurements.stream()
            .limit(1)
            .anyMatch(first -> first.settings().measure() == Measure.Latency);
    workloads =
        Groups.by(
                outcomes.stream(),
                outcome -> List.of(outcome.messageSizeBytes(), outcome.queuePairs()))
            .map(alike -> WorkloadView.of(alike, report.marks(), timesLatency))
            .sorted(
                comparingInt(WorkloadView::queuePairs)
                    .thenComparingLong(WorkloadView::messageSizeBytes))
            .toList();
  }

  /** The tests that have an outcome, in the order of the spec. */
  public static List<TestView> of(Report report) {
    List<String> order = report.tests().stream().map(TestSummary::name).toList();
    return Groups.by(
            Stream.<Outcome>concat(report.measurements().stream(), report.problems().stream()),
            Outcome::test)
        .map(outcomes -> new TestView(outcomes, report))
        .sorted(comparingInt(test -> order.indexOf(test.name)))
        .toList();
  }

  public String name() {
    return name;
  }

  public List<Measurement> measurements() {
    return measurements;
  }

  boolean passed() {
    return passed;
  }

  public List<WorkloadView> workloads() {
    return workloads;
  }

  /** The largest workload that was measured, or for latency the smallest. */
  public WorkloadView headline() {
    int sign = workloads.getFirst().timesLatency() ? -1 : 1;
    return Collections.max(
        workloads,
        comparing((WorkloadView workload) -> !workload.planned().isEmpty())
            .thenComparingLong(workload -> sign * workload.messageSizeBytes())
            .thenComparingInt(workload -> sign * workload.queuePairs()));
  }

  /** What was measured and what its figures mean, such as {@code Write on RC, payload verified}. */
  public String description() {
    if (measurements.isEmpty()) {
      return "No pair gave a measurement";
    }
    Measurement first = measurements.getFirst();
    Settings settings = first.settings();
    String latency =
        first.latencyMicros() == null
            ? ""
            : switch (first.latencyMicros().kind()) {
              case HalfRoundTrip -> "; latency is half the round trip";
              case RoundTrip -> "; latency is the whole round trip";
              case Batch -> "; latency is that of a batch of " + settings.batchSize();
            };
    return "%s on %s, %s%s%s"
        .formatted(
            settings.operation(),
            settings.transport(),
            settings.memory().usesGpu() ? settings.memory().type() + " memory, " : "",
            first.verified() ? "payload verified" : "payload not checked",
            latency);
  }

  /** Says so where a figure is not that of one flow. */
  public Optional<String> summing() {
    if (workloads.getFirst().isIncast()) {
      return Optional.of("Each figure is the sum of the flows that met at one port.");
    }
    return measurements.stream()
        .limit(1)
        .filter(first -> first.settings().bidirectional())
        .map(_ -> "Each figure, and the ceiling, is the sum of both directions.")
        .findAny();
  }

  /**
   * A row for each workload: the median, the lowest and the highest of its pairs, and its marks.
   */
  public Table<?> overPairs() {
    return new Table<>(workloads)
        .number("Size", workload -> Sizes.format(workload.messageSizeBytes()))
        .number("QPs", workload -> String.valueOf(workload.queuePairs()))
        .number(
            workloads.getFirst().isIncast() ? "Targets" : "Pairs",
            workload -> String.valueOf(workload.planned().size()))
        .number("No figure", workload -> unmeasured(workload))
        .number("Median Gb/s", over(Result::gbps, Spread::median))
        .number("Lowest", over(Result::gbps, Spread::min))
        .number("Highest", over(Result::gbps, Spread::max))
        .number(
            "Ceiling",
            workload ->
                workload.timesLatency() ? "" : range(workload.valuesOf(Thresholds::ceilingGbps)))
        .number("Pass mark", workload -> range(workload.valuesOf(Thresholds::minBandwidthGbps)))
        .number(
            "Messages",
            workload ->
                workload.timesLatency()
                    ? ""
                    : workload
                        .spread(Result::messagesPerSecond)
                        .map(rate -> Figures.messageRate(rate.median()))
                        .orElse(""))
        .number("P50 µs", over(result -> result.micros(Latency::p50), Spread::median))
        .number("Worst P50", over(result -> result.micros(Latency::p50), Spread::max))
        .number("P50 limit", workload -> range(workload.valuesOf(Thresholds::maxP50LatencyMicros)))
        .number("Mean µs", over(result -> result.micros(Latency::mean), Spread::median))
        .number(
            "Mean limit", workload -> range(workload.valuesOf(Thresholds::maxMeanLatencyMicros)))
        .number("P99 µs", over(result -> result.micros(Latency::p99), Spread::median))
        .number("Worst P99", over(result -> result.micros(Latency::p99), Spread::max))
        .number("P99 limit", workload -> range(workload.valuesOf(Thresholds::maxP99LatencyMicros)));
  }

  /** The pairs that fared worst, the worst first. */
  public Table<?> worstPairs(int most) {
    return Standing.table(Standing.of(this), most);
  }

  /** Prints {@code 198.7} or {@code 198.7–397.5}. */
  static String range(List<Double> sorted) {
    return sorted.isEmpty()
        ? ""
        : Stream.of(sorted.getFirst(), sorted.getLast())
            .map(Figures::number)
            .distinct()
            .collect(joining("–"));
  }

  private static String unmeasured(WorkloadView workload) {
    long count = workload.problems().stream().filter(problem -> !problem.retest()).count();
    return count == 0 ? "" : String.valueOf(count);
  }

  private static Function<WorkloadView, @Nullable Object> over(
      Function<Result, @Nullable Double> figure, Function<Spread, Double> part) {
    return workload -> workload.spread(figure).map(part).orElse(null);
  }
}
