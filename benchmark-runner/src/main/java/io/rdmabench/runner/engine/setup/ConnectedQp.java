package io.rdmabench.runner.engine.setup;

import io.rdmabench.runner.ffm.verbs.QueuePair;

/**
 * A connected queue pair with its message counts. Only the sending thread writes {@code sent}, and
 * only the receiving thread writes {@code received}.
 */
public final class ConnectedQp extends Padded {
  public final QueuePair qp;

  /** The index among all of this endpoint's queue pairs, which is also its slot in the buffer. */
  public final int slot;

  final int remoteQpNum;
  public long sent;
  public long received;

  ConnectedQp(QueuePair qp, int slot, int remoteQpNum) {
    this.qp = qp;
    this.slot = slot;
    this.remoteQpNum = remoteQpNum;
  }
}
