package io.rdmabench.report.view;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingDouble;
import static java.util.Objects.requireNonNullElse;

import io.rdmabench.crds.status.TestSummary.Spread;
import io.rdmabench.crds.units.Sizes;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.measurement.Latency;
import io.rdmabench.model.measurement.Problem;
import io.rdmabench.model.results.Thresholds;
import io.rdmabench.model.workload.Endpoint;
import io.rdmabench.model.workload.PortId;
import io.rdmabench.model.workload.PortPair;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How one pair fared beside the others. It guides the eye and blames nobody: the findings do that.
 *
 * @param figure the best of its readings; absent if it has a problem
 * @param ratio the figure over the median of the pairs that have the same ceiling
 */
public record Standing(
    Endpoint client,
    Endpoint server,
    WorkloadView workload,
    Level level,
    @Nullable Double figure,
    double ratio,
    @Nullable Problem problem) {

  public static final Comparator<Standing> WORST_FIRST =
      comparing(Standing::level).reversed().thenComparingDouble(Standing::share);

  /** What a report that carries no marks is drawn with. */
  private static final double USUAL_TOLERANCE_PERCENT = 10;

  /** From the best to the worst. The page's styles go by these names. */
  public enum Level {
    USUAL("near the median"),
    LOWER("worse, but tolerated"),
    RECOVERED("fine on a retest"),
    UNMEASURED("not measured"),
    MISSED("misses a mark"),
    SLOW("beyond tolerance"),
    FAILED("failed");

    public final String words;

    Level(String words) {
      this.words = words;
    }

    public boolean isBad() {
      return compareTo(UNMEASURED) >= 0;
    }
  }

  /** One for each pair of a test: that of its worst workload, or else of the test's headline. */
  public static List<Standing> of(TestView test) {
    WorkloadView headline = test.headline();
    Comparator<Standing> mostTelling =
        comparing(Standing::level)
            .reversed()
            .thenComparing(
                standing ->
                    standing.workload.messageSizeBytes() != headline.messageSizeBytes()
                        || standing.workload.queuePairs() != headline.queuePairs())
            .thenComparing(WORST_FIRST);
    return Groups.by(
            test.workloads().stream().flatMap(workload -> of(workload, test.passed())),
            standing -> new PortPair(standing.client.id(), standing.server.id()))
        .map(ofPair -> Collections.min(ofPair, mostTelling))
        .toList();
  }

  public static Table<?> table(List<Standing> standings, int most) {
    return new Table<>(standings.stream().sorted(WORST_FIRST).limit(most).toList())
        .text("Pair", standing -> Result.label(standing.client, standing.server))
        .text("Rail", standing -> standing.client.rail())
        .number("Size", standing -> Sizes.format(standing.workload.messageSizeBytes()))
        .number("QPs", standing -> String.valueOf(standing.workload.queuePairs()))
        .number("Gb/s", standing -> standing.workload.timesLatency() ? null : standing.figure)
        .number("P50 µs", standing -> standing.workload.timesLatency() ? standing.figure : null)
        .number(
            "Of median", standing -> standing.figure == null ? "" : Words.percent(standing.ratio))
        .text(
            "Standing",
            standing ->
                standing.level.words
                    + (standing.problem == null ? "" : ": " + standing.problem.cause()));
  }

  /** 1 at the median, and lower the worse. */
  private double share() {
    return workload.timesLatency() ? 1 / ratio : ratio;
  }

  private static Stream<Standing> of(WorkloadView workload, boolean passed) {
    Map<PortId, Thresholds> oddPorts = new HashMap<>();
    workload.marks().forEach(marks -> marks.ports().forEach(port -> oddPorts.put(port, marks)));
    Stream<Standing> failed =
        workload.problems().stream()
            .map(
                problem ->
                    new Standing(
                        problem.client(),
                        problem.server(),
                        workload,
                        problem.reason().fails() ? Level.FAILED : Level.UNMEASURED,
                        null,
                        1,
                        problem));
    Stream<Standing> measured =
        Groups.by(workload.results().stream(), result -> Like.of(result, workload, oddPorts).key())
            .flatMap(
                alike -> {
                  Optional<Spread> spread =
                      Spreads.of(
                          alike.stream().filter(result -> !result.retest()), workload::figureOf);
                  var yardstick =
                      new Yardstick(
                          workload,
                          spread.map(Spread::median).filter(median -> median > 0).orElse(null),
                          Like.of(alike.getFirst(), workload, oddPorts).marks(),
                          passed);
                  return Groups.by(
                          alike.stream(),
                          result -> new PortPair(result.client().id(), result.server().id()))
                      .map(yardstick::rank);
                });
    return Stream.concat(failed, measured);
  }

  /**
   * What makes pairs comparable: the marks of their lower ceiling, and whether they cross rails.
   */
  private record Like(Optional<Thresholds> marks, boolean acrossRails) {
    static Like of(Result result, WorkloadView workload, Map<PortId, Thresholds> oddPorts) {
      return new Like(
          Stream.of(result.client(), result.server())
              .flatMap(
                  end ->
                      Optional.ofNullable(oddPorts.get(end.id()))
                          .or(
                              () ->
                                  workload.marks().stream()
                                      .filter(marks -> marks.rails().contains(end.rail()))
                                      .findFirst())
                          .stream())
              .min(comparingDouble(marks -> requireNonNullElse(marks.ceilingGbps(), 0.0))),
          !result.client().rail().equals(result.server().rail()));
    }

    /** Marks may list thousands of ports, which is too many to compare for each result. */
    List<Object> key() {
      return List.of(marks.map(Thresholds::ceilingGbps), acrossRails);
    }
  }

  /**
   * What the pairs of one like are held against.
   *
   * @param passed whether the judge passed the test. It knows of distances that a report does not,
   *     so its word on the tolerance stands.
   */
  private record Yardstick(
      WorkloadView workload, @Nullable Double median, Optional<Thresholds> marks, boolean passed) {
    Standing rank(List<Result> times) {
      Result best =
          Collections.min(times, comparing(this::levelOf).thenComparingDouble(this::shortfall));
      Level level = levelOf(best);
      boolean recovered =
          !level.isBad() && times.stream().anyMatch(result -> levelOf(result).isBad());
      // A mark that the user set needs no second opinion, so no retest mends a miss.
      boolean missed =
          recovered
              && marks.filter(mark -> mark.source() == Thresholds.Source.Expectation).isPresent()
              && times.stream().anyMatch(result -> !result.retest() && misses(result));
      Result shown = missed ? times.getFirst() : best;
      return new Standing(
          shown.client(),
          shown.server(),
          workload,
          missed
              ? Level.MISSED
              : recovered ? Level.RECOVERED : passed && level == Level.SLOW ? Level.LOWER : level,
          workload.figureOf(shown),
          ratio(shown),
          null);
    }

    private Level levelOf(Result result) {
      double tolerance =
          marks.map(Thresholds::tolerancePercent).orElse(USUAL_TOLERANCE_PERCENT) / 100;
      double shortfall = shortfall(result);
      if (shortfall > tolerance) {
        return Level.SLOW;
      }
      return misses(result) ? Level.MISSED : shortfall > tolerance / 2 ? Level.LOWER : Level.USUAL;
    }

    private double ratio(Result result) {
      return median == null ? 1 : workload.figureOf(result) / median;
    }

    private double shortfall(Result result) {
      return workload.timesLatency() ? ratio(result) - 1 : 1 - ratio(result);
    }

    private boolean misses(Result result) {
      return marks
          .filter(
              mark ->
                  exceeds(mark.minBandwidthGbps(), result.gbps())
                      || exceeds(result.micros(Latency::p50), mark.maxP50LatencyMicros())
                      || exceeds(result.micros(Latency::mean), mark.maxMeanLatencyMicros())
                      || exceeds(result.micros(Latency::p99), mark.maxP99LatencyMicros()))
          .isPresent();
    }

    private static boolean exceeds(@Nullable Double one, @Nullable Double other) {
      return one != null && other != null && one > other;
    }
  }
}
