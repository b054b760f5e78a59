package io.rdmabench.operator;

import static java.util.Objects.requireNonNullElse;

import io.micrometer.prometheus.PrometheusMeterRegistry;
import io.prometheus.client.Collector;
import io.prometheus.client.GaugeMetricFamily;
import io.quarkus.runtime.StartupEvent;
import io.rdmabench.crds.report.Phase;
import io.rdmabench.crds.report.TestSummary;
import io.rdmabench.crds.status.BenchmarkStatus;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Gauges that are read from the statuses at each scrape, so they survive a restart and go with
 * their resource.
 */
@Singleton
final class ResultMetrics extends Collector {
  private static final List<String> TEST_LABELS = List.of("benchmark", "test", "statistic");

  private final Benchmarks benchmarks;

  ResultMetrics(Benchmarks benchmarks) {
    this.benchmarks = benchmarks;
  }

  void join(@Observes StartupEvent started, PrometheusMeterRegistry served) {
    served.getPrometheusRegistry().register(this);
  }

  @Override
  public List<MetricFamilySamples> collect() {
    var phases =
        new GaugeMetricFamily(
            "rdmabench_benchmark_phase",
            "1 for the phase that a benchmark is in, and 0 for the others.",
            List.of("benchmark", "phase"));
    var completions =
        new GaugeMetricFamily(
            "rdmabench_benchmark_completion_timestamp_seconds",
            "When a benchmark reached its final phase.",
            List.of("benchmark"));
    var bandwidths =
        new GaugeMetricFamily(
            "rdmabench_test_bandwidth_bytes_per_second",
            "The lowest, median and highest pair's mean payload bandwidth.",
            TEST_LABELS);
    var latencies =
        new GaugeMetricFamily(
            "rdmabench_test_latency_seconds",
            "The lowest, median and highest pair's median latency.",
            TEST_LABELS);
    benchmarks
        .all()
        .forEach(
            benchmark -> {
              String name = benchmark.getMetadata().getName();
              BenchmarkStatus status = benchmark.statusOrEmpty();
              for (Phase phase : Phase.values()) {
                phases.addMetric(
                    List.of(name, phase.name()), phase == Benchmarks.phaseOf(benchmark) ? 1 : 0);
              }
              if (status.completionTime() != null) {
                completions.addMetric(
                    List.of(name),
                    (double) Instant.parse(status.completionTime()).getEpochSecond());
              }
              for (TestSummary test : requireNonNullElse(status.tests(), List.<TestSummary>of())) {
                add(bandwidths, name, test.name(), test.bandwidthGbps(), 1e9 / 8);
                add(latencies, name, test.name(), test.latencyMicros(), 1e-6);
              }
            });
    return List.of(phases, completions, bandwidths, latencies);
  }

  private static void add(
      GaugeMetricFamily gauge,
      String benchmark,
      String test,
      TestSummary.@Nullable Spread spread,
      double toBaseUnit) {
    if (spread != null) {
      gauge.addMetric(List.of(benchmark, test, "min"), spread.min() * toBaseUnit);
      gauge.addMetric(List.of(benchmark, test, "median"), spread.median() * toBaseUnit);
      gauge.addMetric(List.of(benchmark, test, "max"), spread.max() * toBaseUnit);
    }
  }
}
