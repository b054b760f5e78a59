package io.rdmabench.runner.engine;

import static java.util.Objects.requireNonNull;

import io.rdmabench.runner.ffm.Buffer;
import io.rdmabench.runner.ffm.CompletionQueue;
import io.rdmabench.runner.ffm.HostBuffer;
import io.rdmabench.runner.ffm.SendRequest;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One end of a ping-pong. Both ends go round their queue pairs in the same order. A send arrives as
 * a completion; a plain write shows only in memory, so its last byte carries a mark that changes
 * each time round.
 */
final class Rally {
  private final Queue[] queues;
  private final SendRequest[] requests;
  private final CompletionQueue sendCompletions;
  private final int txDepth;
  private final @Nullable Inbox inbox;
  private final @Nullable HostBuffer marks;
  private final long[] outgoingMarkOffsets;
  private final long[] incomingMarkOffsets;
  private int turn;
  private byte mark = 1;
  private int unfinishedSends;
  private int arrived;

  Rally(Lane lane, Requests builder, Buffer buffer) {
    Duty duty = builder.duty();
    queues = lane.queues().toArray(Queue[]::new);
    requests = builder.signalled(lane);
    sendCompletions = lane.sends();
    txDepth = duty.settings().txDepth();
    inbox = duty.takesReceives() ? new Inbox(lane, builder) : null;
    marks = inbox == null ? (HostBuffer) buffer : null;
    long lastByte = duty.workload().messageSizeBytes() - 1;
    outgoingMarkOffsets =
        Arrays.stream(queues)
            .mapToLong(queue -> duty.sourceOffset(queue.slot) + lastByte)
            .toArray();
    incomingMarkOffsets =
        Arrays.stream(queues).mapToLong(queue -> duty.sinkOffset(queue.slot) + lastByte).toArray();
  }

  void hit() {
    if (marks != null) {
      marks.poke(outgoingMarkOffsets[turn], mark);
    }
    queues[turn].pair.post(requests[turn]);
    unfinishedSends++;
  }

  /**
   * Whether the peer's message of this turn is here. Meanwhile it clears our own sends, whose
   * failure would explain a silence.
   */
  boolean hasArrived() {
    if (inbox != null) {
      arrived = arrived > 0 ? arrived : inbox.look();
    } else {
      arrived = requireNonNull(marks).peek(incomingMarkOffsets[turn]) == mark ? 1 : 0;
    }
    boolean queueIsFull = unfinishedSends >= txDepth;
    if (unfinishedSends > 0 && (arrived == 0 || queueIsFull)) {
      int count = sendCompletions.poll();
      for (int i = 0; i < count; i++) {
        var _ = sendCompletions.idOf(i);
      }
      unfinishedSends -= count;
    }
    return arrived > 0 && !queueIsFull;
  }

  void nextTurn() {
    if (inbox != null) {
      inbox.restock(arrived);
    }
    arrived = 0;
    queues[turn].sent++;
    if (++turn == queues.length) {
      turn = 0;
      // Never zero, which is what a cleared buffer holds.
      mark = (byte) (mark % Byte.MAX_VALUE + 1);
    }
  }
}
