package io.rdmabench.runner.engine.check;

import io.rdmabench.crds.spec.Operation;
import io.rdmabench.runner.engine.setup.ConnectedQp;
import io.rdmabench.runner.engine.setup.VerbsResources;
import io.rdmabench.runner.ffm.NativeScope;
import io.rdmabench.runner.ffm.verbs.HostBuffer;
import io.rdmabench.runner.ffm.verbs.MemoryRegion;
import io.rdmabench.runner.ffm.verbs.ReceiveQueue;
import io.rdmabench.runner.ffm.verbs.SendWr;

/**
 * Registered host memory in which a receiver counts the messages that it has checked, modulo 256,
 * for its sender to read with RDMA. One byte cannot be read half written.
 */
final class CheckCounts {
  /** Each queue pair has two cache lines: one that its receiver writes, and one for its sender. */
  private static final long BYTES_PER_QP = 128;

  private static final long FETCHED = 64;
  private static final long NOTICE_IN = 32;
  private static final long NOTICE_OUT = 96;

  private final NativeScope scope;
  private final HostBuffer buffer;
  private final MemoryRegion mr;

  CheckCounts(VerbsResources local, int queuePairs) {
    scope = local.scope();
    buffer = HostBuffer.allocate(scope, queuePairs * BYTES_PER_QP, /* hugePages= */ false);
    mr = local.pd().regMr(buffer, /* atomics= */ false, /* relaxedOrdering= */ false);
  }

  MessageChecks.CountsAddress address() {
    return new MessageChecks.CountsAddress(mr.address(), mr.rkey());
  }

  void publish(int queuePair, long checked) {
    buffer.setRelease(queuePair * BYTES_PER_QP, (byte) checked);
  }

  /** The peer's count, as the last read brought it. */
  byte fetched(int queuePair) {
    return buffer.getAcquire(queuePair * BYTES_PER_QP + FETCHED);
  }

  SendWr newFetch(int queuePair, MessageChecks.CountsAddress peer) {
    long offset = queuePair * BYTES_PER_QP;
    SendWr read = SendWr.of(scope, Operation.Read, mr, offset + FETCHED, 1, /* inline= */ false);
    read.setRemote(peer.address() + offset, peer.rkey());
    read.setSignaled();
    return read;
  }

  /** A send of one byte. Its completion at the receiver proves that the write before it landed. */
  SendWr newNotice(int queuePair) {
    return SendWr.of(
        scope, Operation.Send, mr, queuePair * BYTES_PER_QP + NOTICE_OUT, 1, /* inline= */ false);
  }

  ReceiveQueue.RecvWr newNoticeReceive(ConnectedQp qp, long id) {
    return qp.qp.receiveQueue().newRecvWr(id, mr, qp.slot * BYTES_PER_QP + NOTICE_IN, 1);
  }
}
