package io.rdmabench.operator.metrics;

import static java.util.Comparator.comparing;

import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.RdmaBenchmarkSchedule;
import io.rdmabench.crds.RdmaBenchmarkSchedule.Trigger;
import io.rdmabench.model.store.Benchmarks;
import io.rdmabench.operator.kube.BenchmarkCache;
import io.rdmabench.operator.kube.ScheduleCache;
import java.util.List;
import java.util.stream.Stream;

/**
 * The benchmark or schedule that the label {@code benchmark} names. A schedule's runs share its
 * name, so that the number of series does not grow with its history.
 *
 * @param runs for a schedule, its last timed run with a verdict and the checks since, the newest
 *     first
 */
record MetricSource(String name, List<RdmaBenchmark> runs) {
  static final String ONCE = "Once";

  /** Schedules first, then the newest benchmarks. */
  static List<MetricSource> of(BenchmarkCache benchmarks, ScheduleCache schedules) {
    return Stream.concat(
            schedules
                .all()
                .map(schedule -> of(schedule, benchmarks))
                .sorted(comparing(MetricSource::name)),
            singleBenchmarks(benchmarks)
                .map(benchmark -> new MetricSource(benchmark.name(), List.of(benchmark))))
        .toList();
  }

  /** The benchmarks that no schedule owns, the newest first. */
  static Stream<RdmaBenchmark> singleBenchmarks(BenchmarkCache benchmarks) {
    return benchmarks
        .all()
        .filter(benchmark -> Benchmarks.scheduleOf(benchmark).isEmpty())
        .sorted(Benchmarks.LAST_ENDED_FIRST);
  }

  /**
   * The value of the label trigger, which also tells a benchmark from a schedule of the same name.
   */
  static String triggerOf(RdmaBenchmark run) {
    return Benchmarks.scheduleOf(run).isEmpty() ? ONCE : Benchmarks.triggerOf(run).name();
  }

  private static MetricSource of(RdmaBenchmarkSchedule schedule, BenchmarkCache benchmarks) {
    List<RdmaBenchmark> ended =
        benchmarks
            .of(schedule)
            .filter(Benchmarks::hasVerdict)
            .sorted(Benchmarks.LAST_ENDED_FIRST)
            .toList();
    long checks =
        ended.stream().takeWhile(run -> Benchmarks.triggerOf(run) == Trigger.NodeChange).count();
    return new MetricSource(
        schedule.getMetadata().getName(), ended.stream().limit(checks + 1).toList());
  }
}
