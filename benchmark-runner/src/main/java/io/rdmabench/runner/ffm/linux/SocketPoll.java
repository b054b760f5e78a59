package io.rdmabench.runner.ffm.linux;

import io.rdmabench.runner.ffm.Downcalls;
import io.rdmabench.runner.ffm.Libc;
import io.rdmabench.runner.ffm.NativeScope;
import io.rdmabench.runner.ffm.Struct;
import io.rdmabench.runner.ffm.StructField;
import java.lang.foreign.MemorySegment;

/** Waits for some of several sockets, without allocating. Constants are from poll.h. */
public final class SocketPoll {
  static final int POLLIN = 1;
  static final int POLLOUT = 4;

  /** It is short, so that a waiting thread soon notices a stop. */
  private static final int WAIT_MILLIS = 20;

  private static final MemorySegment POLL = Libc.LIBRARY.symbol("poll");

  private final long requests;
  private final int count;

  @Struct("pollfd")
  interface PollFd {
    int BYTES = 8;
    StructField FD = new StructField("fd", 0, 4);
    StructField EVENTS = new StructField("events", 4, 2);
    StructField RETURNED_EVENTS = new StructField("revents", 6, 2);
  }

  public SocketPoll(NativeScope scope, int count) {
    this.count = count;
    requests = scope.allocate((long) count * PollFd.BYTES);
  }

  /** Has the next wait end when this socket can send, or else when it has received. */
  public void watch(int index, TcpSocket socket, boolean toSend) {
    PollFd.FD.set(request(index), socket.descriptor);
    PollFd.EVENTS.set(request(index), toSend ? POLLOUT : POLLIN);
  }

  public void ignore(int index) {
    PollFd.FD.set(request(index), -1);
  }

  /** Sleeps briefly, or until a socket is ready. After a signal, any may seem ready. */
  public void await() {
    Downcalls.withErrno(POLL, requests, count, WAIT_MILLIS, 0, 0, 0);
  }

  /** Whether the last wait found it ready, or failed. */
  public boolean isReady(int index) {
    return PollFd.RETURNED_EVENTS.get(request(index)) != 0;
  }

  private long request(int index) {
    return requests + (long) index * PollFd.BYTES;
  }
}
