package io.rdmabench.operator.schedule;

import static java.util.stream.Collectors.toSet;

import io.rdmabench.crds.RdmaBenchmarkSchedule.Trigger;
import io.rdmabench.crds.schedule.ScheduleSpec;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.operator.kube.BenchmarkCache;
import io.rdmabench.operator.retention.Retention;
import io.rdmabench.operator.store.KnownNodeStore;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Deletes a schedule's runs that are beyond its limits or their ttlAfterFinished, unless they are
 * still needed.
 */
record HistoryPruner(Retention retention, ScheduledRuns runs, KnownNodeStore nodes) {
  /** The records hold the faults themselves, so the oldest of their reports may go. */
  private static final int MAX_KEPT_FOR_FAULTS = 10;

  void prune(ScheduleSpec spec, Instant now) {
    Set<String> needed = needed();

    Stream.of(Trigger.values())
        .flatMap(
            trigger ->
                Stream.concat(
                    Stream.of(true, false)
                        .flatMap(
                            passed ->
                                runs.ended(trigger)
                                    .filter(
                                        run ->
                                            (BenchmarkCache.phaseOf(run) == Phase.Passed) == passed)
                                    .skip(spec.historyLimit(passed))),
                    runs.ended(trigger)
                        .filter(run -> Retention.expiryOf(run).filter(now::isAfter).isPresent())))
        .distinct()
        .filter(run -> nodes.recorded().verdicts().contains(run.getMetadata().getUid()))
        .filter(run -> !needed.contains(BenchmarkCache.nameOf(run)) && !retention.isBaseline(run))
        .forEach(retention::delete);
  }

  /**
   * The last verdict of each trigger, from which a run's metrics are read, and the runs that tell
   * why a node is faulty.
   */
  private Set<String> needed() {
    Set<String> failed =
        nodes.get().orElse(List.of()).stream()
            .flatMap(node -> node.failedRun().stream())
            .collect(toSet());
    return Stream.of(
            Stream.of(Trigger.values())
                .flatMap(trigger -> runs.ended(trigger).filter(BenchmarkCache::hasVerdict).limit(1))
                .map(BenchmarkCache::nameOf),
            runs.all()
                .sorted(BenchmarkCache.LAST_ENDED_FIRST)
                .map(BenchmarkCache::nameOf)
                .filter(failed::contains)
                .limit(MAX_KEPT_FOR_FAULTS))
        .flatMap(names -> names)
        .collect(toSet());
  }
}
