package io.rdmabench.runner.ffm;

import io.rdmabench.crds.spec.Transport;
import io.rdmabench.runner.ffm.VerbsStructs.Context;
import io.rdmabench.runner.ffm.VerbsStructs.Qp;
import io.rdmabench.runner.ffm.VerbsStructs.QpAttr;
import io.rdmabench.runner.ffm.VerbsStructs.QpInitAttr;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** A queue pair: bringing it up, and posting to it. */
public final class QueuePair {
  /** Both ends are ours, so any key that is not reserved will do. */
  static final int QKEY = 0x11111111;

  /** The most that RC offers; for a receiver that is not ready, it means without end. */
  static final int RETRY_COUNT = 7;

  /** 0.64 ms, as in perftest. */
  private static final int MIN_RNR_TIMER = 12;

  // As constants these exist from the start. The JVM would make unused literals when it first
  // optimises a method here, which may be on a thread that is being timed.
  private static final String POST_SEND = "ibv_post_send";
  private static final String QUERY_QP = "ibv_query_qp";

  private final Scope scope;
  private final long pointer;
  private final long badWr;
  private final MemorySegment ibvPostSend;

  QueuePair(Scope scope, long pointer) {
    this.scope = scope;
    this.pointer = pointer;
    badWr = scope.allocate(Long.BYTES);
    ibvPostSend = MemorySegment.ofAddress(Context.POST_SEND.get(Qp.CONTEXT.get(pointer)));
  }

  /** What a queue pair is made of. */
  public record Shape(
      Transport transport,
      CompletionQueue sendCq,
      CompletionQueue recvCq,
      @Nullable ReceiveQueue srq,
      int txDepth,
      int rxDepth,
      int inlineBytes) {
    public Shape withInline(int bytes) {
      return new Shape(transport, sendCq, recvCq, srq, txDepth, rxDepth, bytes);
    }

    long toNative(Scope scope) {
      long attr = scope.allocate(QpInitAttr.BYTES);
      QpInitAttr.SEND_CQ.set(attr, sendCq.pointer());
      QpInitAttr.RECV_CQ.set(attr, recvCq.pointer());
      QpInitAttr.MAX_SEND_WR.set(attr, txDepth);
      QpInitAttr.MAX_SEND_SGE.set(attr, 1);
      QpInitAttr.MAX_INLINE_DATA.set(attr, inlineBytes);
      if (srq == null) {
        QpInitAttr.MAX_RECV_WR.set(attr, rxDepth);
        QpInitAttr.MAX_RECV_SGE.set(attr, 1);
      } else {
        QpInitAttr.SRQ.set(attr, srq.pointer());
      }
      QpInitAttr.QP_TYPE.set(
          attr,
          switch (transport) {
            case RC -> Verbs.IBV_QPT_RC;
            case UC -> Verbs.IBV_QPT_UC;
            case UD -> Verbs.IBV_QPT_UD;
          });
      return attr;
    }
  }

  /**
   * What the queue pairs of a measurement have in common.
   *
   * @param ackTimeoutExponent RC sends again after 4.096 µs times two to this power
   */
  public record Terms(
      Transport transport,
      AddressVector ahAttr,
      int mtuBytes,
      int pkeyIndex,
      int outstandingReads,
      boolean atomics,
      int ackTimeoutExponent) {}

  /**
   * One end of a connection: its queue pair's number, and the packet sequence number that it starts
   * at.
   */
  public record End(int qpNum, int psn) {}

  public int qpNum() {
    return Qp.QP_NUM.getInt(pointer);
  }

  /**
   * Takes the queue pair from reset to ready to send. Each state and transport demands its own set
   * of attributes.
   */
  public void connect(Terms terms, int firstPacket, End remote) {
    long attr = scope.allocate(QpAttr.BYTES);
    boolean reliable = terms.transport() == Transport.RC;
    boolean datagram = terms.transport() == Transport.UD;

    QpAttr.PORT_NUM.set(attr, terms.ahAttr().port());
    QpAttr.PKEY_INDEX.set(attr, terms.pkeyIndex());
    QpAttr.QKEY.set(attr, QKEY);
    QpAttr.ACCESS_FLAGS.set(
        attr,
        reliable ? ProtectionDomain.remoteAccess(terms.atomics()) : Verbs.IBV_ACCESS_REMOTE_WRITE);
    modifyQp(
        attr,
        Verbs.IBV_QPS_INIT,
        Verbs.IBV_QP_PORT
            | Verbs.IBV_QP_PKEY_INDEX
            | (datagram ? Verbs.IBV_QP_QKEY : Verbs.IBV_QP_ACCESS_FLAGS));

    terms.ahAttr().writeTo(QpAttr.AH_ATTR.addressIn(attr));
    QpAttr.PATH_MTU.set(attr, Device.mtuCode(terms.mtuBytes()));
    QpAttr.DEST_QP_NUM.set(attr, remote.qpNum());
    QpAttr.RQ_PSN.set(attr, remote.psn());
    QpAttr.MAX_DEST_RD_ATOMIC.set(attr, terms.outstandingReads());
    QpAttr.MIN_RNR_TIMER.set(attr, MIN_RNR_TIMER);
    modifyQp(
        attr,
        Verbs.IBV_QPS_RTR,
        (datagram
                ? 0
                : Verbs.IBV_QP_AV
                    | Verbs.IBV_QP_PATH_MTU
                    | Verbs.IBV_QP_DEST_QPN
                    | Verbs.IBV_QP_RQ_PSN)
            | (reliable ? Verbs.IBV_QP_MAX_DEST_RD_ATOMIC | Verbs.IBV_QP_MIN_RNR_TIMER : 0));

    QpAttr.SQ_PSN.set(attr, firstPacket);
    QpAttr.TIMEOUT.set(attr, terms.ackTimeoutExponent());
    QpAttr.RETRY_CNT.set(attr, RETRY_COUNT);
    QpAttr.RNR_RETRY.set(attr, RETRY_COUNT);
    QpAttr.MAX_RD_ATOMIC.set(attr, terms.outstandingReads());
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

  /** The MTU in force, for a connection that the kernel made. */
  public int queryMtuBytes() {
    long attr = scope.allocate(QpAttr.BYTES);
    Verbs.LIBRARY.callChecked(
        QUERY_QP, pointer, attr, Verbs.IBV_QP_PATH_MTU, scope.allocate(QpInitAttr.BYTES));
    return Device.mtuBytes(QpAttr.PATH_MTU.getInt(attr));
  }

  public ReceiveQueue receiveQueue() {
    return new ReceiveQueue(scope, Context.POST_RECV.get(Qp.CONTEXT.get(pointer)), pointer);
  }

  /** Posts a request and those chained to it. */
  public void postSend(SendRequest first) {
    int error = Downcalls.critical(ibvPostSend, pointer, first.address(), badWr);
    if (error != 0) {
      throw Errno.failure(POST_SEND, Math.abs(error));
    }
  }

  /**
   * Posts the same list again and again: the hottest loop of all. It works from locals, since after
   * a native call the JIT loads fields anew.
   */
  public void postSend(SendRequest first, int times) {
    MemorySegment function = ibvPostSend;
    long queuePair = pointer;
    long request = first.address();
    long refused = badWr;
    for (int left = times; left > 0; left--) {
      int error = Downcalls.critical(function, queuePair, request, refused);
      if (error != 0) {
        throw Errno.failure(POST_SEND, Math.abs(error));
      }
    }
  }

  private void modifyQp(long attr, int state, int attributes) {
    QpAttr.QP_STATE.set(attr, state);
    Verbs.LIBRARY.callChecked("ibv_modify_qp", pointer, attr, Verbs.IBV_QP_STATE | attributes);
  }
}
