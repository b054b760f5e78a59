package io.rdmabench.runner.engine.check;

import io.rdmabench.model.workload.CheckedLayout;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.engine.setup.EndpointTask;
import io.rdmabench.runner.engine.setup.VerbsResources;
import io.rdmabench.runner.engine.setup.WorkRequestBuilder;
import io.rdmabench.runner.engine.setup.WorkerQueues;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The slots in which one worker's messages land, a ring for each queue pair, and their check. It
 * holds no string literal, since the JVM would allocate that during the timed pass.
 */
final class SinkRings {
  /** How much is copied from a GPU at once. It is whole periods, so each part starts alike. */
  static final long PART_BYTES = 64L * CheckedLayout.PERIOD_BYTES;

  private final EndpointTask task;
  private final MessagePattern pattern;
  private final HostView view;
  private final int depth;
  private final long slotBytes;
  private final long messageBytes;
  private final int[] queuePairs;
  private final long[] ringOffsets;
  private final long[] checked;
  private final AtomicLong intact;

  /** The intact messages are counted for all workers together. */
  SinkRings(
      WorkerQueues queues, WorkRequestBuilder builder, MessagePattern pattern, AtomicLong intact) {
    task = builder.task();
    this.pattern = pattern;
    this.intact = intact;
    VerbsResources local = builder.connection().local();
    view = new HostView(local, PART_BYTES);
    var layout = new CheckedLayout(task.workload());
    depth = layout.depth();
    slotBytes = task.workload().slotBytes();
    messageBytes = task.workload().messageSizeBytes();
    queuePairs = queues.qps().stream().mapToInt(qp -> qp.slot).toArray();
    ringOffsets = Arrays.stream(queuePairs).mapToLong(layout::ringOffset).toArray();
    checked = new long[queuePairs.length];
  }

  /** How many messages of a queue pair have been checked, in all passes. */
  long checked(int index) {
    return checked[index];
  }

  long offsetOf(int index, long message) {
    return ringOffsets[index] + message % depth * slotBytes;
  }

  int lineOf(int index, long message) {
    return MessagePattern.lineOf(
        MessagePattern.streamOf(queuePairs[index], task.client()), message);
  }

  /** Checks the next messages of a queue pair. Slots that lie together are fetched together. */
  void check(int index, int messages) {
    long end = checked[index] + messages;
    while (checked[index] < end) {
      long first = checked[index];
      long together = Math.min(end - first, depth - first % depth);
      long count = Math.min(together, PART_BYTES / slotBytes);
      if (count == 0) {
        checkInParts(index, first, messages - (end - first));
        checked[index]++;
        continue;
      }
      long address = view.addressOf(offsetOf(index, first), count * slotBytes);
      for (int i = 0; i < count; i++) {
        if (!pattern.isAt(address + i * slotBytes, messageBytes, lineOf(index, first + i))) {
          throw damaged(index, first + i, messages - (end - first) + i);
        }
      }
      checked[index] += count;
    }
    intact.addAndGet(messages);
  }

  private void checkInParts(int index, long message, long uncounted) {
    for (long done = 0; done < messageBytes; done += PART_BYTES) {
      long count = Math.min(PART_BYTES, messageBytes - done);
      long address = view.addressOf(offsetOf(index, message) + done, count);
      if (!pattern.isAt(address, count, lineOf(index, message))) {
        throw damaged(index, message, uncounted);
      }
    }
  }

  private MeasurementException damaged(int index, long message, long uncounted) {
    return new DamagedMessage(task, pattern, view, offsetOf(index, message), lineOf(index, message))
        .failure(queuePairs[index], message, intact.get() + uncounted);
  }
}
