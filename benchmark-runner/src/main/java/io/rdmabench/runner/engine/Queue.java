package io.rdmabench.runner.engine;

import io.rdmabench.runner.ffm.QueuePair;

/**
 * A connected queue pair, and the messages that it has carried. One thread sends on it and one
 * receives.
 */
final class Queue {
  final QueuePair qp;

  /** Its position among all of this end's queue pairs, which is also its slot in the buffer. */
  final int slot;

  final int remoteQpNum;
  long sent;
  long received;

  Queue(QueuePair pair, int slot, int remoteNumber) {
    this.qp = pair;
    this.slot = slot;
    this.remoteQpNum = remoteNumber;
  }
}
