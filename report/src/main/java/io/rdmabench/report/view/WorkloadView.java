package io.rdmabench.report.view;

import static java.util.Objects.requireNonNull;

import io.rdmabench.crds.spec.PatternSpec;
import io.rdmabench.crds.status.TestSummary.Spread;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.crds.units.Sizes;
import io.rdmabench.model.measurement.Latency;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.measurement.Problem;
import io.rdmabench.model.results.Thresholds;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that one size and queue-pair count of a test gave.
 *
 * @param timesLatency whether it is judged on its median latency, and not on its bandwidth
 * @param results retests included
 * @param marks one for each ceiling; empty in a report that has none
 */
public record WorkloadView(
    long messageSizeBytes,
    int queuePairs,
    boolean timesLatency,
    List<Result> results,
    List<Problem> problems,
    List<Thresholds> marks) {

  static WorkloadView of(List<Outcome> outcomes, List<Thresholds> allMarks, boolean timesLatency) {
    Outcome first = outcomes.getFirst();
    List<Thresholds> marks =
        allMarks.stream()
            .filter(
                mark ->
                    mark.test().equals(first.test())
                        && mark.messageSizeBytes() == first.messageSizeBytes()
                        && mark.queuePairs() == first.queuePairs())
            .toList();
    Stream<Measurement> measured =
        outcomes.stream().filter(Measurement.class::isInstance).map(Measurement.class::cast);
    Stream<Result> results =
        isIncast(marks)
            ? Groups.by(measured, flow -> List.of(flow.round(), flow.server().id()))
                .map(Result::sumOf)
            : measured.map(Result::of);
    return new WorkloadView(
        first.messageSizeBytes(),
        first.queuePairs(),
        timesLatency,
        results.toList(),
        outcomes.stream().filter(Problem.class::isInstance).map(Problem.class::cast).toList(),
        marks);
  }

  public boolean isIncast() {
    return isIncast(marks);
  }

  private static boolean isIncast(List<Thresholds> marks) {
    return marks.stream().anyMatch(mark -> mark.pattern() == PatternSpec.Type.Incast);
  }

  public String label() {
    return Sizes.format(messageSizeBytes) + ", " + Figures.count(queuePairs, "queue pair");
  }

  public String unit() {
    return timesLatency ? "µs" : "Gb/s";
  }

  /** The one figure by which a result is judged. */
  public double figureOf(Result result) {
    return requireNonNull(timesLatency ? result.micros(Latency::p50) : result.gbps());
  }

  /** What the pattern called for. Retests are of suspects alone, and would skew any summary. */
  public List<Result> planned() {
    return results.stream().filter(result -> !result.retest()).toList();
  }

  /** A figure over all planned pairs, if they have it. */
  public Optional<Spread> spread(Function<Result, @Nullable Double> figure) {
    return Spreads.of(planned().stream(), figure);
  }

  /** The values that a mark takes over the ceilings, lowest first. */
  public List<Double> valuesOf(Function<Thresholds, @Nullable Double> mark) {
    return marks.stream()
        .flatMap(each -> Stream.ofNullable(mark.apply(each)))
        .distinct()
        .sorted()
        .toList();
  }
}
