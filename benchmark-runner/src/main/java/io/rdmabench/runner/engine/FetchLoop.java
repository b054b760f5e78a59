package io.rdmabench.runner.engine;

import io.rdmabench.runner.ffm.CompletionQueue;
import io.rdmabench.runner.ffm.SendRequest;

/** Times one read or atomic at a time, from its post to its completion. Queue pairs take turns. */
final class FetchLoop extends TimedTurnLoop {
  private final Queue[] qps;
  private final SendRequest[] wrs;
  private final CompletionQueue sendCq;
  private int qpIndex;

  FetchLoop(Lane lane, Requests builder) {
    super(lane.qps().size(), 1, lane.sendCq().usesEvents());
    qps = lane.qps().toArray(Queue[]::new);
    wrs = builder.signaledWrPerQp(lane);
    sendCq = lane.sendCq();
  }

  @Override
  void start() {
    qps[qpIndex].qp.postSend(wrs[qpIndex]);
  }

  @Override
  boolean hasFinished() {
    return sendCq.pollOrSleep() > 0;
  }

  @Override
  void afterSample() {
    qps[(int) sendCq.wrId(0)].sent++;
    qpIndex = (qpIndex + 1) % qps.length;
  }
}
