package io.rdmabench.runner.engine.loop;

/**
 * A loop that reacts to the peer's traffic. It runs until it has been told how many messages the
 * peer sent, and has received them all or timed out on the rest.
 */
abstract class ResponderLoop extends Loop {
  private static final long UNKNOWN = Long.MAX_VALUE;

  /** On an unreliable transport, messages still missing after this much silence count as lost. */
  private static final long LOSS_TIMEOUT_NANOS = 500_000_000;

  private volatile long expected = UNKNOWN;
  private long seenAtLastChange = -1;
  private long lastChangeNanos;

  /** Forgets the last message count. The session thread calls this before a pass. */
  final void resetExpected() {
    expected = UNKNOWN;
  }

  /** Sets how many messages the peer sent. The session thread calls this during a pass. */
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
