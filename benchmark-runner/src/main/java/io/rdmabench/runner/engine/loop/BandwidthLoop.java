package io.rdmabench.runner.engine.loop;

import io.rdmabench.model.workload.Settings;
import io.rdmabench.runner.engine.limit.SendWindow;
import io.rdmabench.runner.engine.setup.WorkRequestBuilder;
import io.rdmabench.runner.engine.setup.WorkerQueues;
import io.rdmabench.runner.ffm.verbs.CompletionQueue;
import java.util.stream.IntStream;

/** Keeps the send queues full, round-robin, like ib_write_bw, ib_read_bw and ib_send_bw. */
final class BandwidthLoop extends Loop {
  /** Amortizes the clock reading after each step, which costs as much as several posts. */
  private static final int POLLS_PER_STEP = 16;

  private final QpSender[] senders;
  private final CompletionQueue sendCq;
  private final SendWindow window;
  private final int postList;
  private final long minShare;
  private int qpIndex;
  private long inFlight;

  BandwidthLoop(WorkerQueues queues, WorkRequestBuilder builder) {
    Settings settings = builder.task().settings();
    postList = settings.postList();
    minShare = 2L * Math.max(postList, settings.signalEvery());
    sendCq = queues.sendCq();
    senders =
        IntStream.range(0, queues.qps().size())
            .mapToObj(i -> new QpSender(i, queues.qps().get(i), builder))
            .toArray(QpSender[]::new);
    // Unsignaled messages stay in flight until a later one completes, and that can hold on every
    // queue pair at once.
    long floor =
        settings.signalEvery() > postList
            ? 2L * senders.length * settings.signalEvery()
            : 2L * postList;
    window =
        new SendWindow(
            floor,
            (long) senders.length * settings.txDepth(),
            builder.task().workload().messageSizeBytes());
  }

  @Override
  void begin(long iterations) {
    for (QpSender sender : senders) {
      sender.begin(iterations);
    }
  }

  @Override
  void step() {
    // Each queue pair has at most its share of the window in flight. Otherwise one on a slow path
    // would fill the window, and hold the others to its own rate.
    long share = Math.max(minShare, Math.ceilDiv(window.messages(), senders.length));
    for (int poll = 0; poll < POLLS_PER_STEP; poll++) {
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
      QpSender sender = senders[qpIndex];
      int posted = sender.post(Math.min(room, share - sender.outstanding()));
      qpIndex = qpIndex + 1 == senders.length ? 0 : qpIndex + 1;
      room -= posted;
      passedOver = posted == 0 ? passedOver + 1 : 0;
    }
    inFlight = window.messages() - room;
  }

  private boolean pollCompletions() {
    int count = sendCq.pollOrSleep();
    // A queue pair's completions come in runs with one wr_id, and each run is retired at once.
    for (int first = 0, end; first < count; first = end) {
      long id = sendCq.wrId(first);
      end = first + 1;
      while (end < count && sendCq.wrId(end) == id) {
        end++;
      }
      int messages = (end - first) * QpSender.messagesOf(id);
      senders[QpSender.qpIndexOf(id)].retire(messages);
      inFlight -= messages;
      completed += messages;
    }
    return count > 0;
  }
}
