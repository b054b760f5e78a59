package io.rdmabench.runner.ffm.verbs;

import io.rdmabench.runner.ffm.Downcalls;
import io.rdmabench.runner.ffm.Errno;
import io.rdmabench.runner.ffm.NativeScope;
import io.rdmabench.runner.ffm.verbs.VerbsStructs.IbvRecvWr;
import java.lang.foreign.MemorySegment;

/** A queue pair's receive queue ({@code ibv_post_recv}) or an SRQ ({@code ibv_post_srq_recv}). */
public final class ReceiveQueue {
  private final NativeScope scope;
  private final MemorySegment ibvPostRecv;
  private final long pointer;
  private final long badWr;

  ReceiveQueue(NativeScope scope, long postFunction, long pointer) {
    this.scope = scope;
    this.ibvPostRecv = MemorySegment.ofAddress(postFunction);
    this.pointer = pointer;
    badWr = scope.allocate(Long.BYTES);
  }

  /** Builds a work request, which can be posted any number of times. */
  public RecvWr newRecvWr(long id, MemoryRegion mr, long offset, long bytes) {
    long request = scope.allocate(IbvRecvWr.BYTES);
    IbvRecvWr.WR_ID.set(request, id);
    IbvRecvWr.SG_LIST.set(request, SendWr.newSge(scope, mr, offset, bytes));
    IbvRecvWr.NUM_SGE.set(request, 1);
    return new RecvWr(this, request);
  }

  long pointer() {
    return pointer;
  }

  /** An {@code ibv_recv_wr}, with the queue to post it to. */
  public record RecvWr(ReceiveQueue queue, long address) {
    public void postRecv() {
      int error = Downcalls.critical(queue.ibvPostRecv, queue.pointer, address, queue.badWr);
      if (error != 0) {
        throw Errno.failure("ibv_post_recv", Math.abs(error));
      }
    }
  }
}
