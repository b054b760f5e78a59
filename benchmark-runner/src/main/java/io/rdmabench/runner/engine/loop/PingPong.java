package io.rdmabench.runner.engine.loop;

import static java.util.Objects.requireNonNull;

import io.rdmabench.runner.engine.setup.ConnectedQp;
import io.rdmabench.runner.engine.setup.EndpointTask;
import io.rdmabench.runner.engine.setup.WorkRequestBuilder;
import io.rdmabench.runner.engine.setup.WorkerQueues;
import io.rdmabench.runner.ffm.verbs.CompletionQueue;
import io.rdmabench.runner.ffm.verbs.HostBuffer;
import io.rdmabench.runner.ffm.verbs.MessageBuffer;
import io.rdmabench.runner.ffm.verbs.SendWr;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One end of a ping-pong. Both ends go round their queue pairs in the same order. A send arrives as
 * a completion; a plain write shows only in memory, so its last byte carries a mark that changes
 * each time round.
 */
final class PingPong {
  private final ConnectedQp[] qps;
  private final SendWr[] wrs;
  private final CompletionQueue sendCq;
  private final int txDepth;
  private final @Nullable ReceiveRing inbox;
  private final @Nullable HostBuffer polledBuffer;
  private final long[] postOffsets;
  private final long[] pollOffsets;
  private int qpIndex;
  private byte sequence = 1;
  private int outstandingSends;
  private int arrived;

  PingPong(WorkerQueues lane, WorkRequestBuilder builder, MessageBuffer buffer) {
    EndpointTask duty = builder.duty();
    qps = lane.qps().toArray(ConnectedQp[]::new);
    wrs = builder.signaledWrPerQp(lane);
    sendCq = lane.sendCq();
    txDepth = duty.settings().txDepth();
    inbox = duty.postsReceives() ? new ReceiveRing(lane, builder) : null;
    polledBuffer = inbox == null ? (HostBuffer) buffer : null;
    long lastByte = duty.workload().messageSizeBytes() - 1;
    postOffsets =
        Arrays.stream(qps).mapToLong(queue -> duty.sourceOffset(queue.slot) + lastByte).toArray();
    pollOffsets =
        Arrays.stream(qps).mapToLong(queue -> duty.sinkOffset(queue.slot) + lastByte).toArray();
  }

  void send() {
    if (polledBuffer != null) {
      polledBuffer.setRelease(postOffsets[qpIndex], sequence);
    }
    qps[qpIndex].qp.postSend(wrs[qpIndex]);
    outstandingSends++;
  }

  /**
   * Whether the peer's message of this turn is here. Meanwhile it clears our own sends, whose
   * failure would explain a silence.
   */
  boolean hasArrived() {
    if (inbox != null) {
      arrived = arrived > 0 ? arrived : inbox.poll();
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
    if (inbox != null) {
      inbox.repost(arrived);
    }
    arrived = 0;
    qps[qpIndex].sent++;
    if (++qpIndex == qps.length) {
      qpIndex = 0;
      // Never zero, which is what a cleared buffer holds.
      sequence = (byte) (sequence % Byte.MAX_VALUE + 1);
    }
  }
}
