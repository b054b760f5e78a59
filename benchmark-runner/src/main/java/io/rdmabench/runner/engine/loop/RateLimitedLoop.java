package io.rdmabench.runner.engine.loop;

import static java.util.Objects.requireNonNull;

import io.rdmabench.model.workload.Workload;
import io.rdmabench.runner.engine.limit.SendWindow;
import io.rdmabench.runner.engine.setup.ConnectedQp;
import io.rdmabench.runner.engine.setup.WorkRequestBuilder;
import io.rdmabench.runner.engine.setup.WorkerQueues;
import io.rdmabench.runner.ffm.verbs.CompletionQueue;
import io.rdmabench.runner.ffm.verbs.SendWr;
import org.HdrHistogram.Histogram;

/**
 * Posts at a fixed rate. Each message is timed from when it was due, not from when it could be
 * posted, so a stall counts against every message that it delayed: there is no coordinated
 * omission.
 */
final class RateLimitedLoop extends Loop {
  private final ConnectedQp[] qps;
  private final SendWr[] wrs;
  private final int[] outstanding;
  private final CompletionQueue sendCq;
  private final Histogram latencies = newHistogram();
  private final SendWindow window;
  private final double intervalNanos;
  private final int txDepth;
  private long startNanos;
  private long nowNanos;
  private long posted;
  private long total;

  RateLimitedLoop(WorkerQueues queues, WorkRequestBuilder builder) {
    Workload workload = builder.task().workload();
    qps = queues.qps().toArray(ConnectedQp[]::new);
    wrs = builder.signaledWrPerQp(queues);
    outstanding = new int[qps.length];
    sendCq = queues.sendCq();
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
    latencies.reset();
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
      int qpIndex = (int) (posted % qps.length);
      if (outstanding[qpIndex] == txDepth) {
        break;
      }
      outstanding[qpIndex]++;
      wrs[qpIndex].setWrId(posted++);
      qps[qpIndex].qp.postSend(wrs[qpIndex]);
    }
    int count = sendCq.poll();
    long completedNanos = count == 0 ? 0 : System.nanoTime();
    for (int i = 0; i < count; i++) {
      long message = sendCq.wrId(i);
      int qpIndex = (int) (message % qps.length);
      outstanding[qpIndex]--;
      qps[qpIndex].sent++;
      latencies.recordValue(completedNanos - dueNanos(message));
    }
    completed += count;
  }

  @Override
  void stopPosting() {
    total = posted;
  }

  /** Also waits out the last message's interval, or a short pass would read above the rate. */
  @Override
  boolean isDone() {
    return completed == total && nowNanos - dueNanos(total) >= 0;
  }

  @Override
  Histogram latencies() {
    return latencies;
  }

  @Override
  SendWindow window() {
    return window;
  }

  private long dueNanos(long message) {
    return startNanos + (long) (message * intervalNanos);
  }
}
