package io.rdmabench.runner.engine.loop;

import io.rdmabench.model.workload.Settings;
import io.rdmabench.runner.engine.setup.ConnectedQp;
import io.rdmabench.runner.engine.setup.Padded;
import io.rdmabench.runner.engine.setup.WorkRequestBuilder;
import io.rdmabench.runner.ffm.verbs.SendWr;
import java.util.List;

/**
 * Posts to one queue pair in a bandwidth test, applying perftest's tx_depth, post_list and cq_mod.
 * The lists of work requests are built beforehand. A wr_id holds the queue pair's index in its
 * upper half, and in its lower half the number of messages that its completion retires.
 */
final class QpSender extends Padded {
  private final int qpIndex;
  private final ConnectedQp connected;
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

  QpSender(int qpIndex, ConnectedQp connected, WorkRequestBuilder builder) {
    Settings settings = builder.task().settings();
    this.qpIndex = qpIndex;
    this.connected = connected;
    txDepth = settings.txDepth();
    postList = settings.postList();
    int cqMod = settings.signalEvery();
    unsignaledPerSignaled = Math.ceilDiv(cqMod, postList) - 1;
    List<SendWr> signaled = newList(builder);
    int spacing = Math.min(cqMod, postList);
    for (int i = spacing - 1; i < postList; i += spacing) {
      signaled.get(i).setSignaled();
      signaled.get(i).setWrId(wrId(cqMod));
    }
    signaledList = SendWr.chain(signaled);
    unsignaledList = SendWr.chain(newList(builder));
    List<SendWr> last = newList(builder);
    finalWr = last.getLast();
    finalWr.setSignaled();
    finalList = SendWr.chain(last);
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

  /**
   * Stops posting, except for one signaled list after any unsignaled ones, whose completion would
   * otherwise go unseen.
   */
  void stopPosting() {
    remaining = listsSinceSignal == 0 ? 0 : postList;
  }

  boolean hasMore() {
    return remaining > 0;
  }

  /** Posts whole lists while they fit, up to this many messages. Returns the messages posted. */
  int post(long max) {
    int fitting = (int) Math.min(Math.min(max, remaining), txDepth - outstanding);
    boolean isLast = fitting == remaining && fitting > 0 && unsignaledPerSignaled > 0;
    int posted = postLists(isLast ? fitting - postList : fitting);
    if (isLast) {
      finalWr.setWrId(wrId((listsSinceSignal + 1) * postList));
      connected.qp.postSend(finalList);
      listsSinceSignal = 0;
      posted += postList;
    }
    remaining -= posted;
    outstanding += posted;
    connected.sent += posted;
    return posted;
  }

  int outstanding() {
    return outstanding;
  }

  void retire(int messages) {
    outstanding -= messages;
  }

  private int postLists(int max) {
    int lists = max / postList;
    if (unsignaledPerSignaled == 0) {
      connected.qp.postSend(signaledList, lists);
      return lists * postList;
    }
    int left = lists;
    while (listsSinceSignal + left > unsignaledPerSignaled) {
      int unsignaled = unsignaledPerSignaled - listsSinceSignal;
      connected.qp.postSend(unsignaledList, unsignaled);
      connected.qp.postSend(signaledList);
      listsSinceSignal = 0;
      left -= unsignaled + 1;
    }
    connected.qp.postSend(unsignaledList, left);
    listsSinceSignal += left;
    return lists * postList;
  }

  private long wrId(int messages) {
    return ((long) qpIndex << Integer.SIZE) + messages;
  }

  private List<SendWr> newList(WorkRequestBuilder builder) {
    return builder
        .sendWr(connected, connected.slot)
        .copies(builder.connection().local().scope(), postList);
  }
}
