package io.rdmabench.runner.engine;

import io.rdmabench.runner.ffm.CompletionQueue;
import io.rdmabench.runner.ffm.SendRequest;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Posts a batch of transfers across the queue pairs, waits for all of them and times the whole, as
 * MORI does.
 */
final class BatchLoop extends TimedTurnLoop {
  private final Queue[] qps;
  private final SendRequest[] wrLists;
  private final CompletionQueue sendCq;
  private int unfinishedLists;

  BatchLoop(Lane lane, Requests builder) {
    super(1, builder.duty().workload().slots(), lane.sendCq().usesEvents());
    int transfers = builder.duty().workload().slots();
    qps = lane.qps().toArray(Queue[]::new);
    wrLists = new SendRequest[qps.length];
    sendCq = lane.sendCq();
    for (int i = 0; i < qps.length; i++) {
      Queue queue = qps[i];
      List<SendRequest> list =
          IntStream.iterate(i, slot -> slot < transfers, slot -> slot + qps.length)
              .mapToObj(slot -> builder.sendWr(queue, slot))
              .toList();
      list.getLast().setSignaled();
      list.getLast().setWrId(i);
      wrLists[i] = SendRequest.chain(list);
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
