package io.rdmabench.operator.schedule;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The state of a schedule after one reconciliation.
 *
 * @param next the next of its times, if a run will be started then
 */
record ScheduleState(ConditionReason reason, String message, @Nullable Instant next) {
  /** The reason in its Ready and Stalled conditions. */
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
