package io.rdmabench.model.results;

import static java.util.Comparator.comparing;

import io.rdmabench.crds.status.Phase;
import io.rdmabench.crds.status.ProfileSummary;
import io.rdmabench.crds.status.TestSummary;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.storage.StorageMeasurement;
import io.rdmabench.model.workload.PortId;
import io.rdmabench.model.workload.PortPair;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A run's results: a series for each workload that has an outcome, with a row for each pair. The
 * judge grades it, and every output reads it. It is not safe for use by several threads.
 */
public final class ResultTable {
  public static final ResultTable EMPTY = new ResultTable(List.of(), List.of());

  /**
   * The most telling workloads come first: bandwidth with the largest messages and the most queue
   * pairs, and then latency with the smallest and the fewest.
   */
  public static final Comparator<ResultSeries> HEADLINE_FIRST =
      comparing((ResultSeries series) -> series.metric().isLatency())
          .thenComparingLong(series -> sign(series) * series.workload().messageSizeBytes())
          .thenComparingLong(series -> sign(series) * series.workload().queuePairs());

  private final Map<WorkloadId, ResultSeries> byWorkload = new LinkedHashMap<>();
  private final List<Thresholds> thresholds;

  ResultTable(List<ResultSeries> series, List<Thresholds> thresholds) {
    series.forEach(each -> byWorkload.put(each.workload(), each));
    this.thresholds = thresholds;
  }

  /** The table of a report, with the grades that it carries. Each call builds it again. */
  public static ResultTable of(Report report) {
    return new TableReader(
            report.benchmark() == null ? null : report.benchmark().spec(),
            report.tests(),
            report.findings(),
            report.marks(),
            TableReader.busyNodesIn(report.findings()))
        .read(
            Stream.concat(report.measurements().stream(), report.problems().stream()),
            report.storageMeasurements(),
            report.grades().stream());
  }

  /** In the order of the plan, with storage last. */
  public List<ResultSeries> series() {
    return List.copyOf(byWorkload.values());
  }

  public List<ResultSeries> series(String test) {
    return byWorkload.values().stream()
        .filter(series -> series.workload().test().equals(test))
        .toList();
  }

  public Optional<ResultSeries> series(WorkloadId workload) {
    return Optional.ofNullable(byWorkload.get(workload));
  }

  /** The series that a test's summary is of. For storage, that is its first profile. */
  public Optional<ResultSeries> headline(String test) {
    return series(test).stream()
        .filter(series -> series.rows().stream().anyMatch(PairResult::hasValue))
        .min(HEADLINE_FIRST);
  }

  /** A test's entry in the status, with the figures of its headline workload. */
  public TestSummary summary(
      String test, Phase phase, long measurements, @Nullable List<ProfileSummary> profiles) {
    Optional<ResultSeries> headline = headline(test);
    WorkloadId workload = headline.map(ResultSeries::workload).orElse(null);
    Function<Metric, TestSummary.@Nullable Spread> spread =
        metric -> headline.flatMap(series -> series.spread(metric)).orElse(null);
    return new TestSummary(
        test,
        phase,
        measurements,
        workload == null ? null : workload.messageSizeBytes(),
        workload == null || workload.isStorage() ? null : workload.queuePairs(),
        spread.apply(Metric.BandwidthGbps),
        spread.apply(Metric.P50LatencyMicros),
        spread.apply(Metric.BusBandwidthGbps),
        spread.apply(Metric.AlgorithmBandwidthGbps),
        spread.apply(Metric.TailRatio),
        profiles);
  }

  /**
   * The row that an outcome of this run belongs to. For a flow of an incast, it is the sum's. An
   * experiment that changed the settings has none.
   */
  public PairResult rowOf(Outcome outcome) {
    ResultSeries series = series(WorkloadId.of(outcome)).orElseThrow();
    PortId server = outcome.server().id();
    boolean summed = series.isIncast() && outcome instanceof Measurement;
    return series.row(summed ? new PortPair(server, server) : outcome.pair()).orElseThrow();
  }

  public PairResult rowOf(StorageMeasurement measured) {
    PortPair client = Sample.of(measured, Set.of()).getFirst().pair();
    return series(WorkloadId.of(measured)).orElseThrow().row(client).orElseThrow();
  }

  /** The thresholds of every planned workload, measured or not. */
  public List<Thresholds> thresholds() {
    return thresholds;
  }

  /** The grades in their stored form. */
  public Stream<GradedPairs> grades() {
    return byWorkload.values().stream().flatMap(series -> GradedPairs.of(series).stream());
  }

  public ResultTable plus(List<ResultSeries> more) {
    return new ResultTable(Stream.concat(series().stream(), more.stream()).toList(), thresholds);
  }

  private static long sign(ResultSeries series) {
    return series.workload().isStorage() ? 0 : series.metric().isLatency() ? 1 : -1;
  }
}
