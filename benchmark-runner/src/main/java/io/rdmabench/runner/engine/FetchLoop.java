package io.rdmabench.runner.engine;

import io.rdmabench.runner.ffm.CompletionQueue;
import io.rdmabench.runner.ffm.SendRequest;

/** Times one read or atomic at a time, from its post to its completion. Queue pairs take turns. */
final class FetchLoop extends TimedTurnLoop {
  private final Queue[] queues;
  private final SendRequest[] requests;
  private final CompletionQueue completions;
  private int turn;

  FetchLoop(Lane lane, Requests builder) {
    super(lane.queues().size(), 1, lane.sends().sleeps());
    queues = lane.queues().toArray(Queue[]::new);
    requests = builder.signalled(lane);
    completions = lane.sends();
  }

  @Override
  void start() {
    queues[turn].pair.post(requests[turn]);
  }

  @Override
  boolean hasFinished() {
    return completions.pollOrSleep() > 0;
  }

  @Override
  void tidy() {
    queues[(int) completions.idOf(0)].sent++;
    turn = (turn + 1) % queues.length;
  }
}
