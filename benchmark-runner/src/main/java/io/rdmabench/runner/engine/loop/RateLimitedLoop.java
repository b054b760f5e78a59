package io.rdmabench.runner.engine.loop;

import static java.util.Objects.requireNonNull;

import io.rdmabench.model.workload.Workload;
import io.rdmabench.runner.engine.setup.ConnectedQp;
import io.rdmabench.runner.engine.setup.WorkRequestBuilder;
import io.rdmabench.runner.engine.setup.WorkerQueues;
import io.rdmabench.runner.ffm.verbs.CompletionQueue;
import io.rdmabench.runner.ffm.verbs.SendWr;
import org.HdrHistogram.Histogram;

/**
 * Offers a fixed rate. Each message is timed from the moment when it was due, not from when it
 * could be posted, so a stall counts against every message that it delayed: there is no coordinated
 * omission.
 */
final class RateLimitedLoop extends Loop {
  private final ConnectedQp[] qps;
  private final SendWr[] wrs;
  private final int[] outstanding;
  private final CompletionQueue sendCq;
  private final Histogram times = newHistogram();
  private final SendWindow window;
  private final double intervalNanos;
  private final int txDepth;
  private long startNanos;
  private long nowNanos;
  private long posted;
  private long total;

  RateLimitedLoop(WorkerQueues lane, WorkRequestBuilder builder) {
    Workload workload = builder.duty().workload();
    qps = lane.qps().toArray(ConnectedQp[]::new);
    wrs = builder.signaledWrPerQp(lane);
    outstanding = new int[qps.length];
    sendCq = lane.sendCq();
    txDepth = workload.settings().txDepth();
    intervalNanos =
        1e9
            / requireNonNull(workload.settings().rateLimitPerSecond())
            * workload.queuePairs()
            / qps.length;
    window = new SendWindow(2, (long) qps.length * txDepth, workload.messageSizeBytes());
  }

  @Override
  void begin(long iterations) {
    times.reset();
    posted = 0;
    total = iterations * qps.length;
    startNanos = System.nanoTime();
  }

  @Override
  void step() {
    nowNanos = System.nanoTime();
    while (posted < total
        && nowNanos - dueNanos(posted) >= 0
        && posted - completed < window.messages()) {
      int turn = (int) (posted % qps.length);
      if (outstanding[turn] == txDepth) {
        break;
      }
      outstanding[turn]++;
      wrs[turn].setWrId(posted++);
      qps[turn].qp.postSend(wrs[turn]);
    }
    int count = sendCq.poll();
    long completedNanos = count == 0 ? 0 : System.nanoTime();
    for (int i = 0; i < count; i++) {
      long message = sendCq.wrId(i);
      int turn = (int) (message % qps.length);
      outstanding[turn]--;
      qps[turn].sent++;
      times.recordValue(completedNanos - dueNanos(message));
    }
    completed += count;
  }

  @Override
  void stopPosting() {
    total = posted;
  }

  /** The last message has its interval too, or a short run would read above the rate. */
  @Override
  boolean isDone() {
    return completed == total && nowNanos - dueNanos(total) >= 0;
  }

  @Override
  public Histogram latencies() {
    return times;
  }

  @Override
  SendWindow window() {
    return window;
  }

  private long dueNanos(long message) {
    return startNanos + (long) (message * intervalNanos);
  }
}
