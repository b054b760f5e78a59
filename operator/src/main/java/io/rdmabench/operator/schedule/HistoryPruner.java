package io.rdmabench.operator.schedule;

import static java.util.stream.Collectors.toSet;

import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.RdmaBenchmarkSchedule.Trigger;
import io.rdmabench.crds.schedule.ScheduleSpec;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.operator.kube.BenchmarkCache;
import io.rdmabench.operator.retention.Retention;
import io.rdmabench.operator.store.KnownNodeStore;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Deletes a schedule's runs that are beyond its limits or their ttlAfterFinished, unless they are
 * still needed.
 */
record HistoryPruner(Retention retention, ScheduledRuns runs, KnownNodeStore store) {
  /**
   * Limits the runs kept for nodes' faults. The records of the nodes keep the faults themselves.
   */
  private static final int MAX_KEPT_FOR_FAULTS = 10;

  void prune(ScheduleSpec spec, Instant now) {
    Set<String> needed = needed();

    var surplus = new LinkedHashSet<RdmaBenchmark>();
    for (Trigger trigger : Trigger.values()) {
      for (boolean passed : List.of(true, false)) {
        runs.ended(trigger)
            .filter(run -> (BenchmarkCache.phaseOf(run) == Phase.Passed) == passed)
            .skip(spec.historyLimit(passed))
            .forEach(surplus::add);
      }
      runs.ended(trigger)
          .filter(run -> Retention.expiryOf(run).filter(now::isAfter).isPresent())
          .forEach(surplus::add);
    }
    surplus.stream()
        .filter(run -> store.recorded().verdicts().contains(run.getMetadata().getUid()))
        .filter(run -> !needed.contains(BenchmarkCache.nameOf(run)) && !retention.isBaseline(run))
        .forEach(retention::delete);
  }

  /**
   * The runs to keep: the last with a verdict of each trigger, from which the metrics are read, and
   * those that explain why a node is faulty.
   */
  private Set<String> needed() {
    Set<String> failed =
        store.nodes().stream().flatMap(node -> node.failedRun().stream()).collect(toSet());
    return Stream.concat(
            Stream.of(Trigger.values())
                .flatMap(trigger -> runs.ended(trigger).filter(BenchmarkCache::hasVerdict).limit(1))
                .map(BenchmarkCache::nameOf),
            runs.all()
                .sorted(BenchmarkCache.LAST_ENDED_FIRST)
                .map(BenchmarkCache::nameOf)
                .filter(failed::contains)
                .limit(MAX_KEPT_FOR_FAULTS))
        .collect(toSet());
  }
}
