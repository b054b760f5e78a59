package io.rdmabench.runner.engine.stats;

import java.util.Arrays;

/**
 * The count of completed messages at points in time over a pass. When full it drops every other
 * point, so a pass of any length fits without allocating.
 */
public final class CompletionTimeline {
  private static final int CAPACITY = 2048;
  private static final long INITIAL_SPACING_NANOS = 1_000_000;

  private final long[] nanos = new long[CAPACITY];
  private final long[] counts = new long[CAPACITY];
  private int size;
  private long spacingNanos;

  public void restart(long nowNanos, long completed) {
    size = 0;
    spacingNanos = INITIAL_SPACING_NANOS;
    add(nowNanos, completed);
  }

  public boolean isPointDue(long nowNanos) {
    return nowNanos - nanos[size - 1] >= spacingNanos;
  }

  public void add(long nowNanos, long completed) {
    if (size == CAPACITY) {
      size /= 2;
      spacingNanos *= 2;
      for (int i = 1; i < size; i++) {
        nanos[i] = nanos[2 * i];
        counts[i] = counts[2 * i];
      }
    }
    nanos[size] = nowNanos;
    counts[size++] = completed;
  }

  public long startNanos() {
    return nanos[0];
  }

  long messages() {
    return counts[size - 1];
  }

  public long endNanos() {
    return nanos[size - 1];
  }

  /** Returns the count at a moment, interpolated linearly between the two nearest points. */
  double completedAt(long momentNanos) {
    int found = Arrays.binarySearch(nanos, 0, size, momentNanos);
    int after = found >= 0 ? found : -found - 1;
    if (found >= 0 || after == 0 || after == size) {
      return (double) counts[Math.min(after, size - 1)];
    }
    double share = (double) (momentNanos - nanos[after - 1]) / (nanos[after] - nanos[after - 1]);
    return counts[after - 1] + share * (counts[after] - counts[after - 1]);
  }
}
