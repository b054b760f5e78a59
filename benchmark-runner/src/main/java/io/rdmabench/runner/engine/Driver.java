package io.rdmabench.runner.engine;

import static java.util.Objects.requireNonNullElse;

import io.rdmabench.crds.report.Problem.Cause;
import io.rdmabench.crds.spec.Transport;
import io.rdmabench.crds.units.Times;
import io.rdmabench.runner.MeasurementException;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/**
 * Runs laps of one loop on one thread, and keeps the clock, the deadline and the record of the last
 * lap.
 */
final class Driver {
  /** A count of iterations that no lap reaches. */
  static final long ENDLESS = 1L << 48;

  private static final com.sun.management.ThreadMXBean THREADS =
      (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();

  /** When this thread itself stood still, the device is not to blame for more than this of it. */
  private static final long LONGEST_COUNTED_GAP_NANOS = 200_000_000;

  final Loop loop;
  final Timeline timeline = new Timeline();
  long longestGapNanos;
  double cpuShare;
  long allocatedBytes;

  private final Duty duty;
  private final Runnable abortCheck;
  private final long patienceNanos;

  Driver(Loop loop, Duty duty, Runnable abortCheck) {
    this.loop = loop;
    this.duty = duty;
    this.abortCheck = abortCheck;
    // RC's own retries must run out first, since they name the fault better.
    double retriesSeconds = Wiring.ackTimeoutMicros() / 1e6 * 8 * 4;
    double scheduleSeconds =
        duty.workload().queuePairs()
            / requireNonNullElse(duty.settings().rateLimitPerSecond(), Double.POSITIVE_INFINITY);
    patienceNanos =
        loop instanceof AnsweringLoop
            ? Long.MAX_VALUE
            : (long) ((3 + retriesSeconds + scheduleSeconds) * 1e9)
                + duty.workload().transferAllowance().toNanos();
  }

  /**
   * A lap runs from the first post, with nothing in flight, to the last completion. It ends after
   * the time or the iterations.
   */
  void lap(long limitNanos, long iterations) {
    long allocatedBefore = THREADS.getCurrentThreadAllocatedBytes();
    long wallBefore = System.nanoTime();
    long cpuBefore = THREADS.getCurrentThreadCpuTime();
    loop.completed = 0;
    loop.begin(iterations);
    drive(limitNanos);
    cpuShare =
        (double) (THREADS.getCurrentThreadCpuTime() - cpuBefore) / (System.nanoTime() - wallBefore);
    allocatedBytes = THREADS.getCurrentThreadAllocatedBytes() - allocatedBefore;
  }

  long lapNanos() {
    return timeline.endNanos() - timeline.startNanos();
  }

  private void drive(long limitNanos) {
    Window window = loop.window();
    boolean answers = loop instanceof AnsweringLoop;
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
        idleNanos += Math.min(gap, LONGEST_COUNTED_GAP_NANOS);
      } else {
        if (answers && seen == 0) {
          timeline.restart(now, 0);
        }
        seen = loop.completed;
        lastProgress = now;
        idleNanos = 0;
        if (timeline.wantsPoint(now)) {
          timeline.add(now, seen);
          widen(window, now - start);
        }
      }
      if (now - start >= limit) {
        limit = Long.MAX_VALUE;
        loop.windDown();
      }
      if (idleNanos > patienceNanos) {
        throw stalled();
      }
      abortCheck.run();
    } while (!loop.isDone());
    timeline.add(answers ? lastProgress : now, seen);
    widen(window, now - start);
    longestGapNanos = longestGap;
  }

  private void widen(@Nullable Window window, long elapsedNanos) {
    if (window != null) {
      window.observe(loop.completed, elapsedNanos);
    }
  }

  private MeasurementException stalled() {
    String silence = Times.format(Duration.ofNanos(patienceNanos).truncatedTo(ChronoUnit.SECONDS));
    if (duty.settings().transport() != Transport.RC && duty.settings().pingPongs()) {
      return new MeasurementException(
          Cause.Unreachable,
          "A message or its answer was lost: nothing came back for %s, and %s does not send again."
              .formatted(silence, duty.settings().transport()),
          "Look for drops on the path, or for a filter on UDP port 4791 (RoCE). RC measures a lossy"
              + " link all the same.");
    }
    return new MeasurementException(
        Cause.Stalled,
        "The device neither completed nor failed its work for %s.".formatted(silence),
        "Read the kernel log for driver or firmware errors, and look for a storm of pause frames on"
            + " the port.");
  }
}
