package io.rdmabench.operator.schedule;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * How a pass left a schedule.
 *
 * @param next the next of its times, if a run will be started then
 */
record ScheduleState(ConditionReason state, String message, @Nullable Instant next) {
  /** The reason of its conditions. */
  enum ConditionReason {
    Scheduled,
    Suspended,
    InvalidSpec,
    RunRefused;

    boolean isReady() {
      return this == Scheduled || this == Suspended;
    }
  }
}
