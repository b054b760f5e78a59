package io.rdmabench.runner.ffm.verbs;

import io.rdmabench.crds.spec.Operation;
import io.rdmabench.runner.ffm.NativeMemory;
import io.rdmabench.runner.ffm.NativeScope;
import io.rdmabench.runner.ffm.verbs.VerbsStructs.IbvSendWr;
import io.rdmabench.runner.ffm.verbs.VerbsStructs.IbvSge;
import java.util.ArrayList;
import java.util.List;

/** An {@code ibv_send_wr}, built before the timing and posted any number of times. */
public record SendWr(long address) {
  /** The value that CompareSwap writes in place of zero. It reads the same in either byte order. */
  public static final long SWAP_VALUE = 0x5a5a5a5a5a5a5a5aL;

  public static SendWr of(
      NativeScope scope,
      Operation operation,
      MemoryRegion local,
      long offset,
      long bytes,
      boolean inline) {
    long request = scope.allocate(IbvSendWr.BYTES);
    IbvSendWr.SG_LIST.set(request, newSge(scope, local, offset, bytes));
    IbvSendWr.NUM_SGE.set(request, 1);
    IbvSendWr.SEND_FLAGS.set(request, inline ? Verbs.IBV_SEND_INLINE : 0);
    IbvSendWr.OPCODE.set(
        request,
        switch (operation) {
          case Write -> Verbs.IBV_WR_RDMA_WRITE;
          case WriteWithImmediate -> Verbs.IBV_WR_RDMA_WRITE_WITH_IMM;
          case Send -> Verbs.IBV_WR_SEND;
          case Read -> Verbs.IBV_WR_RDMA_READ;
          case FetchAdd -> Verbs.IBV_WR_ATOMIC_FETCH_AND_ADD;
          case CompareSwap -> Verbs.IBV_WR_ATOMIC_CMP_AND_SWP;
        });
    return new SendWr(request);
  }

  /** Sets remote_addr and rkey, and an atomic's operands. FetchAdd adds one. */
  public void setRemote(long remoteAddress, int rkey) {
    long opcode = IbvSendWr.OPCODE.get(address);
    if (opcode == Verbs.IBV_WR_ATOMIC_FETCH_AND_ADD || opcode == Verbs.IBV_WR_ATOMIC_CMP_AND_SWP) {
      IbvSendWr.ATOMIC_REMOTE_ADDR.set(address, remoteAddress);
      IbvSendWr.ATOMIC_RKEY.set(address, rkey);
      IbvSendWr.ATOMIC_COMPARE_ADD.set(
          address, opcode == Verbs.IBV_WR_ATOMIC_FETCH_AND_ADD ? 1 : 0);
      IbvSendWr.ATOMIC_SWAP.set(address, SWAP_VALUE);
    } else {
      IbvSendWr.RDMA_REMOTE_ADDR.set(address, remoteAddress);
      IbvSendWr.RDMA_RKEY.set(address, rkey);
    }
  }

  public void setUdDestination(long ah, int remoteQpNum) {
    IbvSendWr.UD_AH.set(address, ah);
    IbvSendWr.UD_REMOTE_QPN.set(address, remoteQpNum);
    IbvSendWr.UD_REMOTE_QKEY.set(address, QueuePair.QKEY);
  }

  /** Sets IBV_SEND_SIGNALED, so that the request generates a completion. */
  public void setSignaled() {
    IbvSendWr.SEND_FLAGS.set(address, IbvSendWr.SEND_FLAGS.get(address) | Verbs.IBV_SEND_SIGNALED);
  }

  public void setWrId(long id) {
    NativeMemory.setLong(IbvSendWr.WR_ID.addressIn(address), id);
  }

  /**
   * Returns copies that lie side by side and share this request's scatter entry, so that a long
   * post list fills few cache lines.
   */
  public List<SendWr> copies(NativeScope scope, int count) {
    byte[] request = NativeMemory.bytesAt(address, IbvSendWr.BYTES);
    long first = scope.allocate((long) count * IbvSendWr.BYTES);
    var copies = new ArrayList<SendWr>();
    for (long i = 0; i < count; i++) {
      copies.add(new SendWr(first + i * IbvSendWr.BYTES));
      NativeMemory.write(copies.getLast().address, request, request.length);
    }
    return copies;
  }

  /** Links work requests into a post list, and returns its head. */
  public static SendWr chain(List<SendWr> requests) {
    for (int i = 1; i < requests.size(); i++) {
      IbvSendWr.NEXT.set(requests.get(i - 1).address, requests.get(i).address);
    }
    return requests.getFirst();
  }

  static long newSge(NativeScope scope, MemoryRegion mr, long offset, long bytes) {
    long entry = scope.allocate(IbvSge.BYTES);
    IbvSge.ADDR.set(entry, mr.address() + offset);
    IbvSge.LENGTH.set(entry, bytes);
    IbvSge.LKEY.set(entry, mr.lkey());
    return entry;
  }
}
