package io.rdmabench.operator.metrics;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.Condition;
import io.rdmabench.analysis.schedule.Recurrence;
import io.rdmabench.crds.RdmaBenchmarkSchedule;
import io.rdmabench.crds.schedule.ScheduleStatus;
import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.operator.metrics.Gauges.Gauge;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** The gauges that show whether each schedule is starting its runs. */
final class ScheduleMetrics {
  private static final String LABEL = "benchmark";
  private static final Gauge READY =
      Gauge.of(
          "schedule_ready",
          "0 while a schedule's spec cannot be used, or its runs are refused.",
          LABEL);
  private static final Gauge SUSPENDED =
      Gauge.of("schedule_suspended", "1 while a schedule is suspended.", LABEL);
  private static final Gauge DUE =
      Gauge.of(
          "schedule_due_timestamp_seconds",
          "The first of a schedule's times since it last started a run. It lies in the past while"
              + " runs are held up or left out.",
          LABEL);
  private static final Gauge LAST_PASSED =
      Gauge.of(
          "schedule_last_passed_timestamp_seconds",
          "When a timed run of a schedule last passed.",
          LABEL);
  private static final Gauge UNCHECKED =
      Gauge.of(
          "schedule_unchecked_nodes",
          "Nodes that have joined or rebooted, and are still to be checked.",
          LABEL);

  private ScheduleMetrics() {}

  static void add(RdmaBenchmarkSchedule schedule, Gauges all) {
    Gauges gauges = all.with(schedule.getMetadata().getName());
    ScheduleStatus status = schedule.statusOrEmpty();
    requireNonNullElse(status.conditions(), List.<Condition>of()).stream()
        .filter(condition -> condition.getType().equals("Ready"))
        .forEach(ready -> gauges.set(READY, ready.getStatus().equals("True") ? 1 : 0));
    gauges.set(SUSPENDED, schedule.getSpec().suspended() ? 1 : 0);
    gauges.setTime(DUE, due(schedule).map(Instant::toString).orElse(null));
    gauges.setTime(LAST_PASSED, status.lastSuccessfulTime());
    gauges.set(UNCHECKED, status.uncheckedNodes());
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
