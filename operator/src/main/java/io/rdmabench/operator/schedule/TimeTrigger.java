package io.rdmabench.operator.schedule;

import io.rdmabench.analysis.schedule.Recurrence;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.RdmaBenchmarkSchedule;
import io.rdmabench.crds.RdmaBenchmarkSchedule.Trigger;
import io.rdmabench.crds.schedule.ScheduleSpec;
import io.rdmabench.crds.schedule.ScheduleSpec.ConcurrencyPolicy;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Starts a run at each of a schedule's times, by a CronJob's rules. */
final class TimeTrigger {
  /** The time in a run's name. It is in UTC, where no hour comes twice. */
  private static final DateTimeFormatter IN_NAME =
      DateTimeFormatter.ofPattern("yyyyMMdd-HHmmss", Locale.ROOT).withZone(ZoneOffset.UTC);

  private final ScheduledRuns runs;
  private final Instant createdAt;
  private @Nullable Instant lastStarted;
  private @Nullable Instant lastMissed;

  TimeTrigger(ScheduledRuns runs, RdmaBenchmarkSchedule schedule) {
    this.runs = runs;
    createdAt = Instant.parse(schedule.getMetadata().getCreationTimestamp());
    String last = schedule.statusOrEmpty().lastScheduleTime();
    lastStarted = last == null ? null : Instant.parse(last);
  }

  Optional<Instant> lastStarted() {
    return Optional.ofNullable(lastStarted);
  }

  /** Starts the run that is due, if it may, and returns what the schedule waits for. */
  Optional<String> advance(ScheduleSpec spec, Recurrence times, Instant now) {
    Optional<String> obstacle =
        times.last(lastStarted().orElse(createdAt), now).flatMap(due -> start(spec, due, now));
    return obstacle.or(() -> times.next(now).map("The next run is at %s."::formatted));
  }

  private Optional<String> start(ScheduleSpec spec, Instant due, Instant now) {
    if (spec.startingDeadlineSeconds() != null
        && due.plusSeconds(spec.startingDeadlineSeconds()).isBefore(now)) {
      String message =
          "The run of %s was left out, since it could not start within %d s."
              .formatted(due, spec.startingDeadlineSeconds());
      if (!due.equals(lastMissed)) {
        runs.warn("RunMissed", message);
        lastMissed = due;
      }
      return Optional.of(message);
    }
    String suffix = IN_NAME.format(due);
    List<RdmaBenchmark> others =
        runs.open(Trigger.Time).filter(run -> !run.name().equals(runs.nameWith(suffix))).toList();
    if (spec.policyOrForbid() == ConcurrencyPolicy.Forbid && !others.isEmpty()) {
      return Optional.of(
          "The run of %s is waiting for %s to end.".formatted(due, others.getFirst().name()));
    } else if (spec.policyOrForbid() == ConcurrencyPolicy.Replace) {
      others.forEach(runs::replace);
    }
    runs.start(suffix, Trigger.Time, spec.template().specOrEmpty(), Map.of(), "for " + due);
    lastStarted = due;
    return Optional.empty();
  }
}
