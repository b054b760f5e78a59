package io.rdmabench.operator.metrics;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.status.BenchmarkStatus;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.crds.status.ProfileSummary;
import io.rdmabench.crds.status.TestSummary;
import io.rdmabench.operator.store.RunSummaries;
import io.rdmabench.operator.store.RunSummary;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The gauges of a benchmark as a whole, or of the last run of each of a schedule's triggers. */
final class RunMetrics {

  private RunMetrics() {}

  static void add(MetricSource source, RunSummaries summaries, Gauges gauges) {
    source.runs().stream()
        .collect(toMap(MetricSource::triggerOf, run -> run, (newest, _) -> newest))
        .forEach((trigger, run) -> add(run, summaries, gauges.with(source.name(), trigger)));
  }

  private static void add(RdmaBenchmark run, RunSummaries summaries, Gauges gauges) {
    BenchmarkStatus status = run.statusOrEmpty();
    for (Phase phase : Phase.values()) {
      gauges.set(OperatorMetric.BENCHMARK_PHASE, phase == run.phase() ? 1 : 0, phase.name());
    }
    gauges.setTime(OperatorMetric.BENCHMARK_COMPLETION_TIMESTAMP_SECONDS, status.completionTime());
    summaries
        .ifCached(run)
        .map(RunSummary::findings)
        .orElse(Map.of())
        .forEach(
            (kind, count) ->
                gauges.set(OperatorMetric.FINDINGS, count, kind.severity().name(), kind.reason()));
    for (TestSummary test : requireNonNullElse(status.tests(), List.<TestSummary>of())) {
      Gauges ofTest = gauges.with(test.name());
      addSpread(
          ofTest,
          OperatorMetric.TEST_BANDWIDTH_BYTES_PER_SECOND,
          test.bandwidthGbps(),
          Gauges.BYTES_PER_GIGABIT);
      addSpread(
          ofTest,
          OperatorMetric.TEST_LATENCY_SECONDS,
          test.latencyMicros(),
          Gauges.SECONDS_PER_MICRO);
      addSpread(
          ofTest,
          OperatorMetric.TEST_BUS_BANDWIDTH_BYTES_PER_SECOND,
          test.busBandwidthGbps(),
          Gauges.BYTES_PER_GIGABIT);
      addSpread(ofTest, OperatorMetric.TEST_TAIL_RATIO, test.tailRatio(), 1);
      for (ProfileSummary profile :
          requireNonNullElse(test.profiles(), List.<ProfileSummary>of())) {
        Gauges ofProfile = ofTest.with(profile.name(), profile.operation().name());
        addSpread(
            ofProfile,
            OperatorMetric.STORAGE_BANDWIDTH_BYTES_PER_SECOND,
            profile.bandwidthGbps(),
            Gauges.BYTES_PER_GIGABIT);
        addSpread(ofProfile, OperatorMetric.STORAGE_OPERATIONS_PER_SECOND, profile.iops(), 1);
        addSpread(
            ofProfile,
            OperatorMetric.STORAGE_LATENCY_SECONDS,
            profile.latencyMicros(),
            Gauges.SECONDS_PER_MICRO);
      }
    }
  }

  private static void addSpread(
      Gauges gauges,
      OperatorMetric metric,
      TestSummary.@Nullable Spread spread,
      double toBaseUnit) {
    if (spread != null) {
      gauges.set(metric, spread.min() * toBaseUnit, "min");
      gauges.set(metric, spread.median() * toBaseUnit, "median");
      gauges.set(metric, spread.max() * toBaseUnit, "max");
    }
  }
}
