package io.rdmabench.runner.engine.tcp;

import io.rdmabench.runner.engine.loop.SteppedWorker;
import io.rdmabench.runner.ffm.NativeScope;
import io.rdmabench.runner.ffm.linux.SocketPoll;
import java.util.List;

/** One thread's traffic on several connections, which take turns. It sleeps while none is ready. */
abstract class StreamRotation implements SteppedWorker.Traffic {
  final TcpStream[] streams;
  private final SocketPoll poll;
  private int next;
  private boolean mustPoll;
  private boolean wasPolled;

  StreamRotation(NativeScope scope, List<TcpStream> streams) {
    this.streams = streams.toArray(TcpStream[]::new);
    poll = new SocketPoll(scope, streams.size());
  }

  abstract boolean hasWork(int index);

  /** Whether the connection's next move is to send. Otherwise it is to receive. */
  abstract boolean sendsNext(int index);

  /** Moves some of a message, and returns whether that completed it. */
  abstract boolean move(int index);

  @Override
  public final int step() {
    if (next == streams.length) {
      beginTurn();
    }
    while (next < streams.length) {
      int index = next++;
      if (hasWork(index)) {
        boolean isComplete = (!wasPolled || poll.isReady(index)) && move(index);
        mustPoll |= !isComplete;
        return isComplete ? 1 : 0;
      }
    }
    return 0;
  }

  final boolean hasAnyWork() {
    for (int index = 0; index < streams.length; index++) {
      if (hasWork(index)) {
        return true;
      }
    }
    return false;
  }

  /** While every connection moves whole messages, asking which are ready only costs time. */
  private void beginTurn() {
    next = 0;
    wasPolled = mustPoll;
    mustPoll = false;
    if (wasPolled) {
      for (int index = 0; index < streams.length; index++) {
        if (hasWork(index)) {
          poll.watch(index, streams[index].socket, sendsNext(index));
        } else {
          poll.ignore(index);
        }
      }
      poll.await();
    }
  }
}
