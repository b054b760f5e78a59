package io.rdmabench.report.html;

import static java.util.stream.Collectors.joining;

import io.rdmabench.crds.status.TestSummary.Spread;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.crds.units.Sizes;
import io.rdmabench.model.measurement.Latency;
import io.rdmabench.model.results.Thresholds;
import io.rdmabench.report.html.Chart.Curve;
import io.rdmabench.report.html.Chart.Rule;
import io.rdmabench.report.view.Groups;
import io.rdmabench.report.view.Result;
import io.rdmabench.report.view.TestView;
import io.rdmabench.report.view.WorkloadView;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Chooses and fills the charts of one test. */
final class TestCharts {
  private static final int MAX_BARS = 12;
  private static final int HISTOGRAM_STEPS = 60;

  // How far a rule reaches to each side of its tick, in steps of the axis.
  private static final double SIZE_REACH = 0.45;
  private static final double PERCENTILE_REACH = 0.15;

  /** The room above the highest figure or rule. */
  private static final double HEADROOM = 1.05;

  private static final List<Percentile> PERCENTILES =
      List.of(
          new Percentile("min", Latency::min),
          new Percentile("p50", Latency::p50),
          new Percentile("p99", Latency::p99),
          new Percentile("p99.9", Latency::p999),
          new Percentile("max", Latency::max));

  private static final Mark CEILING = new Mark("Ceiling", Thresholds::ceilingGbps);
  private static final List<Mark> BANDWIDTH_MARKS =
      List.of(CEILING, new Mark("Pass mark", Thresholds::minBandwidthGbps));
  private static final Mark P50_LIMIT = new Mark("p50 limit", Thresholds::maxP50LatencyMicros);
  private static final Mark P99_LIMIT = new Mark("p99 limit", Thresholds::maxP99LatencyMicros);
  private static final Mark MEAN_LIMIT = new Mark("Mean limit", Thresholds::maxMeanLatencyMicros);

  private static final String BAND =
      "The line is the median of the pairs, and the band reaches from the lowest to the highest.";

  private final TestView test;
  private final WorkloadView headline;
  private final List<Long> sizes;
  private final List<List<WorkloadView>> byQueuePairs;

  private record Percentile(String name, ToDoubleFunction<Latency> micros) {}

  private record Mark(String name, Function<Thresholds, @Nullable Double> value) {
    Stream<Rule> rules(WorkloadView workload, String suffix) {
      return workload.valuesOf(value).stream()
          .map(each -> new Rule(name + " " + Figures.number(each) + suffix, equals(CEILING), each));
    }
  }

  private TestCharts(TestView test) {
    this.test = test;
    headline = test.headline();
    sizes =
        test.workloads().stream().map(WorkloadView::messageSizeBytes).distinct().sorted().toList();
    byQueuePairs = Groups.by(test.workloads().stream(), WorkloadView::queuePairs).toList();
  }

  static List<ChartCard> of(TestView test) {
    return new TestCharts(test).figures();
  }

  private List<ChartCard> figures() {
    var figures = new ArrayList<ChartCard>();
    String band = headline.planned().size() > 1 ? BAND : "";
    boolean hasLatency = headline.spread(result -> result.micros(Latency::p50)).isPresent();
    if (test.workloads().size() > 1 && headline.spread(Result::gbps).isPresent()) {
      figures.add(
          new ChartCard(
              "Bandwidth over message size",
              band,
              new Curve(
                  "Gb/s",
                  false,
                  sizeTicks(),
                  series("", Result::gbps, "Gb/s").toList(),
                  stretches(BANDWIDTH_MARKS))));
    }
    if (test.workloads().size() > 1 && hasLatency) {
      figures.add(
          new ChartCard(
              "Latency over message size",
              band,
              new Curve(
                  "µs",
                  true,
                  sizeTicks(),
                  Stream.concat(
                          series("p50", result -> result.micros(Latency::p50), "µs"),
                          series("p99", result -> result.micros(Latency::p99), "µs"))
                      .toList(),
                  stretches(List.of(P50_LIMIT, MEAN_LIMIT, P99_LIMIT)))));
    }
    if (hasLatency) {
      figures.add(
          new ChartCard("Latency distribution at " + headline.label(), band, distribution()));
    }
    headline.spread(headline::figureOf).map(this::pairs).ifPresent(figures::add);
    return figures;
  }

  private List<Curve.Tick> sizeTicks() {
    return sizes.stream().map(bytes -> new Curve.Tick(xOf(bytes), Sizes.format(bytes))).toList();
  }

  private Stream<Curve.Series> series(
      String name, Function<Result, @Nullable Double> figure, String unit) {
    return byQueuePairs.stream()
        .map(
            workloads -> {
              String queuePairs = Figures.count(workloads.getFirst().queuePairs(), "queue pair");
              return new Curve.Series(
                  name.isEmpty()
                      ? queuePairs
                      : byQueuePairs.size() == 1 ? name : name + ", " + queuePairs,
                  workloads.stream()
                      .flatMap(
                          workload ->
                              workload
                                  .spread(figure)
                                  .map(
                                      spread ->
                                          point(
                                              xOf(workload.messageSizeBytes()),
                                              spread,
                                              (name + " " + workload.label()).strip(),
                                              unit))
                                  .stream())
                      .toList());
            });
  }

  /** Joins the neighbouring sizes at which one rule holds. */
  private List<Curve.Stretch> stretches(List<Mark> marks) {
    List<List<Rule>> rules =
        sizes.stream()
            .map(bytes -> marks.stream().flatMap(mark -> rulesAt(bytes, mark)).toList())
            .toList();
    var stretches = new ArrayList<Curve.Stretch>();
    for (int first = 0; first < sizes.size(); first++) {
      for (Rule rule : rules.get(first)) {
        if (first == 0 || !rules.get(first - 1).contains(rule)) {
          int count =
              (int) rules.stream().skip(first).takeWhile(held -> held.contains(rule)).count();
          stretches.add(stretch(rule, sizes.get(first), sizes.get(first + count - 1)));
        }
      }
    }
    return stretches;
  }

  private static Curve.Stretch stretch(Rule rule, long fromBytes, long toBytes) {
    return new Curve.Stretch(
        rule,
        xOf(fromBytes) - SIZE_REACH,
        xOf(toBytes) + SIZE_REACH,
        fromBytes == toBytes
            ? "at " + Sizes.format(fromBytes)
            : "from %s to %s".formatted(Sizes.format(fromBytes), Sizes.format(toBytes)));
  }

  /** A rule that holds for only some counts of queue pairs says for which. */
  private Stream<Rule> rulesAt(long bytes, Mark mark) {
    List<WorkloadView> atSize =
        test.workloads().stream().filter(workload -> workload.messageSizeBytes() == bytes).toList();
    return Groups.by(atSize.stream(), workload -> workload.valuesOf(mark.value()))
        .flatMap(
            alike ->
                mark.rules(
                    alike.getFirst(),
                    alike.size() == atSize.size()
                        ? ""
                        : alike.stream()
                            .map(workload -> String.valueOf(workload.queuePairs()))
                            .collect(joining(", ", " (", " QP)"))));
  }

  private Curve distribution() {
    var ticks = new ArrayList<Curve.Tick>();
    var points = new ArrayList<Curve.Point>();
    var limits = new ArrayList<Curve.Stretch>();
    for (Percentile percentile : PERCENTILES) {
      int x = ticks.size();
      ticks.add(new Curve.Tick(x, percentile.name()));
      points.add(
          point(
              x,
              headline.spread(result -> result.micros(percentile.micros())).orElseThrow(),
              percentile.name(),
              "µs"));
      Stream.of(P50_LIMIT, P99_LIMIT)
          .filter(mark -> mark.name().startsWith(percentile.name() + " "))
          .flatMap(mark -> mark.rules(headline, ""))
          .forEach(
              rule ->
                  limits.add(
                      new Curve.Stretch(rule, x - PERCENTILE_REACH, x + PERCENTILE_REACH, "")));
    }
    return new Curve("µs", true, ticks, List.of(new Curve.Series("", points)), limits);
  }

  private ChartCard pairs(Spread spread) {
    List<Result> results = headline.planned();
    List<Rule> rules =
        (headline.timesLatency() ? List.of(P50_LIMIT) : BANDWIDTH_MARKS)
            .stream().flatMap(mark -> mark.rules(headline, "")).toList();
    String noun = headline.isIncast() ? "target" : "pair";
    String title =
        "%s of each %s at %s"
            .formatted(
                headline.timesLatency() ? "Median latency" : "Bandwidth", noun, headline.label());
    String caption =
        Figures.count(results.size(), noun) + ": " + describe(spread, headline.unit()) + ".";
    if (results.size() <= MAX_BARS) {
      return new ChartCard(
          title,
          caption,
          new Chart.Bars(
              headline.unit(),
              results.stream()
                  .map(
                      result ->
                          new Chart.Bars.Bar(
                              Result.label(result.client(), result.server()),
                              headline.figureOf(result),
                              Figures.number(headline.figureOf(result))))
                  .toList(),
              rules));
    }
    double top = HEADROOM * rules.stream().mapToDouble(Rule::value).reduce(spread.max(), Math::max);
    int[] counts = new int[HISTOGRAM_STEPS];
    results.forEach(result -> counts[(int) (HISTOGRAM_STEPS * headline.figureOf(result) / top)]++);
    return new ChartCard(
        title,
        caption + " The count is on a logarithmic scale, so that one " + noun + " shows.",
        new Chart.Histogram(headline.unit(), top, IntStream.of(counts).boxed().toList(), rules));
  }

  private static Curve.Point point(double x, Spread spread, String what, String unit) {
    return new Curve.Point(
        x, spread.min(), spread.median(), spread.max(), what + ": " + describe(spread, unit));
  }

  private static String describe(Spread spread, String unit) {
    return spread.min() == spread.max()
        ? Figures.number(spread.median()) + " " + unit
        : "median %s %s, from %s to %s"
            .formatted(
                Figures.number(spread.median()),
                unit,
                Figures.number(spread.min()),
                Figures.number(spread.max()));
  }

  private static double xOf(long bytes) {
    return Math.log((double) bytes) / Math.log(2);
  }
}
