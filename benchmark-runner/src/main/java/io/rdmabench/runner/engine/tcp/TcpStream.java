package io.rdmabench.runner.engine.tcp;

import io.rdmabench.crds.units.Sizes;
import io.rdmabench.runner.ffm.linux.TcpSocket;

/** One connection, cut into messages. One thread may send on it while another receives. */
final class TcpStream {
  /** Keeps a system call short, so that it is not taken for a pause of its thread. */
  private static final long MAX_BYTES_PER_CALL = 4 * Sizes.MIB;

  final TcpSocket socket;

  /** The whole messages since {@link #restartCounts}. */
  long sent;

  long received;

  private final long source;
  private final long sink;
  private final long messageBytes;
  private long sendOffset;
  private long receiveOffset;
  private boolean hasEnded;

  /** The source and the sink are the addresses of one message each. */
  TcpStream(TcpSocket socket, long source, long sink, long messageBytes) {
    this.socket = socket;
    this.source = source;
    this.sink = sink;
    this.messageBytes = messageBytes;
  }

  /** Sends more of a message, and returns whether that was its end. */
  boolean send() {
    sendOffset +=
        socket.send(source + sendOffset, Math.min(messageBytes - sendOffset, MAX_BYTES_PER_CALL));
    if (sendOffset < messageBytes) {
      return false;
    }
    sendOffset = 0;
    sent++;
    return true;
  }

  /** Receives more of a message, and returns whether that was its end. */
  boolean receive() {
    long bytes =
        socket.receive(
            sink + receiveOffset, Math.min(messageBytes - receiveOffset, MAX_BYTES_PER_CALL));
    hasEnded = bytes < 0;
    receiveOffset += Math.max(0, bytes);
    if (receiveOffset < messageBytes) {
      return false;
    }
    receiveOffset = 0;
    received++;
    return true;
  }

  boolean isWithinSend() {
    return sendOffset > 0;
  }

  /** Whether the peer has finished sending, and all of it has been received. */
  boolean hasEnded() {
    return hasEnded;
  }

  void restartCounts() {
    sent = 0;
    received = 0;
  }
}
