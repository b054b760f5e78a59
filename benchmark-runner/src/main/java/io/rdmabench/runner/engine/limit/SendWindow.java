package io.rdmabench.runner.engine.limit;

import io.rdmabench.crds.units.Sizes;

/**
 * Limits the messages in flight to what the link has been seen to move in a tenth of a second. On a
 * card that is more than tx_depth allows anyway; on a slow link it lets a 2 s test end in about 2
 * s. The window only grows, so a pause cannot starve the link afterwards.
 */
public final class SendWindow {
  private static final double DRAIN_NANOS = 100e6;
  private static final long INITIAL_BYTES = 256 * Sizes.KIB;

  /** Over a shorter time, a traffic shaper's burst could be mistaken for the link's rate. */
  private static final long MIN_SAMPLE_NANOS = 10_000_000;

  private final long capacity;
  private long messages;
  private double bestPerNano;

  /** The floor is the least that the loop needs to make progress and keep the link busy. */
  public SendWindow(long floor, long capacity, long messageSizeBytes) {
    this.capacity = capacity;
    messages = Math.min(capacity, Math.max(floor, INITIAL_BYTES / messageSizeBytes));
  }

  public long messages() {
    return messages;
  }

  /** How long a full window lasts at the best rate that was seen. */
  public long drainNanos() {
    return bestPerNano == 0 ? 0 : (long) (messages / bestPerNano);
  }

  public void observe(long completed, long elapsedNanos) {
    long sampleNanos = Math.max(elapsedNanos, MIN_SAMPLE_NANOS);
    bestPerNano = Math.max(bestPerNano, (double) completed / sampleNanos);
    long drained = (long) (completed * DRAIN_NANOS / sampleNanos);
    messages = Math.min(Math.max(drained, messages), capacity);
  }
}
