package io.rdmabench.runner.engine.loop;

import io.rdmabench.crds.spec.Completion;
import io.rdmabench.runner.engine.limit.SendWindow;
import io.rdmabench.runner.engine.limit.StallTimeout;
import io.rdmabench.runner.engine.setup.EndpointTask;
import io.rdmabench.runner.engine.setup.Padded;
import io.rdmabench.runner.engine.stats.CompletionTimeline;
import io.rdmabench.runner.ffm.Libc;
import java.lang.management.ManagementFactory;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Runs passes of one loop on one thread, detects stalls, and keeps the timing of the last pass.
 * This class must hold no string literal: the JVM allocates a class's strings when it first
 * optimises one of its methods, on the calling thread, which here would be during the timed pass.
 */
final class LoopRunner extends Padded {
  /** An iteration count that no pass reaches. */
  static final long UNLIMITED = 1L << 48;

  private static final com.sun.management.ThreadMXBean THREADS =
      (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();

  /** Caps the stall time of one step, so that a descheduled thread does not blame the device. */
  private static final long MAX_COUNTED_GAP_NANOS = 200_000_000;

  /** A shorter gap between two steps is usual, and is never counted as a pause. */
  private static final long MIN_PAUSE_NANOS = 10_000_000;

  private static final int MIN_CHECKED_BYTES_PER_NANO = 2;
  private static final int SLEEPS_PER_WINDOW = 16;

  /** A responder that has had nothing for so long gets messages slowly enough to sleep. */
  private static final long MIN_IDLE_NANOS = 5_000;

  /** The kernel's timer slack makes a shorter sleep this long anyway. */
  private static final long MIN_SLEEP_NANOS = 50_000;

  private static final long MAX_SLEEP_NANOS = 1_000_000;

  final Loop loop;
  final CompletionTimeline timeline = new CompletionTimeline();
  long longestGapNanos;
  long pausedNanos;
  double cpuShare;
  long allocatedBytes;

  /** The steps of all passes. */
  long steps;

  private final EndpointTask task;
  private final Runnable abortCheck;
  private final long stallTimeoutNanos;
  private final long maxSleepNanos;

  /** The longest that the check of one message takes, which is work and no pause. */
  private final long maxCheckNanos;

  /** An all-to-all has a thread for each flow, and may have more flows than its host has CPUs. */
  private final boolean sharesCpus;

  private boolean completedEarlier;
  private long postingLimitNanos;
  private long startNanos;
  private long nowNanos;
  private long lastProgressNanos;
  private long idleNanos;
  private long seen;

  LoopRunner(Loop loop, EndpointTask task, Runnable abortCheck) {
    this.loop = loop;
    this.task = task;
    this.abortCheck = abortCheck;
    sharesCpus = task.context().sharesClient() && task.context().ring() == null;
    maxSleepNanos =
        task.settings().completion() == Completion.Event ? Libc.Poller.longestWait().toNanos() : 0;
    maxCheckNanos =
        task.settings().verifyEveryMessage()
            ? task.workload().messageSizeBytes() / MIN_CHECKED_BYTES_PER_NANO
            : 0;
    stallTimeoutNanos = loop instanceof ResponderLoop ? Long.MAX_VALUE : StallTimeout.nanos(task);
  }

  /**
   * Runs one pass: from the first post, with nothing in flight, to the last completion. Posting
   * stops at the time limit or the iteration count, whichever comes first.
   */
  void runPass(long limitNanos, long iterations) {
    long allocatedBefore = THREADS.getCurrentThreadAllocatedBytes();
    long wallBefore = System.nanoTime();
    long cpuBefore = THREADS.getCurrentThreadCpuTime();
    completedEarlier |= loop.completed > 0;
    loop.completed = 0;
    loop.begin(iterations);
    postingLimitNanos = limitNanos;
    runLoop();
    cpuShare =
        (double) (THREADS.getCurrentThreadCpuTime() - cpuBefore) / (System.nanoTime() - wallBefore);
    allocatedBytes = THREADS.getCurrentThreadAllocatedBytes() - allocatedBefore;
  }

  /** Whether any message has completed, in this pass or an earlier one. */
  boolean hasCompletedAny() {
    return completedEarlier || loop.completed > 0;
  }

  long passNanos() {
    return timeline.endNanos() - timeline.startNanos();
  }

  private void runLoop() {
    SendWindow window = loop.window();
    longestGapNanos = 0;
    pausedNanos = 0;
    idleNanos = 0;
    seen = 0;
    startNanos = System.nanoTime();
    nowNanos = startNanos;
    lastProgressNanos = startNanos;
    timeline.restart(startNanos, 0);
    do {
      step(window);
    } while (!loop.isDone());
    timeline.add(loop instanceof ResponderLoop ? lastProgressNanos : nowNanos, seen);
    updateWindow(window);
  }

  /**
   * A method of its own, which the JIT compiles during the warm-up. The loop around it is entered
   * once a pass, and stays interpreted for seconds.
   */
  private void step(@Nullable SendWindow window) {
    loop.step();
    steps++;
    long gap = System.nanoTime() - nowNanos;
    nowNanos += gap;
    longestGapNanos = Math.max(longestGapNanos, gap);
    if (gap > MIN_PAUSE_NANOS + maxSleepNanos) {
      pausedNanos +=
          Math.max(
              0,
              gap - maxSleepNanos - queuedNanos(window) - (loop.completed - seen) * maxCheckNanos);
    }
    if (loop.completed == seen) {
      idleNanos = loop.awaitsOtherFlows() ? 0 : idleNanos + Math.min(gap, MAX_COUNTED_GAP_NANOS);
      if (sharesCpus) {
        sleepIfQueued(window);
      }
    } else {
      if (seen == 0 && loop instanceof ResponderLoop) {
        timeline.restart(nowNanos, 0);
      }
      seen = loop.completed;
      lastProgressNanos = nowNanos;
      idleNanos = 0;
      if (timeline.isPointDue(nowNanos)) {
        timeline.add(nowNanos, seen);
        updateWindow(window);
      }
    }
    if (nowNanos - startNanos >= postingLimitNanos) {
      postingLimitNanos = Long.MAX_VALUE;
      loop.stopPosting();
    }
    if (idleNanos > stallTimeoutNanos) {
      throw StallTimeout.failure(task);
    }
    abortCheck.run();
  }

  /** Leaves the CPU to the other flows for a small part of the time that its queued work takes. */
  @SuppressWarnings("ThreadPriorityCheck")
  private void sleepIfQueued(@Nullable SendWindow window) {
    long nanos =
        loop instanceof ResponderLoop && idleNanos >= MIN_IDLE_NANOS
            ? MIN_SLEEP_NANOS
            : queuedNanos(window) / SLEEPS_PER_WINDOW;
    if (nanos >= MIN_SLEEP_NANOS) {
      LockSupport.parkNanos(Math.min(nanos, MAX_SLEEP_NANOS));
    } else {
      Thread.yield();
    }
  }

  /** How long the card can go on without this thread. */
  private static long queuedNanos(@Nullable SendWindow window) {
    return window == null ? 0 : window.drainNanos();
  }

  private void updateWindow(@Nullable SendWindow window) {
    if (window != null) {
      window.observe(loop.completed, nowNanos - startNanos);
    }
  }
}
