package io.rdmabench.runner.subnet;

import io.rdmabench.runner.RunnerClock;
import java.time.Duration;
import java.time.Instant;
import java.util.function.BooleanSupplier;

/** Says how fast queries may be sent, and until when. */
final class QueryBudget {
  /** A sleep ends a little late, so the pace may catch up by this much. */
  private static final Duration CATCH_UP = Duration.ofMillis(2);

  private final RunnerClock clock;
  private final Duration interval;
  private final Instant deadline;
  private final BooleanSupplier isCancelled;
  private Instant nextTurn;

  /** With 0 queries per second, it sets no pace. */
  QueryBudget(
      RunnerClock clock, int queriesPerSecond, Duration limit, BooleanSupplier isCancelled) {
    this.clock = clock;
    this.isCancelled = isCancelled;
    interval =
        queriesPerSecond == 0
            ? Duration.ZERO
            : Duration.ofNanos(Duration.ofSeconds(1).toNanos() / queriesPerSecond);
    nextTurn = clock.instant();
    deadline = nextTurn.plus(limit);
  }

  boolean isSpent() {
    return isCancelled.getAsBoolean()
        || Thread.currentThread().isInterrupted()
        || !clock.instant().isBefore(deadline);
  }

  void awaitTurn() {
    Instant now = clock.instant();
    if (now.isBefore(nextTurn)) {
      clock.sleep(Duration.between(now, nextTurn));
    } else if (nextTurn.isBefore(now.minus(CATCH_UP))) {
      nextTurn = now;
    }
    nextTurn = nextTurn.plus(interval);
  }

  Instant now() {
    return clock.instant();
  }
}
