package io.rdmabench.operator.schedule;

import static java.util.stream.Collectors.toSet;

import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.RdmaBenchmarkSchedule.Trigger;
import io.rdmabench.crds.schedule.ScheduleSpec;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.store.Benchmarks;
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
    var surplus = new LinkedHashSet<RdmaBenchmark>();
    for (Trigger trigger : Trigger.values()) {
      for (boolean passed : List.of(true, false)) {
        runs.ended(trigger)
            .filter(run -> (run.phase() == Phase.Passed) == passed)
            .skip(spec.historyLimit(passed))
            .forEach(surplus::add);
      }
      runs.ended(trigger)
          .filter(run -> Retention.expiryOf(run).filter(now::isAfter).isPresent())
          .forEach(surplus::add);
      // The metrics are read from this one.
      runs.lastWithVerdict(trigger).ifPresent(surplus::remove);
    }
    explainingFaults().forEach(surplus::remove);
    for (RdmaBenchmark run : surplus) {
      boolean recorded = store.recorded().verdicts().contains(run.getMetadata().getUid());
      if (recorded && !retention.isBaseline(run)) {
        retention.delete(run);
      }
    }
  }

  /** The last runs that explain why a node has failed or is a suspect. */
  private Stream<RdmaBenchmark> explainingFaults() {
    Set<String> failed =
        store.nodes().stream().flatMap(node -> node.failedRun().stream()).collect(toSet());
    return runs.all()
        .filter(run -> failed.contains(run.name()))
        .sorted(Benchmarks.LAST_ENDED_FIRST)
        .limit(MAX_KEPT_FOR_FAULTS);
  }
}
