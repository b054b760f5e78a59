package io.rdmabench.operator.metrics;

import io.micrometer.prometheus.PrometheusMeterRegistry;
import io.prometheus.client.Collector;
import io.prometheus.client.Collector.MetricFamilySamples;
import io.prometheus.client.CounterMetricFamily;
import io.quarkus.runtime.StartupEvent;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.RdmaBenchmarkSchedule;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.operator.kube.BenchmarkCache;
import io.rdmabench.operator.kube.ReconcileCounter;
import io.rdmabench.operator.kube.ScheduleCache;
import io.rdmabench.operator.metrics.Gauges.Gauge;
import io.rdmabench.operator.nodes.SyncStatus;
import io.rdmabench.operator.schedule.ScheduleControllers;
import io.rdmabench.operator.store.RunSummaries;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.stream.Stream;

/** Answers a scrape from memory, with the results and with the operator's own health. */
@Singleton
final class MetricsCollector extends Collector {
  private static final Gauge IN_SYNC =
      new Gauge(
          "operator_in_sync",
          "1 while this operator leads, and has listed and is watching what it needs.");
  private static final Gauge BENCHMARKS =
      new Gauge("operator_benchmarks", "How many benchmarks are in each phase.", "phase");
  private static final Gauge QUEUE_WAIT =
      new Gauge(
          "operator_longest_queued_seconds", "How long the oldest queued benchmark has waited.");

  private final SyncStatus sync;
  private final BenchmarkCache benchmarkCache;
  private final ScheduleCache schedules;
  private final RunSummaries summaries;
  private final ReconcileCounter reconciles;
  private final InstantSource clock;
  private final ScheduleControllers schedulers;

  MetricsCollector(
      SyncStatus sync,
      BenchmarkCache benchmarkCache,
      ScheduleCache schedules,
      RunSummaries summaries,
      ReconcileCounter reconciles,
      InstantSource clock,
      ScheduleControllers schedulers) {
    this.sync = sync;
    this.benchmarkCache = benchmarkCache;
    this.schedules = schedules;
    this.summaries = summaries;
    this.reconciles = reconciles;
    this.clock = clock;
    this.schedulers = schedulers;
  }

  void join(@Observes StartupEvent started, PrometheusMeterRegistry served) {
    served.getPrometheusRegistry().register(this);
  }

  @Override
  public List<MetricFamilySamples> collect() {
    var gauges = new Gauges();
    gauges.set(IN_SYNC, sync.isInSync() ? 1 : 0);
    // A standby would repeat each of the leader's series.
    if (sync.leadership().isLeading()) {
      addResources(gauges);
    }
    return Stream.concat(gauges.families(), Stream.of(passes())).toList();
  }

  private void addResources(Gauges gauges) {
    List<RdmaBenchmark> benchmarks = benchmarkCache.all().toList();

    for (Phase phase : Phase.values()) {
      gauges.set(
          BENCHMARKS,
          (double)
              benchmarks.stream()
                  .filter(benchmark -> BenchmarkCache.phaseOf(benchmark) == phase)
                  .count(),
          phase.name());
    }
    gauges.set(
        QUEUE_WAIT,
        (double)
            benchmarks.stream()
                .filter(benchmark -> BenchmarkCache.phaseOf(benchmark) == Phase.Queued)
                .mapToLong(
                    queued ->
                        Duration.between(
                                Instant.parse(queued.getMetadata().getCreationTimestamp()),
                                clock.instant())
                            .toSeconds())
                .max()
                .orElse(0));
    schedules.all().forEach(schedule -> ScheduleMetrics.add(schedule, gauges));
    MetricSource.of(benchmarkCache, schedules)
        .forEach(source -> RunMetrics.add(source, summaries, gauges));
    NodeMetrics.add(benchmarkCache, schedules, summaries, schedulers, gauges);
  }

  private MetricFamilySamples passes() {
    var counter =
        new CounterMetricFamily(
            "rdmabench_operator_reconciliations_total",
            "Passes over a resource, by whether they ended in an error.",
            List.of("kind", "result"));
    for (String kind : List.of(RdmaBenchmark.KIND, RdmaBenchmarkSchedule.KIND)) {
      counter.addMetric(
          List.of(kind, "success"), (double) reconciles.of(new ReconcileCounter.Key(kind, false)));
      counter.addMetric(
          List.of(kind, "error"), (double) reconciles.of(new ReconcileCounter.Key(kind, true)));
    }
    return counter;
  }
}
