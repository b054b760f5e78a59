package io.rdmabench.runner.engine.setup;

import io.rdmabench.runner.ffm.verbs.CompletionQueue;
import io.rdmabench.runner.ffm.verbs.QueuePair;
import java.util.List;

/** One worker's queue pairs, with their own completion queues so that workers share nothing. */
public record WorkerQueues(QueuePair.QpInitAttr initAttr, List<ConnectedQp> qps) {
  public CompletionQueue sendCq() {
    return initAttr.sendCq();
  }
}
