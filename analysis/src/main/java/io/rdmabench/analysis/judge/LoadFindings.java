package io.rdmabench.analysis.judge;

import static java.util.Comparator.comparingDouble;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.summingDouble;
import static java.util.stream.Collectors.toList;

import io.rdmabench.analysis.plan.TestPlan;
import io.rdmabench.analysis.results.LoadLog;
import io.rdmabench.analysis.results.OutcomeReader;
import io.rdmabench.analysis.results.Outliers;
import io.rdmabench.analysis.results.WorkloadCriteria;
import io.rdmabench.analysis.rounds.PlannedRounds;
import io.rdmabench.crds.spec.PatternSpec;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.TestSummary.Spread;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.results.Metric;
import io.rdmabench.model.results.PairResult;
import io.rdmabench.model.results.ResultSeries;
import io.rdmabench.model.results.Sample;
import io.rdmabench.model.workload.Endpoint;
import io.rdmabench.model.workload.Workload;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Says what each collective and each latency test under load gave. The inquiries do the blaming.
 */
record LoadFindings(PlannedRounds rounds, OutcomeReader outcomes) {
  private static final int MAX_LINKS_NAMED = 4;

  List<Finding> findings() {
    var findings = new ArrayList<Finding>();
    for (TestPlan test : rounds.plan().tests()) {
      outcomes
          .table()
          .headline(test.name())
          .ifPresent(
              series -> {
                if (test.pattern().type() == PatternSpec.Type.AllToAll) {
                  findings.add(allToAll(test, series));
                } else if (test.pattern().type() == PatternSpec.Type.AllReduce) {
                  allReduce(test, series).ifPresent(findings::add);
                  slowLinks(series).forEach(findings::add);
                } else if (test.load() != null) {
                  underLoad(series, rounds.plan().workloads().get(test.load()))
                      .ifPresent(findings::add);
                }
              });
    }
    return findings;
  }

  private Finding allToAll(TestPlan test, ResultSeries series) {
    WorkloadCriteria criteria = outcomes.criteriaOf(series.workload());
    List<PairResult> flows = series.rows().stream().filter(PairResult::hasValue).toList();
    Map<Endpoint, Double> sentGbps =
        flows.stream()
            .collect(
                groupingBy(
                    PairResult::client, LinkedHashMap::new, summingDouble(PairResult::value)));
    Map<Endpoint, Double> receivedGbps =
        flows.stream()
            .collect(
                groupingBy(
                    PairResult::server, LinkedHashMap::new, summingDouble(PairResult::value)));
    boolean reads = criteria.workload().settings().operation().fetches();
    double totalGbps = flows.stream().mapToDouble(PairResult::value).sum();
    double ceilingsGbps =
        sentGbps.keySet().stream()
            .map(port -> criteria.ceilingOf(port.id()))
            .mapToDouble(
                ceiling ->
                    ceiling == null
                        ? Double.NaN
                        : ceiling.needsSeveralPaths() ? ceiling.aloneGbps() : ceiling.payloadGbps())
            .sum();
    return Reason.AllToAllCarried.about(
        Subject.RUN.inTest(test.name()),
        "%s carried %s in %s%s. A port sent %s, and received %s.%s"
            .formatted(
                criteria.workload().label(),
                Figures.gbps(totalGbps),
                Figures.count(flows.size(), "flow"),
                Double.isNaN(ceilingsGbps)
                    ? ""
                    : ", %s of what their ports can"
                        .formatted(Words.percent(totalGbps / ceilingsGbps)),
                range(reads ? receivedGbps : sentGbps),
                range(reads ? sentGbps : receivedGbps),
                groupsOf(
                    test,
                    " Each has nodes from all over the selection, so that its flows cross the"
                        + " spine; no flow ran between two groups.")));
  }

  /** Such as {@code 391.2 Gb/s at the median and 120.5 Gb/s at least (n3/mlx5_0)}. */
  private static String range(Map<Endpoint, Double> gbpsByPort) {
    var least = Collections.min(gbpsByPort.entrySet(), Map.Entry.comparingByValue());
    Spread spread =
        Spread.of(gbpsByPort.values().stream().mapToDouble(Double::doubleValue)).orElseThrow();
    return "%s at the median and %s at least (%s)"
        .formatted(
            Figures.gbps(spread.median()), Figures.gbps(least.getValue()), least.getKey().label());
  }

  private String groupsOf(TestPlan test, String howChosen) {
    int nodes = rounds.participants().size();
    PatternSpec pattern = test.pattern();
    if (pattern.scopeOrAny() == PatternSpec.Scope.WithinGroup) {
      return " Each topology group ran by itself, all at once."
          + (pattern.groupsOf(nodes) == 1
              ? ""
              : " One of more than %d nodes was divided, and no flow ran between its parts."
                  .formatted(pattern.maxGroupSize()));
    }
    return pattern.groupsOf(nodes) == 1
        ? ""
        : " The %d nodes ran in %d groups of up to %d, all at once.%s"
            .formatted(nodes, pattern.groupsOf(nodes), pattern.largestGroupOf(nodes), howChosen);
  }

  private Optional<Finding> allReduce(TestPlan test, ResultSeries series) {
    List<PairResult> links = linksOf(series);
    if (links.isEmpty()) {
      return Optional.empty();
    }
    PairResult slowestRing =
        Collections.min(
            links, comparingDouble(link -> link.sample().value(Metric.BusBandwidthGbps)));
    PairResult slowestLink = Collections.min(links, comparingDouble(PairResult::value));
    long rails = links.stream().map(link -> link.client().rail()).distinct().count();
    boolean isOneRing = rails == 1 && groupsOf(test, "").isEmpty();
    return Optional.of(
        Reason.AllReduceTimed.about(
            Subject.RUN.inTest(test.name()),
            "%s on %s had a bus bandwidth of %s and an algorithm bandwidth of %s%s. Its slowest link was %s, which sent at %s.%s"
                .formatted(
                    series.workload().label(),
                    Figures.count(
                        links.stream().map(link -> link.client().node()).distinct().count(),
                        "node"),
                    inBothUnits(slowestRing.sample().value(Metric.BusBandwidthGbps)),
                    inBothUnits(slowestRing.sample().value(Metric.AlgorithmBandwidthGbps)),
                    isOneRing ? "" : " in its slowest ring, on " + slowestRing.client().rail(),
                    slowestLink.label(),
                    Figures.gbps(slowestLink.value()),
                    groupsOf(test, ""))));
  }

  /** For each rail, the links that were clearly slower than the faster half of the others. */
  private Stream<Finding> slowLinks(ResultSeries series) {
    WorkloadCriteria criteria = outcomes.criteriaOf(series.workload());
    double minShare = 1 - criteria.tolerance();
    return linksOf(series).stream()
        .sorted(comparingDouble(PairResult::value))
        .collect(groupingBy(link -> link.client().rail(), TreeMap::new, toList()))
        .values()
        .stream()
        .flatMap(
            links -> {
              PairResult slowest = links.getFirst();
              double usualGbps = links.get(3 * links.size() / 4).value();
              List<String> slow =
                  links.stream()
                      .filter(
                          link ->
                              link.value() < minShare * usualGbps
                                  && minShare * link.value() <= slowest.value())
                      .map(link -> "%s (%s)".formatted(link.label(), Figures.gbps(link.value())))
                      .toList();
              // A lone good link may be set aside as too good, or have none to compare with.
              // Without a ceiling nothing else shows the others to be low.
              boolean isUnexamined =
                  criteria.ceilingOf(slowest.pair()) == null
                      && !slowest.grade().isAbnormal()
                      && links.size() <= Outliers.MAX_LINKS_OF_SMALL_RING;
              return slow.isEmpty()
                  ? Stream.empty()
                  : Stream.of(
                      (isUnexamined ? Reason.NotRetested : Reason.RingWaitedForLink)
                          .about(
                              slowest.subject(),
                              "%s waited for %s, where good links sent at %s. That held the bus bandwidth to %s."
                                  .formatted(
                                      series.workload().label(),
                                      Words.list(slow, MAX_LINKS_NAMED),
                                      Figures.gbps(usualGbps),
                                      Figures.gbps(
                                          slowest.sample().value(Metric.BusBandwidthGbps))),
                              isUnexamined
                                  ? "Too few links were good to judge the others by. Run the"
                                      + " pattern Ring on these nodes."
                                  : Reason.RingWaitedForLink.remedy()));
            });
  }

  private static List<PairResult> linksOf(ResultSeries series) {
    return rowsWith(series, Metric.BusBandwidthGbps);
  }

  private static List<PairResult> rowsWith(ResultSeries series, Metric metric) {
    return series.rows().stream()
        .filter(row -> row.hasValue() && row.sample().values().containsKey(metric))
        .toList();
  }

  /** nccl-tests prints bytes. */
  private static String inBothUnits(double gbps) {
    return "%s (%s GB/s)".formatted(Figures.gbps(gbps), Figures.number(gbps / 8));
  }

  private Optional<Finding> underLoad(ResultSeries series, Workload load) {
    List<PairResult> pairs = rowsWith(series, Metric.TailRatio);
    if (pairs.isEmpty()) {
      return Optional.empty();
    }
    String test = series.workload().test();
    LoadLog.Summary met = outcomes.loads().summaryOf(test);
    Sample worst =
        Collections.max(pairs, comparingDouble(row -> row.sample().value(Metric.TailRatio)))
            .sample();
    return Optional.of(
        Reason.LatencyUnderLoad.about(
            Subject.RUN.inTest(test),
            "Beside %s of %s, the p99 of %s was %s the quiet one at the median of %s. At worst it went from %s to %s, or %s, on %s. %s"
                .formatted(
                    Figures.gbps(met.loadGbps()),
                    load.test(),
                    series.workload().label(),
                    Metric.TailRatio.format(series.spread(Metric.TailRatio).orElseThrow().median()),
                    Figures.count(pairs.size(), "pair"),
                    Figures.micros(worst.value(Metric.P99LatencyMicros)),
                    Figures.micros(worst.value(Metric.LoadedP99LatencyMicros)),
                    Metric.TailRatio.format(worst.value(Metric.TailRatio)),
                    worst.label(),
                    counters(met))));
  }

  private static String counters(LoadLog.Summary met) {
    return met.atMeasuringPorts() == null && met.atLoadPorts() == null
        ? "No port has pause or congestion counters."
        : "The pause and congestion counters %s at the ports that measured, and %s at those of the load."
            .formatted(rises(met.atMeasuringPorts()), rises(met.atLoadPorts()));
  }

  private static String rises(@Nullable SortedMap<String, Long> counters) {
    if (counters == null) {
      return "could not be read";
    }
    return counters.isEmpty()
        ? "did not rise"
        : "rose (%s)".formatted(Words.list(counters, (name, count) -> name + " +" + count));
  }
}
