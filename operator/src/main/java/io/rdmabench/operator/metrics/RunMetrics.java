package io.rdmabench.operator.metrics;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.status.BenchmarkStatus;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.crds.status.ProfileSummary;
import io.rdmabench.crds.status.TestSummary;
import io.rdmabench.operator.kube.BenchmarkCache;
import io.rdmabench.operator.metrics.Gauges.Gauge;
import io.rdmabench.operator.store.RunSummaries;
import io.rdmabench.operator.store.RunSummary;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The gauges of a benchmark as a whole, or of the last run of each of a schedule's triggers. */
final class RunMetrics {
  private static final Gauge PHASE =
      Gauge.ofRun(
          "benchmark_phase",
          "1 for the phase that a benchmark is in, and 0 for the others.",
          "phase");
  private static final Gauge COMPLETION =
      Gauge.ofRun(
          "benchmark_completion_timestamp_seconds", "When a benchmark reached its final phase.");
  private static final Gauge FINDINGS =
      Gauge.ofRun("findings", "How many findings a benchmark has.", "severity", "reason");
  private static final Gauge BANDWIDTH =
      testGauge("test_bandwidth_bytes_per_second", "mean payload bandwidth");
  private static final Gauge LATENCY = testGauge("test_latency_seconds", "median latency");
  private static final Gauge STORAGE_BANDWIDTH =
      storageGauge("storage_bandwidth_bytes_per_second", "bandwidth");
  private static final Gauge STORAGE_RATE = storageGauge("storage_operations_per_second", "IOPS");
  private static final Gauge STORAGE_LATENCY =
      storageGauge("storage_latency_seconds", "median latency");

  private RunMetrics() {}

  static void add(MetricSource source, RunSummaries summaries, Gauges gauges) {
    source.runs().stream()
        .collect(toMap(MetricSource::triggerOf, run -> run, (newest, _) -> newest))
        .forEach((trigger, run) -> add(run, summaries, gauges.with(source.name(), trigger)));
  }

  private static void add(RdmaBenchmark run, RunSummaries summaries, Gauges gauges) {
    BenchmarkStatus status = run.statusOrEmpty();
    for (Phase phase : Phase.values()) {
      gauges.set(PHASE, phase == BenchmarkCache.phaseOf(run) ? 1 : 0, phase.name());
    }
    gauges.setTime(COMPLETION, status.completionTime());
    summaries
        .ifCached(run)
        .map(RunSummary::findings)
        .orElse(Map.of())
        .forEach(
            (kind, count) -> gauges.set(FINDINGS, count, kind.severity().name(), kind.reason()));
    for (TestSummary test : requireNonNullElse(status.tests(), List.<TestSummary>of())) {
      Gauges ofTest = gauges.with(test.name());
      addSpread(ofTest, BANDWIDTH, test.bandwidthGbps(), Gauges.BYTES_PER_GIGABIT);
      addSpread(ofTest, LATENCY, test.latencyMicros(), Gauges.SECONDS_PER_MICRO);
      for (ProfileSummary profile :
          requireNonNullElse(test.profiles(), List.<ProfileSummary>of())) {
        Gauges ofProfile = ofTest.with(profile.name(), profile.operation().name());
        addSpread(ofProfile, STORAGE_BANDWIDTH, profile.bandwidthGbps(), Gauges.BYTES_PER_GIGABIT);
        addSpread(ofProfile, STORAGE_RATE, profile.iops(), 1);
        addSpread(ofProfile, STORAGE_LATENCY, profile.latencyMicros(), Gauges.SECONDS_PER_MICRO);
      }
    }
  }

  private static void addSpread(
      Gauges gauges, Gauge gauge, TestSummary.@Nullable Spread spread, double toBaseUnit) {
    if (spread != null) {
      gauges.setScaled(gauge, spread.min(), toBaseUnit, "min");
      gauges.setScaled(gauge, spread.median(), toBaseUnit, "median");
      gauges.setScaled(gauge, spread.max(), toBaseUnit, "max");
    }
  }

  private static Gauge testGauge(String name, String value) {
    String help = "The lowest, median and highest pair's %s.".formatted(value);
    return Gauge.ofRun(name, help, "test", "statistic");
  }

  private static Gauge storageGauge(String name, String value) {
    String help = "The lowest, median and highest node's %s.".formatted(value);
    return Gauge.ofRun(name, help, "test", "profile", "operation", "statistic");
  }
}
