package io.rdmabench.runner.engine.setup;

/**
 * A port's place in an all-reduce. The thread that receives tells the one that sends what has come.
 */
public final class RingPosition {
  private volatile long arrivedMessages;
  private volatile boolean broken;

  public long arrivedMessages() {
    return arrivedMessages;
  }

  public void setArrivedMessages(long messages) {
    arrivedMessages = messages;
  }

  /** Whether nothing more will come, since a link of this port has ended. */
  public boolean isBroken() {
    return broken;
  }

  public void markBroken() {
    broken = true;
  }
}
