package io.rdmabench.runner.engine;

import io.rdmabench.runner.ffm.CompletionQueue;
import io.rdmabench.runner.ffm.QueuePair;
import java.util.List;

/**
 * One thread's share of the queue pairs, with completion queues of its own so that threads share
 * nothing.
 */
record Lane(QueuePair.Shape initAttr, List<Queue> qps) {
  CompletionQueue sendCq() {
    return initAttr.sendCq();
  }
}
