package io.rdmabench.runner.engine.setup;

import io.rdmabench.runner.ffm.verbs.QueuePair;

/**
 * A connected queue pair, and the messages that it has carried. One thread sends on it and one
 * receives.
 */
public final class ConnectedQp {
  public final QueuePair qp;

  /** Its position among all of this end's queue pairs, which is also its slot in the buffer. */
  public final int slot;

  final int remoteQpNum;
  public long sent;
  public long received;

  public ConnectedQp(QueuePair pair, int slot, int remoteNumber) {
    this.qp = pair;
    this.slot = slot;
    this.remoteQpNum = remoteNumber;
  }
}
