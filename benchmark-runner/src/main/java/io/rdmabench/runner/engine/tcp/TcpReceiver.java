package io.rdmabench.runner.engine.tcp;

import io.rdmabench.runner.ffm.NativeScope;
import java.util.List;
import java.util.concurrent.Semaphore;

/**
 * Receives a stream, or in a ping-pong answers each message. The timed pass ends with the last byte
 * of its connections, so that no word on the control channel adds to its time.
 */
final class TcpReceiver extends StreamRotation {
  private static final long UNKNOWN = Long.MAX_VALUE;

  private final boolean replies;
  private final Semaphore begun = new Semaphore(0);
  private volatile long expected = UNKNOWN;
  private long completed;

  TcpReceiver(NativeScope scope, List<TcpStream> streams, boolean replies) {
    super(scope, streams);
    this.replies = replies;
  }

  /** Waits until its thread has begun a pass. */
  void awaitBegin() {
    begun.acquireUninterruptibly();
  }

  /** Ends a pass whose connections stay open. The session thread calls this during the pass. */
  void finishAfter(long messages) {
    expected = messages;
  }

  @Override
  public void begin(long iterations) {
    expected = UNKNOWN;
    completed = 0;
    begun.release();
  }

  @Override
  public void stopPosting() {}

  @Override
  public boolean isDone() {
    return completed >= expected || !hasAnyWork();
  }

  @Override
  boolean hasWork(int index) {
    return !streams[index].hasEnded();
  }

  @Override
  boolean sendsNext(int index) {
    return replies && streams[index].sent < streams[index].received;
  }

  @Override
  boolean move(int index) {
    TcpStream stream = streams[index];
    boolean isComplete = (sendsNext(index) || stream.receive()) && (!replies || stream.send());
    completed += isComplete ? 1 : 0;
    return isComplete;
  }
}
