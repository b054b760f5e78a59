package io.rdmabench.runner.engine.loop;

import io.rdmabench.model.measurement.EndpointStats;
import io.rdmabench.runner.engine.setup.EndpointTask;
import io.rdmabench.runner.engine.stats.CompletionTimeline;
import java.util.concurrent.TimeUnit;
import org.HdrHistogram.Histogram;

/** Warms up and times one thread's traffic that is not of verbs, just as a {@link Loop} is. */
public final class SteppedWorker {
  private final LoopRunner runner;
  private final EndpointTask task;

  /** The methods of a {@link Loop}. */
  public interface Traffic {
    void begin(long iterations);

    /** Returns how many messages the step completed. */
    int step();

    void stopPosting();

    boolean isDone();
  }

  /** The abort check throws to end a pass. */
  public SteppedWorker(Traffic traffic, EndpointTask task, Runnable abortCheck) {
    this.task = task;
    var loop =
        new Loop() {
          @Override
          void begin(long iterations) {
            traffic.begin(iterations);
          }

          @Override
          void step() {
            completed += traffic.step();
          }

          @Override
          void stopPosting() {
            traffic.stopPosting();
          }

          @Override
          boolean isDone() {
            return traffic.isDone();
          }
        };
    runner = new LoopRunner(loop, task, abortCheck);
  }

  public static Histogram newHistogram() {
    return Loop.newHistogram();
  }

  public EndpointStats.WarmUp warmUp() {
    return WarmUpPhase.run(runner, task, iterations());
  }

  /** Runs for the task's duration or iterations. */
  public void runTimedPass() {
    Long millis = task.settings().durationMillis();
    runner.runPass(
        millis == null ? Long.MAX_VALUE : TimeUnit.MILLISECONDS.toNanos(millis), iterations());
  }

  /** Runs traffic that follows the peer's, until it is done. */
  public void respond() {
    runner.runPass(Long.MAX_VALUE, LoopRunner.UNLIMITED);
  }

  public CompletionTimeline timeline() {
    return runner.timeline;
  }

  public double cpuShare() {
    return runner.cpuShare;
  }

  public long pausedNanos() {
    return runner.pausedNanos;
  }

  public long allocatedBytes() {
    return runner.allocatedBytes;
  }

  private long iterations() {
    Integer iterations = task.settings().iterations();
    return iterations == null ? LoopRunner.UNLIMITED : iterations;
  }
}
