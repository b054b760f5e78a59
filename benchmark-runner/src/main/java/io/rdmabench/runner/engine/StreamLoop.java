package io.rdmabench.runner.engine;

import io.rdmabench.crds.run.Settings;
import io.rdmabench.runner.ffm.CompletionQueue;
import io.rdmabench.runner.ffm.SendRequest;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Keeps the send queues full: the bandwidth test. Queue pairs take turns, one post list each. */
final class StreamLoop extends Loop {
  /** Reading the clock costs as much as posting several messages, so a busy step is a long one. */
  private static final int PASSES_PER_STEP = 16;

  private final Sender[] senders;
  private final CompletionQueue completions;
  private final Window window;
  private final int txDepth;
  private final int postList;
  private final int signalEvery;
  private int turn;
  private long inFlight;

  StreamLoop(Lane lane, Requests requests) {
    Settings settings = requests.duty().settings();
    txDepth = settings.txDepth();
    postList = settings.postList();
    signalEvery = settings.signalEvery();
    completions = lane.sends();
    senders =
        IntStream.range(0, lane.queues().size())
            .mapToObj(i -> new Sender(i, lane.queues().get(i), requests))
            .toArray(Sender[]::new);
    // Unsignalled messages hold their place until a later one completes, on every queue pair at
    // once.
    long floor = signalEvery > postList ? 2L * senders.length * signalEvery : 2L * postList;
    window =
        new Window(
            floor, (long) senders.length * txDepth, requests.duty().workload().messageSizeBytes());
  }

  /**
   * One queue pair's requests and its place in the lap. A completion's id says whose it is, and how
   * many messages it retires.
   */
  private final class Sender {
    final Queue queue;
    final long idBase;
    final SendRequest quietList;
    final SendRequest signalledList;
    final SendRequest lastSignalled;
    long remaining;
    int queued;
    int unsignalled;

    Sender(int position, Queue queue, Requests requests) {
      this.queue = queue;
      Supplier<List<SendRequest>> newList =
          () -> Stream.generate(() -> requests.send(queue, queue.slot)).limit(postList).toList();
      List<SendRequest> signalled = newList.get();
      int spacing = Math.min(signalEvery, postList);
      idBase = ((long) position << Integer.SIZE) + spacing;
      for (int i = spacing - 1; i < postList; i += spacing) {
        signalled.get(i).signal();
        signalled.get(i).setId(idBase);
      }
      signalledList = SendRequest.chain(signalled);
      lastSignalled = signalled.getLast();
      quietList = signalEvery > postList ? SendRequest.chain(newList.get()) : signalledList;
    }

    void postOneList() {
      remaining -= postList;
      queued += postList;
      SendRequest list = quietList;
      if (unsignalled + postList >= signalEvery || remaining == 0) {
        lastSignalled.setId(idBase + unsignalled);
        list = signalledList;
        unsignalled = 0;
      } else {
        unsignalled += postList;
      }
      queue.pair.post(list);
    }
  }

  @Override
  void begin(long iterations) {
    for (Sender sender : senders) {
      sender.remaining = iterations;
    }
  }

  @Override
  void step() {
    for (int pass = 0; pass < PASSES_PER_STEP; pass++) {
      postWhatFits();
      if (inFlight == 0 || !reap()) {
        return;
      }
    }
  }

  @Override
  void windDown() {
    for (Sender sender : senders) {
      // Unsignalled messages need one signalled list after them, or their end would go unseen.
      sender.remaining = sender.unsignalled == 0 ? 0 : postList;
    }
  }

  @Override
  boolean isDone() {
    if (inFlight > 0) {
      return false;
    }
    for (Sender sender : senders) {
      if (sender.remaining > 0) {
        return false;
      }
    }
    return true;
  }

  @Override
  Window window() {
    return window;
  }

  private void postWhatFits() {
    long room = window.messages() - inFlight;
    int next = turn;
    for (int passedOver = 0; room >= postList && passedOver < senders.length; ) {
      Sender sender = senders[next];
      next = next + 1 == senders.length ? 0 : next + 1;
      if (sender.remaining > 0 && sender.queued + postList <= txDepth) {
        sender.postOneList();
        room -= postList;
        passedOver = 0;
      } else {
        passedOver++;
      }
    }
    turn = next;
    inFlight = window.messages() - room;
  }

  private boolean reap() {
    int count = completions.pollOrSleep();
    long retired = 0;
    for (int i = 0; i < count; i++) {
      long id = completions.idOf(i);
      Sender sender = senders[(int) (id >>> Integer.SIZE)];
      sender.queued -= (int) id;
      sender.queue.sent += (int) id;
      retired += (int) id;
    }
    inFlight -= retired;
    completed += retired;
    return count > 0;
  }
}
