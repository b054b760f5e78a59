package io.rdmabench.runner.ffm.verbs;

import io.rdmabench.crds.spec.Transport;
import io.rdmabench.runner.ffm.Downcalls;
import io.rdmabench.runner.ffm.Errno;
import io.rdmabench.runner.ffm.NativeScope;
import io.rdmabench.runner.ffm.verbs.VerbsStructs.IbvContext;
import io.rdmabench.runner.ffm.verbs.VerbsStructs.IbvQp;
import io.rdmabench.runner.ffm.verbs.VerbsStructs.IbvQpAttr;
import io.rdmabench.runner.ffm.verbs.VerbsStructs.IbvQpInitAttr;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** An {@code ibv_qp}: its state transitions, and {@code ibv_post_send}. */
public final class QueuePair {
  /** The Q_Key for UD. Both ends run rdmabench, so any key that is not reserved will do. */
  static final int QKEY = 0x11111111;

  /** The highest retry_cnt. As rnr_retry, it means no limit. */
  static final int RETRY_COUNT = 7;

  /** The code for 0.64 ms, as in perftest. */
  private static final int MIN_RNR_TIMER = 12;

  // Constants exist from class loading. The JVM would allocate unused string literals when it first
  // optimises a method here, possibly on a thread that is being timed.
  private static final String POST_SEND = "ibv_post_send";
  private static final String QUERY_QP = "ibv_query_qp";

  private final NativeScope scope;
  private final long pointer;
  private final long badWr;
  private final MemorySegment ibvPostSend;
  private final boolean isOfFirstProvider;

  QueuePair(NativeScope scope, long pointer) {
    this.scope = scope;
    this.pointer = pointer;
    badWr = scope.allocate(Long.BYTES);
    ibvPostSend = MemorySegment.ofAddress(IbvContext.POST_SEND.get(IbvQp.CONTEXT.get(pointer)));
    isOfFirstProvider = FirstProvider.serves(IbvQp.CONTEXT.get(pointer));
  }

  /** The members of {@code ibv_qp_init_attr}. The depths are max_send_wr and max_recv_wr. */
  public record QpInitAttr(
      Transport transport,
      CompletionQueue sendCq,
      CompletionQueue recvCq,
      @Nullable ReceiveQueue srq,
      int txDepth,
      int rxDepth,
      int inlineBytes,
      @Nullable ThreadDomain threadDomain) {
    public QpInitAttr withInline(int bytes) {
      return new QpInitAttr(transport, sendCq, recvCq, srq, txDepth, rxDepth, bytes, threadDomain);
    }

    QpInitAttr in(ThreadDomain domain) {
      return new QpInitAttr(transport, sendCq, recvCq, srq, txDepth, rxDepth, inlineBytes, domain);
    }

    long toNative(NativeScope scope) {
      long attr = scope.allocate(IbvQpInitAttr.BYTES);
      IbvQpInitAttr.SEND_CQ.set(attr, sendCq.pointer());
      IbvQpInitAttr.RECV_CQ.set(attr, recvCq.pointer());
      IbvQpInitAttr.MAX_SEND_WR.set(attr, txDepth);
      IbvQpInitAttr.MAX_SEND_SGE.set(attr, 1);
      IbvQpInitAttr.MAX_INLINE_DATA.set(attr, inlineBytes);
      if (srq == null) {
        IbvQpInitAttr.MAX_RECV_WR.set(attr, rxDepth);
        IbvQpInitAttr.MAX_RECV_SGE.set(attr, 1);
      } else {
        IbvQpInitAttr.SRQ.set(attr, srq.pointer());
      }
      IbvQpInitAttr.QP_TYPE.set(
          attr,
          switch (transport) {
            case TCP -> throw new IllegalArgumentException("TCP has no queue pairs");
            case RC -> Verbs.IBV_QPT_RC;
            case UC -> Verbs.IBV_QPT_UC;
            case UD -> Verbs.IBV_QPT_UD;
          });
      return attr;
    }
  }

  /**
   * The members of {@code ibv_qp_attr} that are known before the peer has answered.
   *
   * @param outstandingReads max_rd_atomic and max_dest_rd_atomic
   * @param ackTimeoutExponent the timeout member: RC retransmits after 4.096 µs times two to this
   *     power
   */
  public record QpAttr(
      Transport transport,
      AddressVector ahAttr,
      int mtuBytes,
      int pkeyIndex,
      int outstandingReads,
      boolean atomics,
      int ackTimeoutExponent) {}

  /** One end of a connection: its queue pair number and its first packet sequence number. */
  public record QpAddress(int qpNum, int psn) {}

  public int qpNum() {
    return IbvQp.QP_NUM.getInt(pointer);
  }

  /**
   * Moves the queue pair from RESET through INIT and RTR to RTS. Each state and transport requires
   * its own attribute mask.
   */
  public void connect(QpAttr wanted, int psn, QpAddress remote) {
    long attr = scope.allocate(IbvQpAttr.BYTES);
    boolean reliable = wanted.transport().reliable();
    boolean connected = wanted.transport().connected();

    IbvQpAttr.PORT_NUM.set(attr, wanted.ahAttr().port());
    IbvQpAttr.PKEY_INDEX.set(attr, wanted.pkeyIndex());
    IbvQpAttr.QKEY.set(attr, QKEY);
    IbvQpAttr.ACCESS_FLAGS.set(
        attr,
        reliable ? ProtectionDomain.remoteAccess(wanted.atomics()) : Verbs.IBV_ACCESS_REMOTE_WRITE);
    modifyQp(
        attr,
        Verbs.IBV_QPS_INIT,
        Verbs.IBV_QP_PORT
            | Verbs.IBV_QP_PKEY_INDEX
            | (connected ? Verbs.IBV_QP_ACCESS_FLAGS : Verbs.IBV_QP_QKEY));

    wanted.ahAttr().writeTo(IbvQpAttr.AH_ATTR.addressIn(attr));
    IbvQpAttr.PATH_MTU.set(attr, VerbsDevice.mtuCode(wanted.mtuBytes()));
    IbvQpAttr.DEST_QP_NUM.set(attr, remote.qpNum());
    IbvQpAttr.RQ_PSN.set(attr, remote.psn());
    IbvQpAttr.MAX_DEST_RD_ATOMIC.set(attr, wanted.outstandingReads());
    IbvQpAttr.MIN_RNR_TIMER.set(attr, MIN_RNR_TIMER);
    modifyQp(
        attr,
        Verbs.IBV_QPS_RTR,
        (connected ? Verbs.IBV_QP_AV | Verbs.IBV_QP_PATH_MTU | Verbs.IBV_QP_DEST_QPN : 0)
            | (wanted.transport().ordered() ? Verbs.IBV_QP_RQ_PSN : 0)
            | (reliable ? Verbs.IBV_QP_MAX_DEST_RD_ATOMIC | Verbs.IBV_QP_MIN_RNR_TIMER : 0));

    IbvQpAttr.SQ_PSN.set(attr, psn);
    IbvQpAttr.TIMEOUT.set(attr, wanted.ackTimeoutExponent());
    IbvQpAttr.RETRY_CNT.set(attr, RETRY_COUNT);
    IbvQpAttr.RNR_RETRY.set(attr, RETRY_COUNT);
    IbvQpAttr.MAX_RD_ATOMIC.set(attr, wanted.outstandingReads());
    modifyQp(
        attr,
        Verbs.IBV_QPS_RTS,
        Verbs.IBV_QP_SQ_PSN
            | (reliable
                ? Verbs.IBV_QP_TIMEOUT
                    | Verbs.IBV_QP_RETRY_CNT
                    | Verbs.IBV_QP_RNR_RETRY
                    | Verbs.IBV_QP_MAX_QP_RD_ATOMIC
                : 0));
  }

  /** Returns the path MTU, which for librdmacm's connections is the kernel's choice. */
  public int queryMtuBytes() {
    long attr = scope.allocate(IbvQpAttr.BYTES);
    Verbs.LIBRARY.callChecked(
        QUERY_QP, pointer, attr, Verbs.IBV_QP_PATH_MTU, scope.allocate(IbvQpInitAttr.BYTES));
    return VerbsDevice.mtuBytes(IbvQpAttr.PATH_MTU.getInt(attr));
  }

  public ReceiveQueue receiveQueue() {
    return new ReceiveQueue(scope, IbvContext.POST_RECV.get(IbvQp.CONTEXT.get(pointer)), pointer);
  }

  /** Calls {@code ibv_post_send} with a list of work requests. */
  public void postSend(SendWr first) {
    if (isOfFirstProvider) {
      post(FirstProvider.Functions.POST_SEND, pointer, first.address(), badWr);
    } else {
      post(ibvPostSend, pointer, first.address(), badWr);
    }
  }

  /**
   * Posts the same list repeatedly: the hottest loop of all. It works from locals, since after a
   * native call the JIT reloads fields.
   */
  public void postSend(SendWr first, int times) {
    if (!isOfFirstProvider) {
      for (int left = times; left > 0; left--) {
        postSend(first);
      }
      return;
    }
    long queuePair = pointer;
    long request = first.address();
    long bad = badWr;
    int left = times;
    // The JIT unrolls no loop that holds a call, and spills the callers' values on each turn.
    for (; left >= 4; left -= 4) {
      post(FirstProvider.Functions.POST_SEND, queuePair, request, bad);
      post(FirstProvider.Functions.POST_SEND, queuePair, request, bad);
      post(FirstProvider.Functions.POST_SEND, queuePair, request, bad);
      post(FirstProvider.Functions.POST_SEND, queuePair, request, bad);
    }
    for (; left > 0; left--) {
      post(FirstProvider.Functions.POST_SEND, queuePair, request, bad);
    }
  }

  private static void post(MemorySegment function, long queuePair, long request, long bad) {
    int error = Downcalls.critical(function, queuePair, request, bad);
    if (error != 0) {
      throw Errno.failure(POST_SEND, Math.abs(error));
    }
  }

  private void modifyQp(long attr, int state, int attributes) {
    IbvQpAttr.QP_STATE.set(attr, state);
    Verbs.LIBRARY.callChecked("ibv_modify_qp", pointer, attr, Verbs.IBV_QP_STATE | attributes);
  }
}
