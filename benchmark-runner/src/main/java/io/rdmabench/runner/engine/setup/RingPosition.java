package io.rdmabench.runner.engine.setup;

import java.util.concurrent.TimeUnit;

/**
 * A port's place in an all-reduce. The thread that receives tells the one that sends what has come.
 */
public final class RingPosition {
  /** How much later than its neighbour a runner may hear that the run is stopped. */
  private static final long STOP_DELAY_NANOS = TimeUnit.SECONDS.toNanos(30);

  private volatile long arrivedMessages;
  private volatile boolean broken;
  private volatile long brokenFromNanos = System.nanoTime();

  public long arrivedMessages() {
    return arrivedMessages;
  }

  public void setArrivedMessages(long messages) {
    arrivedMessages = messages;
  }

  /** Whether nothing more will come, since a link of this port has ended. */
  public boolean isBroken() {
    return broken && System.nanoTime() - brokenFromNanos >= 0;
  }

  public void markBroken() {
    broken = true;
  }

  /** A stop ended one link, so the other waits for its own stop, and keeps its figures too. */
  public void markStopped() {
    brokenFromNanos = System.nanoTime() + STOP_DELAY_NANOS;
  }
}
