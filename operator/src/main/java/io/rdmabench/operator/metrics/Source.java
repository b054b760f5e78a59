package io.rdmabench.operator.metrics;

import static java.util.Comparator.comparing;

import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.RdmaBenchmarkSchedule;
import io.rdmabench.crds.RdmaBenchmarkSchedule.Trigger;
import io.rdmabench.operator.Benchmarks;
import io.rdmabench.operator.Cluster;
import java.util.List;
import java.util.stream.Stream;

/**
 * What a set of series stands for: a benchmark, or a schedule. A schedule's runs take turns under
 * its name, so that series do not grow with its history.
 *
 * @param runs of a schedule, its last timed run that has a verdict and the checks since, the newest
 *     first
 */
record Source(String name, List<RdmaBenchmark> runs) {
  static final String ONCE = "Once";

  /** Schedules first, then the newest benchmarks. */
  static List<Source> of(Cluster cluster) {
    return Stream.concat(
            cluster
                .schedules()
                .all()
                .map(schedule -> of(schedule, cluster.benchmarks()))
                .sorted(comparing(Source::name)),
            singleBenchmarks(cluster)
                .map(benchmark -> new Source(Benchmarks.nameOf(benchmark), List.of(benchmark))))
        .toList();
  }

  /** Those that no schedule owns, the newest first. */
  static Stream<RdmaBenchmark> singleBenchmarks(Cluster cluster) {
    return cluster
        .benchmarks()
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

  private static Source of(RdmaBenchmarkSchedule schedule, Benchmarks benchmarks) {
    List<RdmaBenchmark> ended =
        benchmarks
            .of(schedule)
            .filter(Benchmarks::hasVerdict)
            .sorted(Benchmarks.LAST_ENDED_FIRST)
            .toList();
    long checks =
        ended.stream().takeWhile(run -> Benchmarks.triggerOf(run) == Trigger.NodeChange).count();
    return new Source(schedule.getMetadata().getName(), ended.stream().limit(checks + 1).toList());
  }
}
