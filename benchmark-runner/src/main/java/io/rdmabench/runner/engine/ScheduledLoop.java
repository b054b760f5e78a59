package io.rdmabench.runner.engine;

import static java.util.Objects.requireNonNull;

import io.rdmabench.crds.run.Workload;
import io.rdmabench.runner.ffm.CompletionQueue;
import io.rdmabench.runner.ffm.SendRequest;
import org.HdrHistogram.Histogram;

/**
 * Offers a fixed rate. Each message is timed from the moment when it was due, not from when it
 * could be posted, so a stall counts against every message that it delayed: there is no coordinated
 * omission.
 */
final class ScheduledLoop extends Loop {
  private final Queue[] queues;
  private final SendRequest[] requests;
  private final int[] queued;
  private final CompletionQueue completions;
  private final Histogram times = newHistogram();
  private final Window window;
  private final double intervalNanos;
  private final int txDepth;
  private long startNanos;
  private long nowNanos;
  private long posted;
  private long total;

  ScheduledLoop(Lane lane, Requests builder) {
    Workload workload = builder.duty().workload();
    queues = lane.queues().toArray(Queue[]::new);
    requests = builder.signalled(lane);
    queued = new int[queues.length];
    completions = lane.sends();
    txDepth = workload.settings().txDepth();
    intervalNanos =
        1e9
            / requireNonNull(workload.settings().rateLimitPerSecond())
            * workload.queuePairs()
            / queues.length;
    window = new Window(2, (long) queues.length * txDepth, workload.messageSizeBytes());
  }

  @Override
  void begin(long iterations) {
    times.reset();
    posted = 0;
    total = iterations * queues.length;
    startNanos = System.nanoTime();
  }

  @Override
  void step() {
    nowNanos = System.nanoTime();
    while (posted < total
        && nowNanos - dueNanos(posted) >= 0
        && posted - completed < window.messages()) {
      int turn = (int) (posted % queues.length);
      if (queued[turn] == txDepth) {
        break;
      }
      queued[turn]++;
      requests[turn].setId(posted++);
      queues[turn].pair.post(requests[turn]);
    }
    int count = completions.poll();
    long completedNanos = count == 0 ? 0 : System.nanoTime();
    for (int i = 0; i < count; i++) {
      long message = completions.idOf(i);
      int turn = (int) (message % queues.length);
      queued[turn]--;
      queues[turn].sent++;
      times.recordValue(completedNanos - dueNanos(message));
    }
    completed += count;
  }

  @Override
  void windDown() {
    total = posted;
  }

  /** The last message has its interval too, or a short run would read above the rate. */
  @Override
  boolean isDone() {
    return completed == total && nowNanos - dueNanos(total) >= 0;
  }

  @Override
  Histogram times() {
    return times;
  }

  @Override
  Window window() {
    return window;
  }

  private long dueNanos(long message) {
    return startNanos + (long) (message * intervalNanos);
  }
}
