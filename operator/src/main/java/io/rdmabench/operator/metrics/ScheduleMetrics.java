package io.rdmabench.operator.metrics;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.Condition;
import io.rdmabench.analysis.schedule.Recurrence;
import io.rdmabench.crds.RdmaBenchmarkSchedule;
import io.rdmabench.crds.schedule.ScheduleStatus;
import io.rdmabench.model.input.InvalidInputException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** The gauges that show whether each schedule is starting its runs. */
final class ScheduleMetrics {

  private ScheduleMetrics() {}

  static void add(RdmaBenchmarkSchedule schedule, Gauges all) {
    Gauges gauges = all.with(schedule.getMetadata().getName());
    ScheduleStatus status = schedule.statusOrEmpty();
    requireNonNullElse(status.conditions(), List.<Condition>of()).stream()
        .filter(condition -> condition.getType().equals("Ready"))
        .forEach(
            ready ->
                gauges.set(
                    OperatorMetric.SCHEDULE_READY, ready.getStatus().equals("True") ? 1 : 0));
    gauges.set(OperatorMetric.SCHEDULE_SUSPENDED, schedule.getSpec().suspended() ? 1 : 0);
    gauges.setTime(
        OperatorMetric.SCHEDULE_DUE_TIMESTAMP_SECONDS,
        due(schedule).map(Instant::toString).orElse(null));
    gauges.setTime(
        OperatorMetric.SCHEDULE_LAST_PASSED_TIMESTAMP_SECONDS, status.lastSuccessfulTime());
    gauges.set(OperatorMetric.SCHEDULE_UNCHECKED_NODES, status.uncheckedNodes());
  }

  private static Optional<Instant> due(RdmaBenchmarkSchedule schedule) {
    String created = schedule.getMetadata().getCreationTimestamp();
    try {
      return Recurrence.of(schedule.getSpec(), Instant.parse(created))
          .next(
              Instant.parse(
                  requireNonNullElse(schedule.statusOrEmpty().lastScheduleTime(), created)));
    } catch (InvalidInputException notReady) {
      return Optional.empty();
    }
  }
}
