package io.rdmabench.operator.metrics;

import io.micrometer.prometheus.PrometheusMeterRegistry;
import io.prometheus.client.Collector;
import io.prometheus.client.Collector.MetricFamilySamples;
import io.prometheus.client.CounterMetricFamily;
import io.quarkus.runtime.StartupEvent;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.RdmaBenchmarkSchedule;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.operator.Cluster;
import io.rdmabench.operator.kube.BenchmarkCache;
import io.rdmabench.operator.kube.ReconcileCounter;
import io.rdmabench.operator.metrics.Gauges.Gauge;
import io.rdmabench.operator.schedule.ScheduleControllers;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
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

  private final Cluster cluster;
  private final ScheduleControllers schedulers;

  MetricsCollector(Cluster cluster, ScheduleControllers schedulers) {
    this.cluster = cluster;
    this.schedulers = schedulers;
  }

  void join(@Observes StartupEvent started, PrometheusMeterRegistry served) {
    served.getPrometheusRegistry().register(this);
  }

  @Override
  public List<MetricFamilySamples> collect() {
    var gauges = new Gauges();
    gauges.set(IN_SYNC, cluster.isKnown() ? 1 : 0);
    // A standby would repeat each of the leader's series.
    if (cluster.isLeading()) {
      addResources(gauges);
    }
    return Stream.concat(gauges.families(), Stream.of(passes())).toList();
  }

  private void addResources(Gauges gauges) {
    List<RdmaBenchmark> benchmarks = cluster.benchmarks().all().toList();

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
                                cluster.clock().instant())
                            .toSeconds())
                .max()
                .orElse(0));
    cluster.schedules().all().forEach(schedule -> ScheduleMetrics.add(schedule, gauges));
    MetricSource.of(cluster).forEach(source -> RunMetrics.add(source, cluster.digests(), gauges));
    NodeMetrics.add(cluster, schedulers, gauges);
  }

  private MetricFamilySamples passes() {
    var counter =
        new CounterMetricFamily(
            "rdmabench_operator_reconciliations_total",
            "Passes over a resource, by whether they ended in an error.",
            List.of("kind", "result"));
    for (String kind : List.of(RdmaBenchmark.KIND, RdmaBenchmarkSchedule.KIND)) {
      counter.addMetric(
          List.of(kind, "success"),
          (double) cluster.passes().of(new ReconcileCounter.Key(kind, false)));
      counter.addMetric(
          List.of(kind, "error"),
          (double) cluster.passes().of(new ReconcileCounter.Key(kind, true)));
    }
    return counter;
  }
}
