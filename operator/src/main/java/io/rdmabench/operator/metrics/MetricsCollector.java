package io.rdmabench.operator.metrics;

import static java.util.Comparator.naturalOrder;

import io.micrometer.prometheus.PrometheusMeterRegistry;
import io.prometheus.client.Collector;
import io.prometheus.client.Collector.MetricFamilySamples;
import io.prometheus.client.CounterMetricFamily;
import io.quarkus.runtime.StartupEvent;
import io.rdmabench.analysis.schedule.KnownNode;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.RdmaBenchmarkSchedule;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.operator.kube.BenchmarkCache;
import io.rdmabench.operator.kube.ReconcileCounter;
import io.rdmabench.operator.kube.ScheduleCache;
import io.rdmabench.operator.nodes.SyncStatus;
import io.rdmabench.operator.schedule.ScheduleControllers;
import io.rdmabench.operator.store.RunSummaries;
import io.rdmabench.operator.store.RunSummary;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.TreeMap;

/** Answers a scrape from memory, with the results and with the operator's own health. */
@Singleton
final class MetricsCollector extends Collector {

  private final SyncStatus sync;
  private final BenchmarkCache benchmarkCache;
  private final ScheduleCache schedules;
  private final RunSummaries summaries;
  private final ReconcileCounter reconciles;
  private final InstantSource clock;
  private final ScheduleControllers controllers;

  MetricsCollector(
      SyncStatus sync,
      BenchmarkCache benchmarkCache,
      ScheduleCache schedules,
      RunSummaries summaries,
      ReconcileCounter reconciles,
      InstantSource clock,
      ScheduleControllers controllers) {
    this.sync = sync;
    this.benchmarkCache = benchmarkCache;
    this.schedules = schedules;
    this.summaries = summaries;
    this.reconciles = reconciles;
    this.clock = clock;
    this.controllers = controllers;
  }

  void register(@Observes StartupEvent started, PrometheusMeterRegistry served) {
    served.getPrometheusRegistry().register(this);
  }

  @Override
  public List<MetricFamilySamples> collect() {
    var gauges = new Gauges();
    gauges.set(OperatorMetric.OPERATOR_IN_SYNC, sync.isInSync() ? 1 : 0);
    // A standby would repeat each of the leader's series.
    if (sync.leadership().isLeading()) {
      addResources(gauges);
    }
    var families = new ArrayList<MetricFamilySamples>(gauges.families());
    families.add(reconciliations());
    return families;
  }

  private void addResources(Gauges gauges) {
    List<RdmaBenchmark> benchmarks = benchmarkCache.all().toList();

    for (Phase phase : Phase.values()) {
      long count = benchmarks.stream().map(RdmaBenchmark::phase).filter(phase::equals).count();
      gauges.set(OperatorMetric.OPERATOR_BENCHMARKS, count, phase.name());
    }
    Instant now = clock.instant();
    Instant oldestQueued =
        benchmarks.stream()
            .filter(benchmark -> benchmark.phase() == Phase.Queued)
            .map(queued -> Instant.parse(queued.getMetadata().getCreationTimestamp()))
            .min(naturalOrder())
            .orElse(now);
    gauges.set(
        OperatorMetric.OPERATOR_LONGEST_QUEUED_SECONDS,
        Duration.between(oldestQueued, now).toSeconds());
    var nodesOfSchedule = new TreeMap<String, List<KnownNode>>();
    for (RdmaBenchmarkSchedule schedule : schedules.all().toList()) {
      ScheduleMetrics.add(schedule, gauges);
      nodesOfSchedule.put(schedule.getMetadata().getName(), controllers.nodesOf(schedule));
    }
    MetricSource.of(benchmarkCache, schedules)
        .forEach(source -> RunMetrics.add(source, summaries, gauges));
    var singleRuns = new LinkedHashMap<String, RunSummary>();
    for (RdmaBenchmark run : MetricSource.singleBenchmarks(benchmarkCache).toList()) {
      summaries.ifCached(run).ifPresent(summary -> singleRuns.put(run.name(), summary));
    }
    new NodeMetrics(gauges).add(nodesOfSchedule, singleRuns);
  }

  private MetricFamilySamples reconciliations() {
    OperatorMetric metric = OperatorMetric.OPERATOR_RECONCILIATIONS_TOTAL;
    var counter = new CounterMetricFamily(metric.metricName(), metric.help(), metric.labels());
    for (String kind : List.of(RdmaBenchmark.KIND, RdmaBenchmarkSchedule.KIND)) {
      counter.addMetric(
          List.of(kind, "success"), (double) reconciles.of(new ReconcileCounter.Key(kind, false)));
      counter.addMetric(
          List.of(kind, "error"), (double) reconciles.of(new ReconcileCounter.Key(kind, true)));
    }
    return counter;
  }
}
