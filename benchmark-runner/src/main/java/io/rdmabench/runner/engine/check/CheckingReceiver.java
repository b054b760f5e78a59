package io.rdmabench.runner.engine.check;

import io.rdmabench.crds.spec.Operation;
import io.rdmabench.model.workload.CheckedLayout;
import io.rdmabench.runner.engine.setup.ConnectedQp;
import io.rdmabench.runner.engine.setup.EndpointTask;
import io.rdmabench.runner.engine.setup.WorkRequestBuilder;
import io.rdmabench.runner.engine.setup.WorkerQueues;
import io.rdmabench.runner.ffm.verbs.CompletionQueue;
import io.rdmabench.runner.ffm.verbs.MemoryRegion;
import io.rdmabench.runner.ffm.verbs.ReceiveQueue;

/** Checks what a {@link CheckedSender} writes or sends, and counts it for that sender to read. */
public final class CheckingReceiver {
  private final EndpointTask task;
  private final ConnectedQp[] qps;
  private final CompletionQueue recvCq;
  private final SinkRings rings;
  private final CheckCounts counts;
  private final ReceiveQueue.RecvWr[][] bySlot;
  private final int[] arrived;
  private final int depth;
  private final long dueBytes;

  CheckingReceiver(
      WorkerQueues queues, WorkRequestBuilder builder, SinkRings rings, CheckCounts counts) {
    task = builder.task();
    this.rings = rings;
    this.counts = counts;
    qps = queues.qps().toArray(ConnectedQp[]::new);
    recvCq = queues.initAttr().recvCq();
    depth = new CheckedLayout(task.workload()).depth();
    arrived = new int[qps.length];
    boolean getsNotices = task.settings().operation() == Operation.Write;
    dueBytes = getsNotices ? 1 : task.workload().messageSizeBytes();
    MemoryRegion mr = builder.connection().local().mr();
    bySlot = new ReceiveQueue.RecvWr[qps.length][depth];
    for (int i = 0; i < qps.length; i++) {
      for (int slot = 0; slot < depth; slot++) {
        bySlot[i][slot] =
            getsNotices
                ? counts.newNoticeReceive(qps[i], i)
                : qps[i].qp.receiveQueue().newRecvWr(i, mr, rings.offsetOf(i, slot), dueBytes);
        bySlot[i][slot].postRecv();
      }
    }
  }

  /** Checks what has arrived, and returns how many messages that was. */
  public int step() {
    int count = recvCq.pollOrSleep();
    for (int i = 0; i < count; i++) {
      arrived[(int) recvCq.wrId(i)]++;
      if (recvCq.byteLen(i) != dueBytes) {
        throw DamagedMessage.wrongLength(task, recvCq.byteLen(i), dueBytes);
      }
    }
    for (int i = 0; i < count; i++) {
      int index = (int) recvCq.wrId(i);
      if (arrived[index] > 0) {
        checkAndFree(index, arrived[index]);
        arrived[index] = 0;
      }
    }
    return count;
  }

  /** Throws unless a pass brought as many messages as the peer sent in it. */
  public void requireAll(long received, long sent) {
    if (received != sent) {
      throw DamagedMessage.missing(task, received, sent);
    }
  }

  private void checkAndFree(int index, int messages) {
    long first = rings.checked(index);
    rings.check(index, messages);
    for (long message = first; message < first + messages; message++) {
      bySlot[index][(int) (message % depth)].postRecv();
    }
    qps[index].received += messages;
    counts.publish(qps[index].slot, first + messages);
  }
}
