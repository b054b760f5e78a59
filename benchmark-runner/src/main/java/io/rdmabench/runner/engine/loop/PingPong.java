package io.rdmabench.runner.engine.loop;

import static java.util.Objects.requireNonNull;

import io.rdmabench.runner.engine.setup.ConnectedQp;
import io.rdmabench.runner.engine.setup.EndpointTask;
import io.rdmabench.runner.engine.setup.WorkRequestBuilder;
import io.rdmabench.runner.engine.setup.WorkerQueues;
import io.rdmabench.runner.ffm.verbs.CompletionQueue;
import io.rdmabench.runner.ffm.verbs.HostBuffer;
import io.rdmabench.runner.ffm.verbs.SendWr;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One end of a ping-pong, as in ib_send_lat and ib_write_lat. Both ends use their queue pairs
 * round-robin, in the same order. A send arrives as a completion. A plain write shows only in
 * memory, so its last byte carries a sequence number that the receiver polls.
 */
final class PingPong {
  private final ConnectedQp[] qps;
  private final SendWr[] wrs;
  private final CompletionQueue sendCq;
  private final int txDepth;
  private final @Nullable ReceiveRing receiveRing;
  private final @Nullable HostBuffer polledBuffer;
  private final long[] postOffsets;
  private final long[] pollOffsets;
  private int qpIndex;
  private byte sequence = 1;
  private int outstandingSends;
  private int arrived;

  PingPong(WorkerQueues queues, WorkRequestBuilder builder) {
    EndpointTask task = builder.task();
    qps = queues.qps().toArray(ConnectedQp[]::new);
    wrs = builder.signaledWrPerQp(queues);
    sendCq = queues.sendCq();
    txDepth = task.settings().txDepth();
    receiveRing = task.postsReceives() ? new ReceiveRing(queues, builder) : null;
    polledBuffer = receiveRing == null ? (HostBuffer) builder.connection().local().buffer() : null;
    long lastByte = task.workload().messageSizeBytes() - 1;
    postOffsets =
        Arrays.stream(qps).mapToLong(qp -> task.sourceOffset(qp.slot) + lastByte).toArray();
    pollOffsets = Arrays.stream(qps).mapToLong(qp -> task.sinkOffset(qp.slot) + lastByte).toArray();
  }

  void send() {
    if (polledBuffer != null) {
      polledBuffer.setRelease(postOffsets[qpIndex], sequence);
    }
    qps[qpIndex].qp.postSend(wrs[qpIndex]);
    outstandingSends++;
  }

  /**
   * Whether the peer's message has arrived on the current queue pair. While waiting it also polls
   * the send CQ, since a failed send would explain a missing reply.
   */
  boolean hasArrived() {
    if (receiveRing != null) {
      arrived = arrived > 0 ? arrived : receiveRing.poll();
    } else {
      arrived = requireNonNull(polledBuffer).getAcquire(pollOffsets[qpIndex]) == sequence ? 1 : 0;
    }
    boolean queueIsFull = outstandingSends >= txDepth;
    if (outstandingSends > 0 && (arrived == 0 || queueIsFull)) {
      int count = sendCq.poll();
      for (int i = 0; i < count; i++) {
        var _ = sendCq.wrId(i);
      }
      outstandingSends -= count;
    }
    return arrived > 0 && !queueIsFull;
  }

  void advance() {
    if (receiveRing != null) {
      receiveRing.repost(arrived);
    }
    arrived = 0;
    qps[qpIndex].sent++;
    if (++qpIndex == qps.length) {
      qpIndex = 0;
      // Skip zero, which is what a cleared buffer holds.
      sequence = (byte) (sequence % Byte.MAX_VALUE + 1);
    }
  }
}
