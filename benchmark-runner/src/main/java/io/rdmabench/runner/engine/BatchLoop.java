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
  private final Queue[] queues;
  private final SendRequest[] lists;
  private final CompletionQueue completions;
  private int unfinishedLists;

  BatchLoop(Lane lane, Requests builder) {
    super(1, builder.duty().workload().slots(), lane.sends().sleeps());
    int transfers = builder.duty().workload().slots();
    queues = lane.queues().toArray(Queue[]::new);
    lists = new SendRequest[queues.length];
    completions = lane.sends();
    for (int i = 0; i < queues.length; i++) {
      Queue queue = queues[i];
      List<SendRequest> list =
          IntStream.iterate(i, slot -> slot < transfers, slot -> slot + queues.length)
              .mapToObj(slot -> builder.send(queue, slot))
              .toList();
      list.getLast().signal();
      list.getLast().setId(i);
      lists[i] = SendRequest.chain(list);
    }
  }

  @Override
  void start() {
    unfinishedLists = lists.length;
    for (int i = 0; i < lists.length; i++) {
      queues[i].pair.post(lists[i]);
    }
  }

  @Override
  boolean hasFinished() {
    int count = completions.pollOrSleep();
    for (int i = 0; i < count; i++) {
      queues[(int) completions.idOf(i)].sent++;
    }
    unfinishedLists -= count;
    return unfinishedLists == 0;
  }
}
