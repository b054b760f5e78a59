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
 * The SDK's reconciler of schedules. It reads only caches, so it can poll them each second for the
 * time, the runs and the nodes.
 */
@ControllerConfiguration(name = "rdmabench-schedules")
@GradualRetry(maxAttempts = -1, initialInterval = 500, maxInterval = 10_000)
public final class ScheduleReconciler implements Reconciler<RdmaBenchmarkSchedule> {
  private static final Duration POLL_INTERVAL = Duration.ofSeconds(1);
  private static final Duration NOT_READY_INTERVAL = Duration.ofSeconds(30);

  private final ScheduleCache schedules;
  private final SyncStatus sync;
  private final ReconcileCounter counter;
  private final ScheduleControllers controllers;

  ScheduleReconciler(
      ScheduleCache schedules,
      SyncStatus sync,
      ReconcileCounter counter,
      ScheduleControllers controllers) {
    this.schedules = schedules;
    this.sync = sync;
    this.counter = counter;
    this.controllers = controllers;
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
    boolean ready =
        !sync.isInSync()
            || counter.count(RdmaBenchmarkSchedule.KIND, () -> controllers.advance(schedule));
    return UpdateControl.<RdmaBenchmarkSchedule>noUpdate()
        .rescheduleAfter(ready ? POLL_INTERVAL : NOT_READY_INTERVAL);
  }
}
