package io.rdmabench.runner.ffm.verbs;

import io.rdmabench.runner.ffm.Downcalls;
import io.rdmabench.runner.ffm.Errno;
import io.rdmabench.runner.ffm.NativeScope;
import io.rdmabench.runner.ffm.verbs.VerbsStructs.IbvRecvWr;
import java.lang.foreign.MemorySegment;

/** Where receive requests go: a queue pair's own queue, or a shared one. */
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

  /** Builds a request, to be posted any number of times. */
  public RecvWr newRecvWr(long id, MemoryRegion region, long offset, long bytes) {
    long request = scope.allocate(IbvRecvWr.BYTES);
    IbvRecvWr.WR_ID.set(request, id);
    IbvRecvWr.SG_LIST.set(request, SendWr.newSge(scope, region, offset, bytes));
    IbvRecvWr.NUM_SGE.set(request, 1);
    return new RecvWr(this, request);
  }

  long pointer() {
    return pointer;
  }

  /** A receive request, bound to its queue. */
  public record RecvWr(ReceiveQueue queue, long address) {
    public void postRecv() {
      int error = Downcalls.critical(queue.ibvPostRecv, queue.pointer, address, queue.badWr);
      if (error != 0) {
        throw Errno.failure("ibv_post_recv", Math.abs(error));
      }
    }
  }
}
