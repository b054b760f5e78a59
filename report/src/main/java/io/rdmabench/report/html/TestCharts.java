package io.rdmabench.report.html;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.joining;

import io.rdmabench.crds.status.TestSummary.Spread;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.crds.units.Sizes;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.measurement.Latency;
import io.rdmabench.model.results.Metric;
import io.rdmabench.model.results.PairResult;
import io.rdmabench.model.results.ResultSeries;
import io.rdmabench.model.results.Thresholds;
import io.rdmabench.model.results.WorkloadId;
import io.rdmabench.model.workload.PortPair;
import io.rdmabench.report.html.Chart.Curve;
import io.rdmabench.report.html.Chart.Rule;
import io.rdmabench.report.view.Groups;
import io.rdmabench.report.view.PairCells;
import io.rdmabench.report.view.TestView;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One test's charts: curves over message size, latency percentiles, and each pair's figure. */
final class TestCharts {
  /** With more planned pairs than this, a histogram replaces the bars. */
  private static final int MAX_BARS = 12;

  private static final int HISTOGRAM_BINS = 60;

  // How far a rule reaches to each side of its tick, in steps of the x axis.
  private static final double SIZE_REACH = 0.45;
  private static final double PERCENTILE_REACH = 0.15;

  /** The top of a histogram, relative to its highest figure or rule. */
  private static final double HEADROOM = 1.05;

  private static final RuleKind CEILING = new RuleKind("Ceiling", Thresholds::ceilingGbps);
  private static final RuleKind MIN_BANDWIDTH =
      new RuleKind("Threshold", Thresholds::minBandwidthGbps);
  private static final RuleKind MAX_P50 =
      new RuleKind("p50 limit", Thresholds::maxP50LatencyMicros);
  private static final RuleKind MAX_P99 =
      new RuleKind("p99 limit", Thresholds::maxP99LatencyMicros);
  private static final RuleKind MAX_MEAN =
      new RuleKind("Mean limit", Thresholds::maxMeanLatencyMicros);
  private static final List<Percentile> PERCENTILES =
      List.of(
          new Percentile("min", Latency::min, List.of()),
          new Percentile("p50", Latency::p50, List.of(MAX_P50)),
          new Percentile("p99", Latency::p99, List.of(MAX_P99)),
          new Percentile("p99.9", Latency::p999, List.of()),
          new Percentile("max", Latency::max, List.of()));

  final TestView test;
  private final ResultSeries headline;
  private final List<Long> sizes;

  private record Percentile(String name, Function<Latency, Double> micros, List<RuleKind> limits) {}

  private record RuleKind(String name, Function<Thresholds, @Nullable Double> value) {
    Stream<Rule> rules(ResultSeries series, String suffix) {
      return TestView.thresholds(series, value).stream()
          .map(each -> new Rule(name + " " + Figures.number(each) + suffix, equals(CEILING), each));
    }
  }

  TestCharts(TestView test) {
    this.test = test;
    headline = test.headline();
    sizes = test.series().stream().map(TestCharts::sizeOf).distinct().sorted().toList();
  }

  List<ChartCard> charts() {
    var caption = new ArrayList<>(test.notes());
    if (headline.rows().size() > 1) {
      caption.addFirst(
          "The line is the median of the pairs, and the band reaches from the lowest to the"
              + " highest.");
    }
    String band = String.join(" ", caption);
    boolean sweep = test.series().size() > 1;
    boolean hasLatency = headline.spread(Metric.P50LatencyMicros).isPresent();
    List<Curve.Tick> ticks =
        sizes.stream().map(bytes -> new Curve.Tick(log2(bytes), Sizes.format(bytes))).toList();
    var charts = new ArrayList<ChartCard>();
    if (sweep && headline.spread(Metric.BandwidthGbps).isPresent()) {
      List<Curve.Series> lines = lines("", Metric.BandwidthGbps);
      var curve = new Curve("Gb/s", false, ticks, lines, segments(CEILING, MIN_BANDWIDTH));
      charts.add(new ChartCard("Bandwidth over message size", band, curve));
    }
    if (sweep && hasLatency) {
      List<Curve.Series> lines = lines("p50", Metric.P50LatencyMicros);
      lines.addAll(lines("p99", Metric.P99LatencyMicros));
      var curve = new Curve("µs", true, ticks, lines, segments(MAX_P50, MAX_MEAN, MAX_P99));
      charts.add(new ChartCard("Latency over message size", band, curve));
    }
    if (hasLatency) {
      String title = "Latency distribution at " + TestView.label(headline.workload());
      charts.add(new ChartCard(title, band, percentiles()));
    }
    headline.spread(headline.metric()).map(this::eachPair).ifPresent(charts::add);
    return charts;
  }

  /** A line for each count of queue pairs. */
  private List<Curve.Series> lines(String name, Metric metric) {
    List<List<ResultSeries>> byQueuePairs =
        Groups.by(test.series().stream(), series -> series.workload().queuePairs()).toList();
    var lines = new ArrayList<Curve.Series>();
    for (List<ResultSeries> sweep : byQueuePairs) {
      var points = new ArrayList<Curve.Point>();
      for (ResultSeries series : sweep) {
        String what = (name + " " + TestView.label(series.workload())).strip();
        series
            .spread(metric)
            .ifPresent(spread -> points.add(point(log2(sizeOf(series)), spread, what, metric)));
      }
      String queuePairs = Figures.count(sweep.getFirst().workload().queuePairs(), "queue pair");
      String label = byQueuePairs.size() == 1 ? name : name + ", " + queuePairs;
      lines.add(new Curve.Series(name.isEmpty() ? queuePairs : label, points));
    }
    return lines;
  }

  /** Joins the neighbouring sizes that have the same rule into one segment. */
  private List<Curve.Segment> segments(RuleKind... kinds) {
    List<List<Rule>> rules =
        sizes.stream()
            .map(bytes -> Stream.of(kinds).flatMap(kind -> rulesAt(bytes, kind)).toList())
            .toList();
    var segments = new ArrayList<Curve.Segment>();
    for (int first = 0; first < sizes.size(); first++) {
      for (Rule rule : rules.get(first)) {
        if (first == 0 || !rules.get(first - 1).contains(rule)) {
          int count =
              (int) rules.stream().skip(first).takeWhile(next -> next.contains(rule)).count();
          long from = sizes.get(first);
          long to = sizes.get(first + count - 1);
          String where =
              count == 1
                  ? "at " + Sizes.format(from)
                  : "from %s to %s".formatted(Sizes.format(from), Sizes.format(to));
          segments.add(
              new Curve.Segment(rule, log2(from) - SIZE_REACH, log2(to) + SIZE_REACH, where));
        }
      }
    }
    return segments;
  }

  /** The rules at one size. A rule that applies to only some counts of queue pairs names them. */
  private Stream<Rule> rulesAt(long bytes, RuleKind kind) {
    List<ResultSeries> atSize =
        test.series().stream().filter(series -> sizeOf(series) == bytes).toList();
    return Groups.by(atSize.stream(), series -> TestView.thresholds(series, kind.value()))
        .flatMap(same -> kind.rules(same.getFirst(), same.equals(atSize) ? "" : queuePairs(same)));
  }

  private static String queuePairs(List<ResultSeries> some) {
    return some.stream()
        .map(series -> String.valueOf(series.workload().queuePairs()))
        .collect(joining(", ", " (", " QP)"));
  }

  /** The table holds only some percentiles, so these come from each row's graded measurement. */
  private Curve percentiles() {
    Map<PortPair, @Nullable Latency> latencies = new HashMap<>();
    test.measurements()
        .filter(each -> WorkloadId.of(each).equals(headline.workload()) && test.isGraded(each))
        .forEach(each -> latencies.put(each.pair(), each.latencyMicros()));
    var ticks = new ArrayList<Curve.Tick>();
    var points = new ArrayList<Curve.Point>();
    var limits = new ArrayList<Curve.Segment>();
    for (Percentile percentile : PERCENTILES) {
      int x = ticks.size();
      ticks.add(new Curve.Tick(x, percentile.name()));
      Function<PairResult, @Nullable Double> micros =
          row ->
              Optional.ofNullable(latencies.get(row.pair())).map(percentile.micros()).orElse(null);
      headline
          .spread(micros)
          .ifPresent(
              spread -> points.add(point(x, spread, percentile.name(), Metric.P50LatencyMicros)));
      for (Rule rule : headlineRules(percentile.limits())) {
        limits.add(new Curve.Segment(rule, x - PERCENTILE_REACH, x + PERCENTILE_REACH, ""));
      }
    }
    return new Curve("µs", true, ticks, List.of(new Curve.Series("", points)), limits);
  }

  /** A bar for each of a few pairs, or a histogram of many. */
  private ChartCard eachPair(Spread spread) {
    Metric metric = headline.metric();
    List<Rule> rules =
        headlineRules(metric.isLatency() ? List.of(MAX_P50) : List.of(CEILING, MIN_BANDWIDTH));
    List<PairResult> measured = headline.rows().stream().filter(PairResult::hasValue).toList();
    String noun = headline.isIncast() ? "target" : "pair";
    String figure = metric.isLatency() ? "Median latency" : "Bandwidth";
    String title =
        "%s of each %s at %s".formatted(figure, noun, TestView.label(headline.workload()));
    String caption =
        "%s: %s.".formatted(Figures.count(measured.size(), noun), describe(spread, metric));
    List<PairResult> pairs = test.pairs();
    if (pairs.stream().filter(PairResult::isPlanned).count() <= MAX_BARS) {
      // A pair that failed in an earlier workload has no row in the headline.
      Stream<PairResult> missing =
          pairs.stream().filter(row -> !row.hasValue() && headline.row(row.pair()).isEmpty());
      List<Chart.Bars.Bar> bars =
          Stream.concat(headline.rows().stream(), missing)
              .sorted(comparing(PairResult::label, Words.NATURAL_ORDER))
              .map(TestCharts::bar)
              .toList();
      return new ChartCard(title, caption, new Chart.Bars(TestView.unit(metric), bars, rules));
    }
    double top = HEADROOM * rules.stream().mapToDouble(Rule::value).reduce(spread.max(), Math::max);
    int[] counts = new int[HISTOGRAM_BINS];
    measured.forEach(row -> counts[(int) (HISTOGRAM_BINS * row.value() / top)]++);
    return new ChartCard(
        title,
        "%s The count is on a logarithmic scale, so that one %s shows. %s"
            .formatted(caption, noun, String.join(" ", test.notes())),
        new Chart.Histogram(
            TestView.unit(metric), top, IntStream.of(counts).boxed().toList(), rules));
  }

  private static Chart.Bars.Bar bar(PairResult row) {
    return new Chart.Bars.Bar(
        PairCells.label(row),
        row.hasValue() ? row.value() : 0,
        row.hasValue() ? PairCells.figure(row) : PairCells.words(row.grade()),
        row.grade());
  }

  private List<Rule> headlineRules(List<RuleKind> kinds) {
    return kinds.stream().flatMap(kind -> kind.rules(headline, "")).toList();
  }

  private static Curve.Point point(double x, Spread spread, String what, Metric metric) {
    return new Curve.Point(
        x, spread.min(), spread.median(), spread.max(), what + ": " + describe(spread, metric));
  }

  private static String describe(Spread spread, Metric metric) {
    String median = metric.format(spread.median());
    return spread.min() == spread.max()
        ? median
        : "median %s, from %s to %s"
            .formatted(median, Figures.number(spread.min()), Figures.number(spread.max()));
  }

  private static long sizeOf(ResultSeries series) {
    return series.workload().messageSizeBytes();
  }

  private static double log2(long bytes) {
    return Math.log((double) bytes) / Math.log(2);
  }
}
