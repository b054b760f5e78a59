package io.rdmabench.runner.engine.tcp;

import io.rdmabench.runner.ffm.NativeScope;
import java.util.Arrays;
import java.util.List;

/** Sends as fast as the kernel takes it, like qperf's tcp_bw. */
final class TcpSender extends StreamRotation {
  private final long[] remaining;

  TcpSender(NativeScope scope, List<TcpStream> streams) {
    super(scope, streams);
    remaining = new long[streams.size()];
  }

  @Override
  public void begin(long iterations) {
    Arrays.fill(remaining, iterations);
  }

  @Override
  public void stopPosting() {
    for (int index = 0; index < streams.length; index++) {
      remaining[index] = streams[index].isWithinSend() ? 1 : 0;
    }
  }

  @Override
  public boolean isDone() {
    return !hasAnyWork();
  }

  @Override
  boolean hasWork(int index) {
    return remaining[index] > 0;
  }

  @Override
  boolean sendsNext(int index) {
    return true;
  }

  @Override
  boolean move(int index) {
    boolean isComplete = streams[index].send();
    remaining[index] -= isComplete ? 1 : 0;
    return isComplete;
  }
}
