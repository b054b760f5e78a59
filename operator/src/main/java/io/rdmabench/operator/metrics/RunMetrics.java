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
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A benchmark as a whole, or the last run of each of a schedule's triggers. */
record RunMetrics(String name, String trigger, Gauges gauges) {
  private static final Gauge PHASE =
      new Gauge(
          "benchmark_phase",
          "1 for the phase that a benchmark is in, and 0 for the others.",
          "benchmark",
          "trigger",
          "phase");
  private static final Gauge COMPLETION =
      new Gauge(
          "benchmark_completion_timestamp_seconds",
          "When a benchmark reached its final phase.",
          "benchmark",
          "trigger");
  private static final Gauge FINDINGS =
      new Gauge(
          "findings",
          "How many findings a benchmark has.",
          "benchmark",
          "trigger",
          "severity",
          "reason");
  private static final Gauge BANDWIDTH =
      new Gauge(
          "test_bandwidth_bytes_per_second",
          "The lowest, median and highest pair's mean payload bandwidth.",
          "benchmark",
          "trigger",
          "test",
          "statistic");
  private static final Gauge LATENCY =
      new Gauge(
          "test_latency_seconds",
          "The lowest, median and highest pair's median latency.",
          "benchmark",
          "trigger",
          "test",
          "statistic");
  private static final List<String> STORAGE_LABELS =
      List.of("benchmark", "trigger", "test", "profile", "operation", "statistic");
  private static final Gauge STORAGE_BANDWIDTH =
      new Gauge(
          "storage_bandwidth_bytes_per_second",
          "The lowest, median and highest node's bandwidth.",
          STORAGE_LABELS);
  private static final Gauge STORAGE_RATE =
      new Gauge(
          "storage_operations_per_second",
          "The lowest, median and highest node's IOPS.",
          STORAGE_LABELS);
  private static final Gauge STORAGE_LATENCY =
      new Gauge(
          "storage_latency_seconds",
          "The lowest, median and highest node's median latency.",
          STORAGE_LABELS);

  static void add(MetricSource source, RunSummaries digests, Gauges gauges) {
    source.runs().stream()
        .collect(toMap(MetricSource::triggerOf, run -> run, (newest, _) -> newest))
        .forEach(
            (trigger, run) -> new RunMetrics(source.name(), trigger, gauges).add(run, digests));
  }

  private void add(RdmaBenchmark run, RunSummaries digests) {
    BenchmarkStatus status = run.statusOrEmpty();
    for (Phase phase : Phase.values()) {
      gauges.set(PHASE, phase == BenchmarkCache.phaseOf(run) ? 1 : 0, name, trigger, phase.name());
    }
    gauges.setTime(COMPLETION, status.completionTime(), name, trigger);
    digests
        .ifCached(run)
        .ifPresent(
            digest ->
                digest
                    .findings()
                    .forEach(
                        (kind, count) ->
                            gauges.set(
                                FINDINGS,
                                count,
                                1,
                                name,
                                trigger,
                                kind.severity().name(),
                                kind.reason())));
    for (TestSummary test : requireNonNullElse(status.tests(), List.<TestSummary>of())) {
      add(BANDWIDTH, test.bandwidthGbps(), Gauges.BYTES_PER_GIGABIT, test.name());
      add(LATENCY, test.latencyMicros(), Gauges.SECONDS_PER_MICRO, test.name());
      for (ProfileSummary profile :
          requireNonNullElse(test.profiles(), List.<ProfileSummary>of())) {
        String[] labels = {test.name(), profile.name(), profile.operation().name()};
        add(STORAGE_BANDWIDTH, profile.bandwidthGbps(), Gauges.BYTES_PER_GIGABIT, labels);
        add(STORAGE_RATE, profile.iops(), 1, labels);
        add(STORAGE_LATENCY, profile.latencyMicros(), Gauges.SECONDS_PER_MICRO, labels);
      }
    }
  }

  private void add(
      Gauge gauge, TestSummary.@Nullable Spread spread, double toBaseUnit, String... labels) {
    if (spread != null) {
      Map.of("min", spread.min(), "median", spread.median(), "max", spread.max())
          .forEach(
              (statistic, value) ->
                  gauges.set(
                      gauge,
                      value * toBaseUnit,
                      Stream.of(Stream.of(name, trigger), Stream.of(labels), Stream.of(statistic))
                          .flatMap(Function.identity())
                          .toArray(String[]::new)));
    }
  }
}
