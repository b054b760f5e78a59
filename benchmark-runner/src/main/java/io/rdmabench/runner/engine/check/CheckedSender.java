package io.rdmabench.runner.engine.check;

import io.rdmabench.crds.spec.Operation;
import io.rdmabench.model.workload.CheckedLayout;
import io.rdmabench.runner.engine.setup.EndpointTask;
import io.rdmabench.runner.engine.setup.WorkRequestBuilder;
import io.rdmabench.runner.engine.setup.WorkerQueues;
import io.rdmabench.runner.ffm.verbs.QueuePair;
import io.rdmabench.runner.ffm.verbs.SendWr;
import java.util.Arrays;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/**
 * Writes or sends to a {@link CheckingReceiver}, and only into slots that it has checked. A read of
 * the receiver's count follows each few messages, and its completion is theirs too. The receiver
 * then never posts a send, so its thread shares no queue with the sender of the other direction.
 */
final class CheckedSender extends CheckedInitiator {
  private static final int READS_PER_RING = 4;

  /** Keeps a sender from filling the link with reads while its receiver has no CPU. */
  private static final long PAUSE_NANOS = 20_000;

  private final CheckCounts counts;
  private final SendWr[] byLine;
  private final SendWr[] notices;
  private final SendWr[] fetches;
  private final int[] streams;
  private final long[] remoteRings;
  private final long[] checked;
  private final int[] fetchesInFlight;
  private final boolean isSend;
  private final int rkey;
  private final long slotBytes;
  private final int batch;

  CheckedSender(
      WorkerQueues queues,
      WorkRequestBuilder builder,
      CheckCounts counts,
      MessageChecks.CountsAddress peer) {
    super(queues, builder.task());
    this.counts = counts;
    EndpointTask task = builder.task();
    Operation operation = task.settings().operation();
    var layout = new CheckedLayout(task.workload());
    isSend = operation == Operation.Send;
    rkey = builder.connection().rkey();
    slotBytes = task.workload().slotBytes();
    batch = Math.ceilDiv(depth, READS_PER_RING);
    byLine =
        IntStream.range(0, CheckedLayout.LINES)
            .mapToObj(line -> builder.sendWrAt((long) line * CheckedLayout.LINE_BYTES))
            .toArray(SendWr[]::new);
    int[] numbers = queues.qps().stream().mapToInt(qp -> qp.slot).toArray();
    notices =
        operation == Operation.Write
            ? Arrays.stream(numbers).mapToObj(counts::newNotice).toArray(SendWr[]::new)
            : new SendWr[0];
    fetches =
        Arrays.stream(numbers).mapToObj(qp -> counts.newFetch(qp, peer)).toArray(SendWr[]::new);
    streams =
        Arrays.stream(numbers).map(qp -> MessagePattern.streamOf(qp, !task.client())).toArray();
    long remote = builder.connection().remoteAddress();
    remoteRings = Arrays.stream(numbers).mapToLong(qp -> remote + layout.ringOffset(qp)).toArray();
    checked = new long[qps.length];
    fetchesInFlight = new int[qps.length];
  }

  @Override
  public int step(long window) {
    boolean waits = false;
    for (int i = 0; i < qps.length; i++) {
      for (int room = room(i, checked[i], window); room > 0; room -= batch) {
        post(i, Math.min(room, batch));
      }
      if (fetchesInFlight[i] == 0 && hasMore(i)) {
        post(i, 0);
      }
      waits |= fetchesInFlight[i] > 0;
    }
    return waits ? poll() : 0;
  }

  @Override
  public boolean isDone() {
    for (int count : fetchesInFlight) {
      if (count > 0) {
        return false;
      }
    }
    return super.isDone();
  }

  private void post(int index, int messages) {
    QueuePair qp = qps[index].qp;
    for (long message = posted[index]; message < posted[index] + messages; message++) {
      SendWr wr = byLine[MessagePattern.lineOf(streams[index], message)];
      if (!isSend) {
        wr.setRemote(remoteRings[index] + message % depth * slotBytes, rkey);
      }
      qp.postSend(wr);
      if (notices.length > 0) {
        qp.postSend(notices[index]);
      }
    }
    fetches[index].setWrId(((long) index << Integer.SIZE) + messages);
    qp.postSend(fetches[index]);
    fetchesInFlight[index]++;
    countPosted(index, messages);
  }

  private int poll() {
    int count = sendCq.pollOrSleep();
    isAnswered = count > 0;
    int completed = 0;
    boolean freed = false;
    for (int i = 0; i < count; i++) {
      long id = sendCq.wrId(i);
      int index = (int) (id >>> Integer.SIZE);
      fetchesInFlight[index]--;
      inFlight[index] -= (int) id;
      completed += (int) id;
      int newlyChecked = (int) (counts.fetched(qps[index].slot) - checked[index]) & 0xff;
      // Reads may land out of order, and an older count looks like more than was sent.
      if (newlyChecked > 0 && checked[index] + newlyChecked <= posted[index]) {
        checked[index] += newlyChecked;
        freed = true;
      }
    }
    if (count > 0 && completed == 0 && !freed) {
      LockSupport.parkNanos(PAUSE_NANOS);
    }
    return completed;
  }
}
