package io.rdmabench.runner.engine.loop;

import io.rdmabench.model.workload.Settings;
import io.rdmabench.runner.engine.setup.ConnectedQp;
import io.rdmabench.runner.engine.setup.WorkRequestBuilder;
import io.rdmabench.runner.ffm.verbs.SendWr;
import java.util.List;
import java.util.stream.Stream;

/**
 * One queue pair of a stream: its post lists, built beforehand, and its place in the lap. A
 * completion's id says whose it is, and how many messages it retires.
 */
final class QpSender {
  private final int qpIndex;
  private final ConnectedQp queue;
  private final int txDepth;
  private final int postList;
  private final int unsignaledPerSignaled;
  private final SendWr unsignaledList;
  private final SendWr signaledList;
  private final SendWr finalList;
  private final SendWr finalWr;
  private long remaining;
  private int outstanding;
  private int listsSinceSignal;

  QpSender(int position, ConnectedQp queue, WorkRequestBuilder builder) {
    Settings settings = builder.duty().settings();
    this.qpIndex = position;
    this.queue = queue;
    txDepth = settings.txDepth();
    postList = settings.postList();
    int signalEvery = settings.signalEvery();
    unsignaledPerSignaled = Math.ceilDiv(signalEvery, postList) - 1;
    List<SendWr> signalled = newList(builder);
    int spacing = Math.min(signalEvery, postList);
    for (int i = spacing - 1; i < postList; i += spacing) {
      signalled.get(i).setSignaled();
      signalled.get(i).setWrId(wrId(signalEvery));
    }
    signaledList = SendWr.chain(signalled);
    unsignaledList = SendWr.chain(newList(builder));
    List<SendWr> closing = newList(builder);
    finalWr = closing.getLast();
    finalWr.setSignaled();
    finalList = SendWr.chain(closing);
  }

  static int qpIndexOf(long id) {
    return (int) (id >>> Integer.SIZE);
  }

  static int messagesOf(long id) {
    return (int) id;
  }

  void begin(long messages) {
    remaining = messages;
  }

  /** Unsignalled messages need one signalled list after them, or their end would go unseen. */
  void stopPosting() {
    remaining = listsSinceSignal == 0 ? 0 : postList;
  }

  boolean hasMore() {
    return remaining > 0;
  }

  /** Posts as many whole lists as fit, up to this many messages, and returns how many messages. */
  int post(long most) {
    int fitting = (int) Math.min(Math.min(most, remaining), txDepth - outstanding);
    boolean closes = fitting == remaining && fitting > 0 && unsignaledPerSignaled > 0;
    int posted = postLists(closes ? fitting - postList : fitting);
    if (closes) {
      finalWr.setWrId(wrId((listsSinceSignal + 1) * postList));
      queue.qp.postSend(finalList);
      listsSinceSignal = 0;
      posted += postList;
    }
    remaining -= posted;
    outstanding += posted;
    queue.sent += posted;
    return posted;
  }

  void retire(int messages) {
    outstanding -= messages;
  }

  private int postLists(int most) {
    int lists = most / postList;
    if (unsignaledPerSignaled == 0) {
      queue.qp.postSend(signaledList, lists);
      return lists * postList;
    }
    int left = lists;
    while (listsSinceSignal + left > unsignaledPerSignaled) {
      int quiet = unsignaledPerSignaled - listsSinceSignal;
      queue.qp.postSend(unsignaledList, quiet);
      queue.qp.postSend(signaledList);
      listsSinceSignal = 0;
      left -= quiet + 1;
    }
    queue.qp.postSend(unsignaledList, left);
    listsSinceSignal += left;
    return lists * postList;
  }

  private long wrId(int messages) {
    return ((long) qpIndex << Integer.SIZE) + messages;
  }

  private List<SendWr> newList(WorkRequestBuilder builder) {
    return Stream.generate(() -> builder.sendWr(queue, queue.slot)).limit(postList).toList();
  }
}
