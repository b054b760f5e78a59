package io.rdmabench.runner.engine.tcp;

import io.rdmabench.runner.engine.loop.SteppedWorker;
import io.rdmabench.runner.ffm.NativeScope;
import io.rdmabench.runner.ffm.linux.SocketPoll;
import java.util.List;
import org.HdrHistogram.Histogram;

/** Times each message until its answer has come, on one connection after another: tcp_lat. */
final class TcpPing implements SteppedWorker.Traffic {
  final Histogram roundTrips = SteppedWorker.newHistogram();
  private final TcpStream[] streams;
  private final SocketPoll poll;
  private int current;
  private long remaining;
  private long startNanos;
  private boolean isSending;
  private boolean isWaiting;

  TcpPing(NativeScope scope, List<TcpStream> streams) {
    this.streams = streams.toArray(TcpStream[]::new);
    poll = new SocketPoll(scope, 1);
  }

  @Override
  public void begin(long iterations) {
    roundTrips.reset();
    remaining = iterations * streams.length;
  }

  @Override
  public int step() {
    TcpStream stream = streams[current];
    if (!isWaiting) {
      if (remaining == 0) {
        return 0;
      }
      remaining--;
      isWaiting = true;
      isSending = true;
      startNanos = System.nanoTime();
    }
    isSending = isSending && !stream.send();
    poll.watch(0, stream.socket, isSending);
    poll.await();
    if (isSending || !stream.receive()) {
      return 0;
    }
    roundTrips.recordValue(System.nanoTime() - startNanos);
    isWaiting = false;
    current = (current + 1) % streams.length;
    return 1;
  }

  @Override
  public void stopPosting() {
    remaining = 0;
  }

  @Override
  public boolean isDone() {
    return !isWaiting && remaining == 0;
  }
}
