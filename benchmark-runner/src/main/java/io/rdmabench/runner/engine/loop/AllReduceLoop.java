package io.rdmabench.runner.engine.loop;

import io.rdmabench.model.measurement.AllReduce;
import io.rdmabench.model.measurement.Problem;
import io.rdmabench.model.workload.StepContext;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.engine.setup.ConnectedQp;
import io.rdmabench.runner.engine.setup.RingPosition;
import io.rdmabench.runner.engine.setup.WorkRequestBuilder;
import io.rdmabench.runner.engine.setup.WorkerQueues;
import io.rdmabench.runner.ffm.verbs.CompletionQueue;
import io.rdmabench.runner.ffm.verbs.SendWr;
import java.util.List;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/**
 * Sends the steps of a ring all-reduce over one link. A step is txDepth messages on each queue
 * pair. Once the link has joined its ring, a step is posted only when the data of the one before
 * has arrived from the other side.
 */
final class AllReduceLoop extends Loop {
  private static final int POLLS_PER_STEP = 256;

  private final Histogram sendNanos = newHistogram();
  private final ConnectedQp[] qps;
  private final SendWr[] wrLists;
  private final CompletionQueue sendCq;
  private final StepContext.Ring ring;
  private final int messagesPerList;
  private final int pollsPerStep;
  private @Nullable RingPosition position;
  private long steps;
  private int unfinishedLists;
  private boolean stopping;
  private long postedNanos;
  private long firstTimedNanos;
  private long timedSendNanos;
  private long lastSendNanos;

  AllReduceLoop(WorkerQueues queues, WorkRequestBuilder builder, StepContext.Ring ring) {
    this.ring = ring;
    messagesPerList = builder.task().settings().txDepth();
    qps = queues.qps().toArray(ConnectedQp[]::new);
    wrLists = new SendWr[qps.length];
    sendCq = queues.sendCq();
    pollsPerStep = sendCq.usesEvents() ? 1 : POLLS_PER_STEP;
    for (int i = 0; i < qps.length; i++) {
      ConnectedQp qp = qps[i];
      List<SendWr> list =
          Stream.generate(() -> builder.sendWr(qp, qp.slot)).limit(messagesPerList).toList();
      list.getLast().setSignaled();
      list.getLast().setWrId(i);
      wrLists[i] = SendWr.chain(list);
    }
  }

  /** The warm-up comes before this, since the other links may not have connected yet. */
  void join(RingPosition place) {
    position = place;
  }

  /** Null unless it ran in a ring. The time after the last post is left out. */
  AllReduce.@Nullable StepTimes stepTimes() {
    long timedSteps = steps - untimedSteps() - 1;
    return position == null || timedSteps < 1
        ? null
        : new AllReduce.StepTimes(
            (postedNanos - firstTimedNanos) / 1e3 / timedSteps,
            (timedSendNanos - lastSendNanos) / 1e3 / timedSteps);
  }

  @Override
  void begin(long iterations) {
    sendNanos.reset();
    steps = 0;
    stopping = false;
    timedSendNanos = 0;
  }

  @Override
  void step() {
    for (int poll = 0; poll < pollsPerStep && !isDone(); poll++) {
      if (unfinishedLists > 0) {
        pollCompletions();
      } else if (hasData()) {
        post();
      } else if (position != null && position.isBroken()) {
        throw RingBroken.failure();
      }
    }
  }

  @Override
  void stopPosting() {
    stopping = true;
  }

  /** All links go on for at least one whole all-reduce, so none leaves another short of that. */
  @Override
  boolean isDone() {
    return unfinishedLists == 0
        && stopping
        && (position == null || steps > untimedSteps() + ring.steps());
  }

  @Override
  boolean awaitsOtherFlows() {
    return unfinishedLists == 0;
  }

  @Override
  Histogram latencies() {
    return sendNanos;
  }

  /** Data needs so many steps to come from the node that started last. */
  private int untimedSteps() {
    return ring.nodes() - 1;
  }

  private boolean hasData() {
    return position == null || position.arrivedMessages() >= steps * qps.length * messagesPerList;
  }

  private void post() {
    postedNanos = System.nanoTime();
    if (steps++ == untimedSteps()) {
      firstTimedNanos = postedNanos;
      timedSendNanos = 0;
    }
    unfinishedLists = wrLists.length;
    for (int i = 0; i < wrLists.length; i++) {
      qps[i].qp.postSend(wrLists[i]);
    }
  }

  private void pollCompletions() {
    int count = sendCq.pollOrSleep();
    for (int i = 0; i < count; i++) {
      qps[(int) sendCq.wrId(i)].sent += messagesPerList;
    }
    completed += (long) count * messagesPerList;
    unfinishedLists -= count;
    if (unfinishedLists == 0) {
      lastSendNanos = System.nanoTime() - postedNanos;
      timedSendNanos += lastSendNanos;
      sendNanos.recordValue(lastSendNanos);
    }
  }

  /** It keeps the strings out of the loop's class, for the reason that {@link LoopRunner} gives. */
  private static final class RingBroken {
    static MeasurementException failure() {
      return new MeasurementException(
          Problem.Cause.Aborted,
          "The ring of the all-reduce broke at another link.",
          "See what the other links of this round reported.");
    }
  }
}
