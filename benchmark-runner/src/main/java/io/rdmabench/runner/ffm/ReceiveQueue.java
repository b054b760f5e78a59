package io.rdmabench.runner.ffm;

import io.rdmabench.runner.ffm.VerbsStructs.RecvWr;
import java.lang.foreign.MemorySegment;

/** Where receive requests go: a queue pair's own queue, or a shared one. */
public final class ReceiveQueue {
  private final Scope scope;
  private final MemorySegment ibvPostRecv;
  private final long pointer;
  private final long badWr;

  ReceiveQueue(Scope scope, long postFunction, long pointer) {
    this.scope = scope;
    this.ibvPostRecv = MemorySegment.ofAddress(postFunction);
    this.pointer = pointer;
    badWr = scope.allocate(Long.BYTES);
  }

  /** Builds a request, to be posted any number of times. */
  public Request newRecvWr(long id, Region region, long offset, long bytes) {
    long request = scope.allocate(RecvWr.BYTES);
    RecvWr.WR_ID.set(request, id);
    RecvWr.SG_LIST.set(request, SendRequest.newSge(scope, region, offset, bytes));
    RecvWr.NUM_SGE.set(request, 1);
    return new Request(this, request);
  }

  long pointer() {
    return pointer;
  }

  /** A receive request, bound to its queue. */
  public record Request(ReceiveQueue queue, long address) {
    public void postRecv() {
      int error = Downcalls.critical(queue.ibvPostRecv, queue.pointer, address, queue.badWr);
      if (error != 0) {
        throw Errno.failure("ibv_post_recv", Math.abs(error));
      }
    }
  }
}
