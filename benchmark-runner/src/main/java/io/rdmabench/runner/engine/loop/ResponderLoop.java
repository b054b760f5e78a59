package io.rdmabench.runner.engine.loop;

/**
 * A loop that the peer's traffic drives. It runs until it is told how many messages were sent, and
 * has seen them or given up on the rest.
 */
abstract class ResponderLoop extends Loop {
  private static final long UNKNOWN = Long.MAX_VALUE;

  /** On an unreliable transport, what has not come after this much silence is lost. */
  private static final long LOSS_TIMEOUT_NANOS = 500_000_000;

  private volatile long expected = UNKNOWN;
  private long seenAtLastChange = -1;
  private long lastChangeNanos;

  /** Called by the coordinating thread, before a lap. */
  final void resetExpected() {
    expected = UNKNOWN;
  }

  /** Called by the coordinating thread, during a lap. */
  final void finishAfter(long messages) {
    expected = messages;
  }

  @Override
  final void begin(long iterations) {
    seenAtLastChange = -1;
  }

  @Override
  final void stopPosting() {}

  @Override
  final boolean isDone() {
    long total = expected;
    if (total == UNKNOWN) {
      return false;
    } else if (completed != seenAtLastChange) {
      seenAtLastChange = completed;
      lastChangeNanos = System.nanoTime();
    }
    return completed >= total || System.nanoTime() - lastChangeNanos > LOSS_TIMEOUT_NANOS;
  }
}
