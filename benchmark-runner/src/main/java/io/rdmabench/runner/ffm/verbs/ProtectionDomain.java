package io.rdmabench.runner.ffm.verbs;

import io.rdmabench.runner.ffm.NativeScope;
import io.rdmabench.runner.ffm.verbs.VerbsStructs.IbvAhAttr;
import io.rdmabench.runner.ffm.verbs.VerbsStructs.IbvContext;
import io.rdmabench.runner.ffm.verbs.VerbsStructs.IbvMr;
import io.rdmabench.runner.ffm.verbs.VerbsStructs.IbvSrqInitAttr;
import java.util.function.LongSupplier;

/** An {@code ibv_pd}, which creates memory regions, queue pairs, SRQs and address handles. */
public final class ProtectionDomain {
  private final NativeScope scope;
  private final long context;
  private final long pointer;
  private boolean holdsGpuMemory;

  ProtectionDomain(NativeScope scope, long context, long pointer) {
    this.scope = scope;
    this.context = context;
    this.pointer = pointer;
  }

  long context() {
    return context;
  }

  /** Returns the {@code ibv_pd} with which to create such a queue pair. */
  long pointerFor(QueuePair.QpInitAttr initAttr) {
    ThreadDomain domain = initAttr.threadDomain();
    return domain == null ? pointer : domain.parentDomain();
  }

  /**
   * Puts queue pairs of these attributes in a new thread domain, where the provider can. Only one
   * thread at a time may then post to any of them.
   */
  public QueuePair.QpInitAttr forOneThread(QueuePair.QpInitAttr initAttr) {
    return ThreadDomain.allocate(scope, context, pointer)
        .map(initAttr::in)
        .filter(this::supports)
        .orElse(initAttr);
  }

  /**
   * Registers a buffer for reads and writes from the peer. Do it before making the queue pairs.
   *
   * @param relaxedOrdering lets PCIe writes pass one another, which is faster but means that a
   *     message's last byte may land first
   */
  public MemoryRegion regMr(MessageBuffer buffer, boolean atomics, boolean relaxedOrdering) {
    int access =
        Verbs.IBV_ACCESS_LOCAL_WRITE
            | remoteAccess(atomics)
            | (relaxedOrdering ? Verbs.IBV_ACCESS_RELAXED_ORDERING : 0);
    long mr = buffer.register(this, access);
    holdsGpuMemory |= buffer.gpu() != null;
    scope.onClose(() -> Verbs.LIBRARY.call("ibv_dereg_mr", mr));
    return new MemoryRegion(buffer.address(), IbvMr.LKEY.getInt(mr), IbvMr.RKEY.getInt(mr));
  }

  /** Registers memory by its address, and returns the {@code ibv_mr}. */
  public long regMrAt(long address, long bytes, int access) {
    // Plain ibv_reg_mr predates the optional access flags.
    return Verbs.LIBRARY.callForPointer(
        "ibv_reg_mr_iova2", pointer, address, bytes, address, access);
  }

  /** Registers a dma-buf, and returns the {@code ibv_mr}. */
  public long regDmabufMr(long offset, long bytes, long iova, int descriptor, int access) {
    return Verbs.LIBRARY.callForPointer(
        "ibv_reg_dmabuf_mr", pointer, offset, bytes, iova, descriptor, access);
  }

  public QueuePair createQp(QueuePair.QpInitAttr initAttr) {
    long attr = initAttr.toNative(scope);
    LongSupplier create =
        () ->
            scope.create(
                Verbs.LIBRARY, "ibv_destroy_qp", "ibv_create_qp", pointerFor(initAttr), attr);
    return new QueuePair(scope, createQpWith(create));
  }

  /** Runs a call that creates a queue pair, with scatter to CQE off for GPU memory. */
  long createQpWith(LongSupplier create) {
    return ScatterToCqe.createQp(holdsGpuMemory, create);
  }

  /** Tries to create such a queue pair, which is the only way to learn max_inline_data. */
  public boolean supports(QueuePair.QpInitAttr initAttr) {
    long queuePair =
        Verbs.LIBRARY.call("ibv_create_qp", pointerFor(initAttr), initAttr.toNative(scope));
    if (queuePair != 0) {
      Verbs.LIBRARY.callChecked("ibv_destroy_qp", queuePair);
    }
    return queuePair != 0;
  }

  public ReceiveQueue createSrq(int depth) {
    long attr = scope.allocate(IbvSrqInitAttr.BYTES);
    IbvSrqInitAttr.MAX_WR.set(attr, depth);
    IbvSrqInitAttr.MAX_SGE.set(attr, 1);
    return new ReceiveQueue(
        scope,
        IbvContext.POST_SRQ_RECV.get(context),
        scope.create(Verbs.LIBRARY, "ibv_destroy_srq", "ibv_create_srq", pointer, attr));
  }

  /** Creates the {@code ibv_ah} that UD sends need. */
  public long createAh(AddressVector destination) {
    long attr = scope.allocate(IbvAhAttr.BYTES);
    destination.writeTo(attr);
    return scope.create(Verbs.LIBRARY, "ibv_destroy_ah", "ibv_create_ah", pointer, attr);
  }

  static int remoteAccess(boolean atomics) {
    return Verbs.IBV_ACCESS_REMOTE_WRITE
        | Verbs.IBV_ACCESS_REMOTE_READ
        | (atomics ? Verbs.IBV_ACCESS_REMOTE_ATOMIC : 0);
  }
}
