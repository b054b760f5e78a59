package io.rdmabench.runner.engine.loop;

import io.rdmabench.model.workload.Settings;
import io.rdmabench.runner.engine.setup.WorkRequestBuilder;
import io.rdmabench.runner.engine.setup.WorkerQueues;
import io.rdmabench.runner.ffm.verbs.CompletionQueue;
import java.util.stream.IntStream;

/** Keeps the send queues full: the bandwidth test. Queue pairs take turns. */
final class BandwidthLoop extends Loop {
  /** Reading the clock costs as much as posting several messages, so a busy step is a long one. */
  private static final int POLLS_PER_STEP = 16;

  private final QpSender[] senders;
  private final CompletionQueue sendCq;
  private final SendWindow window;
  private final int postList;
  private int qpIndex;
  private long inFlight;

  BandwidthLoop(WorkerQueues lane, WorkRequestBuilder requests) {
    Settings settings = requests.duty().settings();
    postList = settings.postList();
    sendCq = lane.sendCq();
    senders =
        IntStream.range(0, lane.qps().size())
            .mapToObj(i -> new QpSender(i, lane.qps().get(i), requests))
            .toArray(QpSender[]::new);
    // Unsignalled messages hold their place until a later one completes, on every queue pair at
    // once.
    long floor =
        settings.signalEvery() > postList
            ? 2L * senders.length * settings.signalEvery()
            : 2L * postList;
    window =
        new SendWindow(
            floor,
            (long) senders.length * settings.txDepth(),
            requests.duty().workload().messageSizeBytes());
  }

  @Override
  void begin(long iterations) {
    for (QpSender sender : senders) {
      sender.begin(iterations);
    }
  }

  @Override
  void step() {
    // A turn is a fair share of the window, so that a narrow one is spread over the queue pairs
    // too.
    long share = Math.max(postList, window.messages() / senders.length);
    for (int pass = 0; pass < POLLS_PER_STEP; pass++) {
      postWhatFits(share);
      if (inFlight == 0 || !pollCompletions()) {
        return;
      }
    }
  }

  @Override
  void stopPosting() {
    for (QpSender sender : senders) {
      sender.stopPosting();
    }
  }

  @Override
  boolean isDone() {
    if (inFlight > 0) {
      return false;
    }
    for (QpSender sender : senders) {
      if (sender.hasMore()) {
        return false;
      }
    }
    return true;
  }

  @Override
  SendWindow window() {
    return window;
  }

  private void postWhatFits(long share) {
    long room = window.messages() - inFlight;
    for (int passedOver = 0; room >= postList && passedOver < senders.length; ) {
      int posted = senders[qpIndex].post(Math.min(room, share));
      qpIndex = qpIndex + 1 == senders.length ? 0 : qpIndex + 1;
      room -= posted;
      passedOver = posted == 0 ? passedOver + 1 : 0;
    }
    inFlight = window.messages() - room;
  }

  private boolean pollCompletions() {
    int count = sendCq.pollOrSleep();
    long retired = 0;
    for (int i = 0; i < count; i++) {
      long id = sendCq.wrId(i);
      senders[QpSender.qpIndexOf(id)].retire(QpSender.messagesOf(id));
      retired += QpSender.messagesOf(id);
    }
    inFlight -= retired;
    completed += retired;
    return count > 0;
  }
}
