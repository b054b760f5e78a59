package io.rdmabench.runner.engine.check;

import io.rdmabench.model.workload.CheckedLayout;
import io.rdmabench.runner.engine.setup.ConnectedQp;
import io.rdmabench.runner.engine.setup.EndpointTask;
import io.rdmabench.runner.engine.setup.WorkerQueues;
import io.rdmabench.runner.ffm.verbs.CompletionQueue;
import java.util.Arrays;

/** One worker's posting of messages that are all checked. It allocates nothing. */
public abstract sealed class CheckedInitiator permits CheckedSender, CheckedReader {
  final ConnectedQp[] qps;
  final CompletionQueue sendCq;
  final int depth;

  /** By queue pair, the messages posted in all passes, which is also the number of the next. */
  final long[] posted;

  /** By queue pair, the messages that have not completed. */
  final int[] inFlight;

  /** Whether the last poll brought any completion, if only that of a read of the peer's count. */
  boolean isAnswered;

  private final long[] remaining;

  CheckedInitiator(WorkerQueues queues, EndpointTask task) {
    qps = queues.qps().toArray(ConnectedQp[]::new);
    sendCq = queues.sendCq();
    depth = new CheckedLayout(task.workload()).depth();
    posted = new long[qps.length];
    inFlight = new int[qps.length];
    remaining = new long[qps.length];
  }

  /** The most messages that can be in flight. */
  public final long capacity() {
    return (long) qps.length * depth;
  }

  /** Sets how many more messages each queue pair posts. */
  public final void limitTo(long messages) {
    Arrays.fill(remaining, messages);
  }

  /** Posts and polls, with about so many messages in flight. Returns how many completed. */
  public abstract int step(long window);

  public boolean isDone() {
    for (int i = 0; i < qps.length; i++) {
      if (remaining[i] > 0 || inFlight[i] > 0) {
        return false;
      }
    }
    return true;
  }

  /** If so, and no message completes, it waits for its receiver and not for its device. */
  public final boolean isAnswered() {
    return isAnswered;
  }

  final boolean hasMore(int index) {
    return remaining[index] > 0;
  }

  /** How many a queue pair may post, given how many of its messages have been checked. */
  final int room(int index, long checked, long window) {
    long share = Math.ceilDiv(window, qps.length) - inFlight[index];
    long freeSlots = depth - (posted[index] - checked);
    return (int) Math.max(0, Math.min(Math.min(freeSlots, share), remaining[index]));
  }

  final void countPosted(int index, int messages) {
    posted[index] += messages;
    inFlight[index] += messages;
    remaining[index] -= messages;
    qps[index].sent += messages;
  }
}
