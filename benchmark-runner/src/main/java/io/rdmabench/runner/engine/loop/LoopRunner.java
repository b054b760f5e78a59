package io.rdmabench.runner.engine.loop;

import io.rdmabench.runner.engine.setup.EndpointTask;
import io.rdmabench.runner.engine.stats.CompletionTimeline;
import java.lang.management.ManagementFactory;
import org.jspecify.annotations.Nullable;

/**
 * Runs laps of one loop on one thread, and keeps the clock, the deadline and the record of the last
 * lap. It holds no text: the JVM makes the strings of a class when it first optimises one of its
 * methods, on the calling thread, which here would be during the timed lap.
 */
public final class LoopRunner {
  /** A count of iterations that no lap reaches. */
  static final long UNLIMITED = 1L << 48;

  private static final com.sun.management.ThreadMXBean THREADS =
      (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();

  /** When this thread itself stood still, the device is not to blame for more than this of it. */
  private static final long MAX_COUNTED_GAP_NANOS = 200_000_000;

  public final Loop loop;
  public final CompletionTimeline timeline = new CompletionTimeline();
  public long longestGapNanos;
  public double cpuShare;
  public long allocatedBytes;

  private final EndpointTask duty;
  private final Runnable abortCheck;
  private final long stallTimeoutNanos;
  private boolean completedEarlier;

  LoopRunner(Loop loop, EndpointTask duty, Runnable abortCheck) {
    this.loop = loop;
    this.duty = duty;
    this.abortCheck = abortCheck;
    stallTimeoutNanos = loop instanceof ResponderLoop ? Long.MAX_VALUE : StallTimeout.nanos(duty);
  }

  /**
   * A lap runs from the first post, with nothing in flight, to the last completion. It ends after
   * the time or the iterations.
   */
  void runPass(long limitNanos, long iterations) {
    long allocatedBefore = THREADS.getCurrentThreadAllocatedBytes();
    long wallBefore = System.nanoTime();
    long cpuBefore = THREADS.getCurrentThreadCpuTime();
    completedEarlier |= loop.completed > 0;
    loop.completed = 0;
    loop.begin(iterations);
    runLoop(limitNanos);
    cpuShare =
        (double) (THREADS.getCurrentThreadCpuTime() - cpuBefore) / (System.nanoTime() - wallBefore);
    allocatedBytes = THREADS.getCurrentThreadAllocatedBytes() - allocatedBefore;
  }

  /** Whether any message has completed, in this lap or an earlier one. */
  public boolean hasCompletedAny() {
    return completedEarlier || loop.completed > 0;
  }

  long passNanos() {
    return timeline.endNanos() - timeline.startNanos();
  }

  private void runLoop(long limitNanos) {
    SendWindow window = loop.window();
    boolean answers = loop instanceof ResponderLoop;
    long start = System.nanoTime();
    long now = start;
    long lastProgress = start;
    long idleNanos = 0;
    long longestGap = 0;
    long seen = 0;
    long limit = limitNanos;
    timeline.restart(start, 0);
    do {
      loop.step();
      long gap = System.nanoTime() - now;
      now += gap;
      longestGap = Math.max(longestGap, gap);
      if (loop.completed == seen) {
        idleNanos += Math.min(gap, MAX_COUNTED_GAP_NANOS);
      } else {
        if (answers && seen == 0) {
          timeline.restart(now, 0);
        }
        seen = loop.completed;
        lastProgress = now;
        idleNanos = 0;
        if (timeline.isPointDue(now)) {
          timeline.add(now, seen);
          updateWindow(window, now - start);
        }
      }
      if (now - start >= limit) {
        limit = Long.MAX_VALUE;
        loop.stopPosting();
      }
      if (idleNanos > stallTimeoutNanos) {
        throw StallTimeout.failure(duty);
      }
      abortCheck.run();
    } while (!loop.isDone());
    timeline.add(answers ? lastProgress : now, seen);
    updateWindow(window, now - start);
    longestGapNanos = longestGap;
  }

  private void updateWindow(@Nullable SendWindow window, long elapsedNanos) {
    if (window != null) {
      window.observe(loop.completed, elapsedNanos);
    }
  }
}
