package io.rdmabench.runner.ffm;

import io.rdmabench.crds.spec.Operation;
import io.rdmabench.runner.ffm.VerbsStructs.SendWr;
import io.rdmabench.runner.ffm.VerbsStructs.Sge;
import java.util.List;

/**
 * A work request in native memory. It is built before the timing and posted any number of times.
 */
public record SendRequest(long address) {
  /** What CompareSwap puts in place of a zero. It reads the same in either byte order. */
  public static final long SWAP_VALUE = 0x5a5a5a5a5a5a5a5aL;

  public static SendRequest of(
      Scope scope, Operation operation, Region local, long offset, long bytes, boolean inline) {
    long request = scope.allocate(SendWr.BYTES);
    SendWr.SG_LIST.set(request, newSge(scope, local, offset, bytes));
    SendWr.NUM_SGE.set(request, 1);
    SendWr.SEND_FLAGS.set(request, inline ? Verbs.IBV_SEND_INLINE : 0);
    SendWr.OPCODE.set(
        request,
        switch (operation) {
          case Write -> Verbs.IBV_WR_RDMA_WRITE;
          case WriteWithImmediate -> Verbs.IBV_WR_RDMA_WRITE_WITH_IMM;
          case Send -> Verbs.IBV_WR_SEND;
          case Read -> Verbs.IBV_WR_RDMA_READ;
          case FetchAdd -> Verbs.IBV_WR_ATOMIC_FETCH_AND_ADD;
          case CompareSwap -> Verbs.IBV_WR_ATOMIC_CMP_AND_SWP;
        });
    return new SendRequest(request);
  }

  /** Aims a one-sided operation at the peer's memory. FetchAdd adds one. */
  public void setRemote(long remoteAddress, int remoteKey) {
    long opcode = SendWr.OPCODE.get(address);
    if (opcode == Verbs.IBV_WR_ATOMIC_FETCH_AND_ADD || opcode == Verbs.IBV_WR_ATOMIC_CMP_AND_SWP) {
      SendWr.ATOMIC_REMOTE_ADDR.set(address, remoteAddress);
      SendWr.ATOMIC_RKEY.set(address, remoteKey);
      SendWr.ATOMIC_COMPARE_ADD.set(address, opcode == Verbs.IBV_WR_ATOMIC_FETCH_AND_ADD ? 1 : 0);
      SendWr.ATOMIC_SWAP.set(address, SWAP_VALUE);
    } else {
      SendWr.RDMA_REMOTE_ADDR.set(address, remoteAddress);
      SendWr.RDMA_RKEY.set(address, remoteKey);
    }
  }

  /** Addresses a datagram. */
  public void setUdDestination(long addressHandle, int remoteQueuePair) {
    SendWr.UD_AH.set(address, addressHandle);
    SendWr.UD_REMOTE_QPN.set(address, remoteQueuePair);
    SendWr.UD_REMOTE_QKEY.set(address, QueuePair.QKEY);
  }

  /** Asks for a completion. */
  public void setSignaled() {
    SendWr.SEND_FLAGS.set(address, SendWr.SEND_FLAGS.get(address) | Verbs.IBV_SEND_SIGNALED);
  }

  public void setWrId(long id) {
    Memory.setLong(SendWr.WR_ID.addressIn(address), id);
  }

  /** Links requests into a list that one call posts, and returns its head. */
  public static SendRequest chain(List<SendRequest> requests) {
    for (int i = 1; i < requests.size(); i++) {
      SendWr.NEXT.set(requests.get(i - 1).address, requests.get(i).address);
    }
    return requests.getFirst();
  }

  static long newSge(Scope scope, Region region, long offset, long bytes) {
    long entry = scope.allocate(Sge.BYTES);
    Sge.ADDR.set(entry, region.address() + offset);
    Sge.LENGTH.set(entry, bytes);
    Sge.LKEY.set(entry, region.lkey());
    return entry;
  }
}
