package io.rdmabench.operator.schedule;

import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.api.reconciler.ControllerConfiguration;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.api.reconciler.Reconciler;
import io.javaoperatorsdk.operator.api.reconciler.UpdateControl;
import io.javaoperatorsdk.operator.processing.event.source.EventSource;
import io.javaoperatorsdk.operator.processing.retry.GradualRetry;
import io.rdmabench.crds.RdmaBenchmarkSchedule;
import io.rdmabench.operator.kube.ReconcileCounter;
import io.rdmabench.operator.kube.ScheduleCache;
import io.rdmabench.operator.nodes.SyncStatus;
import java.time.Duration;
import java.util.List;

/**
 * Connects the SDK's events to schedules. A pass reads only caches, so it polls them for the time,
 * the runs and the nodes.
 */
@ControllerConfiguration(name = "rdmabench-schedules")
@GradualRetry(maxAttempts = -1, initialInterval = 500, maxInterval = 10_000)
public final class ScheduleReconciler implements Reconciler<RdmaBenchmarkSchedule> {
  private static final Duration POLL_INTERVAL = Duration.ofSeconds(1);

  private final ScheduleCache schedules;
  private final SyncStatus sync;
  private final ReconcileCounter counter;
  private final ScheduleControllers schedulers;

  ScheduleReconciler(
      ScheduleCache schedules,
      SyncStatus sync,
      ReconcileCounter counter,
      ScheduleControllers schedulers) {
    this.schedules = schedules;
    this.sync = sync;
    this.counter = counter;
    this.schedulers = schedulers;
  }

  @Override
  public List<EventSource<?, RdmaBenchmarkSchedule>> prepareEventSources(
      EventSourceContext<RdmaBenchmarkSchedule> context) {
    schedules.readFrom(context);
    return List.of();
  }

  @Override
  public UpdateControl<RdmaBenchmarkSchedule> reconcile(
      RdmaBenchmarkSchedule schedule, Context<RdmaBenchmarkSchedule> context) {
    if (schedule.isMarkedForDeletion()) {
      return UpdateControl.noUpdate();
    }
    Duration pause =
        sync.isInSync()
            ? counter.count(RdmaBenchmarkSchedule.KIND, () -> advance(schedule))
            : POLL_INTERVAL;
    return UpdateControl.<RdmaBenchmarkSchedule>noUpdate().rescheduleAfter(pause);
  }

  private Duration advance(RdmaBenchmarkSchedule schedule) {
    return schedulers.advance(schedule) ? POLL_INTERVAL : POLL_INTERVAL.multipliedBy(30);
  }
}
