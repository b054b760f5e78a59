package io.rdmabench.runner.engine.loop;

import io.rdmabench.runner.engine.limit.SendWindow;
import io.rdmabench.runner.engine.setup.Padded;
import java.util.concurrent.TimeUnit;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/**
 * One thread's traffic, cut into short steps so that a {@link LoopRunner} can read the clock
 * between them. The same object runs the warm-up passes and the timed pass, so the JIT compiles the
 * very code that is timed.
 */
abstract class Loop extends Padded {
  /** The messages completed in this pass. */
  long completed;

  /** Starts a pass of this many messages on each queue pair, or of this many batches. */
  abstract void begin(long iterations);

  /** Does a few microseconds of work, or one brief sleep. */
  abstract void step();

  /** Stops posting new work. What is in flight still completes. */
  abstract void stopPosting();

  abstract boolean isDone();

  /** Whether it is idle until another flow delivers, which is no stall of its device. */
  boolean awaitsOtherFlows() {
    return false;
  }

  /** The latencies of this pass in nanoseconds, if the loop records any. */
  @Nullable Histogram latencies() {
    return null;
  }

  /** The limit on messages in flight, if the loop can have more than one. */
  @Nullable SendWindow window() {
    return null;
  }

  /** Returns a histogram with three significant digits, from a nanosecond to two hours. */
  static Histogram newHistogram() {
    return new Histogram(TimeUnit.HOURS.toNanos(2), 3);
  }
}
