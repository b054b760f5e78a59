package io.rdmabench.runner.engine;

import io.rdmabench.crds.run.Settings;
import io.rdmabench.runner.ffm.SendRequest;
import java.util.List;
import java.util.stream.Stream;

/**
 * One queue pair of a stream: its post lists, built beforehand, and its place in the lap. A
 * completion's id says whose it is, and how many messages it retires.
 */
final class Sender {
  private final int position;
  private final Queue queue;
  private final int txDepth;
  private final int postList;
  private final int quietListsPerSignal;
  private final SendRequest quietList;
  private final SendRequest signalledList;
  private final SendRequest closingList;
  private final SendRequest closingRequest;
  private long remaining;
  private int queued;
  private int unsignalledLists;

  Sender(int position, Queue queue, Requests builder) {
    Settings settings = builder.duty().settings();
    this.position = position;
    this.queue = queue;
    txDepth = settings.txDepth();
    postList = settings.postList();
    int signalEvery = settings.signalEvery();
    quietListsPerSignal = Math.ceilDiv(signalEvery, postList) - 1;
    List<SendRequest> signalled = newList(builder);
    int spacing = Math.min(signalEvery, postList);
    for (int i = spacing - 1; i < postList; i += spacing) {
      signalled.get(i).signal();
      signalled.get(i).setId(idRetiring(signalEvery));
    }
    signalledList = SendRequest.chain(signalled);
    quietList = SendRequest.chain(newList(builder));
    List<SendRequest> closing = newList(builder);
    closingRequest = closing.getLast();
    closingRequest.signal();
    closingList = SendRequest.chain(closing);
  }

  static int positionOf(long id) {
    return (int) (id >>> Integer.SIZE);
  }

  static int messagesOf(long id) {
    return (int) id;
  }

  void begin(long messages) {
    remaining = messages;
  }

  /** Unsignalled messages need one signalled list after them, or their end would go unseen. */
  void windDown() {
    remaining = unsignalledLists == 0 ? 0 : postList;
  }

  boolean hasMore() {
    return remaining > 0;
  }

  /** Posts as many whole lists as fit, up to this many messages, and returns how many messages. */
  int post(long most) {
    int fitting = (int) Math.min(Math.min(most, remaining), txDepth - queued);
    boolean closes = fitting == remaining && fitting > 0 && quietListsPerSignal > 0;
    int posted = postLists(closes ? fitting - postList : fitting);
    if (closes) {
      closingRequest.setId(idRetiring((unsignalledLists + 1) * postList));
      queue.pair.post(closingList);
      unsignalledLists = 0;
      posted += postList;
    }
    remaining -= posted;
    queued += posted;
    queue.sent += posted;
    return posted;
  }

  void retire(int messages) {
    queued -= messages;
  }

  private int postLists(int most) {
    int lists = most / postList;
    if (quietListsPerSignal == 0) {
      queue.pair.post(signalledList, lists);
      return lists * postList;
    }
    int left = lists;
    while (unsignalledLists + left > quietListsPerSignal) {
      int quiet = quietListsPerSignal - unsignalledLists;
      queue.pair.post(quietList, quiet);
      queue.pair.post(signalledList);
      unsignalledLists = 0;
      left -= quiet + 1;
    }
    queue.pair.post(quietList, left);
    unsignalledLists += left;
    return lists * postList;
  }

  private long idRetiring(int messages) {
    return ((long) position << Integer.SIZE) + messages;
  }

  private List<SendRequest> newList(Requests builder) {
    return Stream.generate(() -> builder.send(queue, queue.slot)).limit(postList).toList();
  }
}
