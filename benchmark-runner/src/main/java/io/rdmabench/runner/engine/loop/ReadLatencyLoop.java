package io.rdmabench.runner.engine.loop;

import io.rdmabench.runner.engine.setup.ConnectedQp;
import io.rdmabench.runner.engine.setup.WorkRequestBuilder;
import io.rdmabench.runner.engine.setup.WorkerQueues;
import io.rdmabench.runner.ffm.verbs.CompletionQueue;
import io.rdmabench.runner.ffm.verbs.SendWr;

/**
 * Times one read or atomic at a time, from its post to its completion, like ib_read_lat and
 * ib_atomic_lat. Queue pairs are used round-robin.
 */
final class ReadLatencyLoop extends LatencyLoop {
  private final ConnectedQp[] qps;
  private final SendWr[] wrs;
  private final CompletionQueue sendCq;
  private int qpIndex;

  ReadLatencyLoop(WorkerQueues queues, WorkRequestBuilder builder) {
    super(queues.qps().size(), 1, queues.sendCq().usesEvents());
    qps = queues.qps().toArray(ConnectedQp[]::new);
    wrs = builder.signaledWrPerQp(queues);
    sendCq = queues.sendCq();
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
