package io.rdmabench.runner.engine.loop;

import io.rdmabench.runner.engine.setup.ConnectedQp;
import io.rdmabench.runner.engine.setup.WorkRequestBuilder;
import io.rdmabench.runner.engine.setup.WorkerQueues;
import io.rdmabench.runner.ffm.verbs.CompletionQueue;
import io.rdmabench.runner.ffm.verbs.SendWr;
import java.util.List;
import java.util.stream.IntStream;

/** Times a batch of transfers across the queue pairs to its last completion, as MORI does. */
final class BatchLoop extends LatencyLoop {
  private final ConnectedQp[] qps;
  private final SendWr[] wrLists;
  private final CompletionQueue sendCq;
  private int unfinishedLists;

  BatchLoop(WorkerQueues queues, WorkRequestBuilder builder) {
    super(1, builder.task().workload().slots(), queues.sendCq().usesEvents());
    int transfers = builder.task().workload().slots();
    qps = queues.qps().toArray(ConnectedQp[]::new);
    wrLists = new SendWr[qps.length];
    sendCq = queues.sendCq();
    for (int i = 0; i < qps.length; i++) {
      ConnectedQp qp = qps[i];
      List<SendWr> list =
          IntStream.iterate(i, slot -> slot < transfers, slot -> slot + qps.length)
              .mapToObj(slot -> builder.sendWr(qp, slot))
              .toList();
      list.getLast().setSignaled();
      list.getLast().setWrId(i);
      wrLists[i] = SendWr.chain(list);
    }
  }

  @Override
  void start() {
    unfinishedLists = wrLists.length;
    for (int i = 0; i < wrLists.length; i++) {
      qps[i].qp.postSend(wrLists[i]);
    }
  }

  @Override
  boolean hasFinished() {
    int count = sendCq.pollOrSleep();
    for (int i = 0; i < count; i++) {
      qps[(int) sendCq.wrId(i)].sent++;
    }
    unfinishedLists -= count;
    return unfinishedLists == 0;
  }
}
