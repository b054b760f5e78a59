package io.rdmabench.runner.engine.loop;

import java.util.concurrent.TimeUnit;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/**
 * One thread's traffic, cut into short steps so that a {@link LoopRunner} can watch the clock
 * between them. The same object runs the warm-up and the timed lap, so the JIT compiles the very
 * code that is timed.
 */
public abstract class Loop {
  /** Messages finished in this lap. */
  long completed;

  /** Starts a lap that ends by itself after this many messages on each queue pair, or batches. */
  abstract void begin(long iterations);

  /** Does a few microseconds of work, or one brief sleep. */
  abstract void step();

  /** Starts nothing more, but finishes what is in flight. */
  abstract void stopPosting();

  abstract boolean isDone();

  /** The times that this lap has recorded, in nanoseconds. */
  public @Nullable Histogram latencies() {
    return null;
  }

  /** The bound on messages in flight, for loops that have more than one. */
  @Nullable SendWindow window() {
    return null;
  }

  /** Three significant digits, from a nanosecond to an hour. */
  public static Histogram newHistogram() {
    return new Histogram(TimeUnit.HOURS.toNanos(2), 3);
  }
}
