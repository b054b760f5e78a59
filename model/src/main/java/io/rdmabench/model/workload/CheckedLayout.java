package io.rdmabench.model.workload;

import io.rdmabench.crds.units.Sizes;

/**
 * The buffer of a workload that checks every message. The source is one pattern that never changes,
 * and each message starts at another line of it. The sink has a ring of slots for each queue pair.
 */
public record CheckedLayout(Workload workload) {
  public static final int LINE_BYTES = 64;

  /**
   * The pattern repeats after so many lines. The number is prime, so that data which lands some
   * packets or pages away does not match, and each line can have a byte value of its own.
   */
  public static final int LINES = 251;

  public static final int PERIOD_BYTES = LINES * LINE_BYTES;

  /** A write is followed by a send that announces it, and a read of the receiver's count. */
  public static final int REQUESTS_PER_MESSAGE = 3;

  /** One message is on its way, one is being checked, and one slot is known to be free. */
  private static final int MIN_DEPTH = 3;

  /** Leaves room for a read of the count beside a full ring. */
  public static final int MIN_TX_DEPTH = MIN_DEPTH * REQUESTS_PER_MESSAGE + 1;

  /** The receiver's count is one byte, in which an old value must not look like a new one. */
  private static final int MAX_DEPTH = 64;

  private static final int WANTED_SLOTS = 4096;
  private static final long WANTED_SINK_BYTES = 8 * Sizes.MIB;

  /**
   * The slots of one queue pair, and so the most messages that it has sent and not seen checked.
   */
  public int depth() {
    long slots = Math.min(WANTED_SLOTS, WANTED_SINK_BYTES / workload.slotBytes());
    int fitting = (workload.settings().txDepth() - 1) / REQUESTS_PER_MESSAGE;
    return Math.clamp(Math.min(slots / workload.queuePairs(), fitting), MIN_DEPTH, MAX_DEPTH);
  }

  public long sourceBytes() {
    return workload.slotBytes() + PERIOD_BYTES;
  }

  /** Where a queue pair's ring begins. In a one-way test an end has only a source or a sink. */
  public long ringOffset(int queuePair) {
    return (workload.settings().flowsBothWays() ? sourceBytes() : 0)
        + workload.slotBytes() * depth() * queuePair;
  }

  public long bytes() {
    return Math.max(sourceBytes(), ringOffset(workload.queuePairs()));
  }
}
