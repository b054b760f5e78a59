package io.rdmabench.operator.nodes;

import io.rdmabench.operator.config.Leadership;
import io.rdmabench.operator.kube.BenchmarkCache;
import io.rdmabench.operator.kube.ScheduleCache;
import jakarta.inject.Singleton;

/** Tells whether the operator's view of the cluster is complete. */
@Singleton
public record SyncStatus(
    Leadership leadership,
    BenchmarkCache benchmarks,
    ScheduleCache schedules,
    DevicePodIndex devicePods) {
  /** Whether this replica leads, and its caches show all benchmarks, schedules and pods. */
  public boolean isInSync() {
    return leadership.isLeading()
        && benchmarks.isCurrent()
        && schedules.isCurrent()
        && devicePods.hasSynced();
  }
}
