package io.rdmabench.runner.engine.loop;

import io.rdmabench.runner.engine.setup.ConnectedQp;
import io.rdmabench.runner.engine.setup.WorkRequestBuilder;
import io.rdmabench.runner.engine.setup.WorkerQueues;
import io.rdmabench.runner.ffm.verbs.CompletionQueue;
import io.rdmabench.runner.ffm.verbs.SendWr;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Posts a batch of transfers across the queue pairs, waits for all of them and times the whole, as
 * MORI does.
 */
final class BatchLoop extends LatencyLoop {
  private final ConnectedQp[] qps;
  private final SendWr[] wrLists;
  private final CompletionQueue sendCq;
  private int unfinishedLists;

  BatchLoop(WorkerQueues lane, WorkRequestBuilder builder) {
    super(1, builder.duty().workload().slots(), lane.sendCq().usesEvents());
    int transfers = builder.duty().workload().slots();
    qps = lane.qps().toArray(ConnectedQp[]::new);
    wrLists = new SendWr[qps.length];
    sendCq = lane.sendCq();
    for (int i = 0; i < qps.length; i++) {
      ConnectedQp queue = qps[i];
      List<SendWr> list =
          IntStream.iterate(i, slot -> slot < transfers, slot -> slot + qps.length)
              .mapToObj(slot -> builder.sendWr(queue, slot))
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
