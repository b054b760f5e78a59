package io.rdmabench.runner.perftest;

import io.rdmabench.crds.units.Times;
import io.rdmabench.runner.control.Sockets;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.time.Duration;
import org.apache.commons.lang3.ArrayUtils;

/**
 * The TCP connection to a perftest server. The client always sends first, and the server replies
 * with a message of the same kind. Each message is sent in one write, since the server reads it in
 * one read.
 */
final class PerftestSocket implements AutoCloseable {
  /**
   * How long to wait for a disconnect. A killed server's socket closes at nearly the same moment as
   * its queue pairs.
   */
  private static final Duration HANG_UP_DELAY = Duration.ofSeconds(1);

  private final Socket socket;
  private final Duration timeout;
  private final PerftestServer server;

  PerftestSocket(Socket socket, Duration timeout, PerftestServer server) throws IOException {
    this.socket = socket;
    this.timeout = timeout;
    this.server = server;
    socket.setTcpNoDelay(true);
  }

  byte[] exchange(byte[] ours) {
    send(ours);
    return read(ours.length);
  }

  void exchangeInt(int ours) {
    exchange(ByteBuffer.allocate(Integer.BYTES).putInt(ours).array());
  }

  void exchangeLong(long ours) {
    exchange(ByteBuffer.allocate(Long.BYTES).putLong(ours).array());
  }

  /** Exchanges one pingpong_dest. The server's may have a GID or not, whichever form ours has. */
  PingpongDest exchangeDest(PingpongDest ours) {
    send(ours.toBytes());
    byte[] message = read(PingpongDest.BYTES_WITHOUT_GID);
    if (message[message.length - 1] != 0) {
      message = ArrayUtils.addAll(message, read(PingpongDest.BYTES_WITH_GID - message.length));
    }
    return PingpongDest.parse(message)
        .orElseThrow(() -> server.mismatch("sent something other than the keys of a queue pair"));
  }

  /** Whether the server has disconnected. Call it only when no reply is expected. */
  boolean hasHungUp() {
    try {
      socket.setSoTimeout((int) HANG_UP_DELAY.toMillis());
      return socket.getInputStream().read() < 0;
    } catch (IOException e) {
      return !(e instanceof SocketTimeoutException);
    }
  }

  @Override
  public void close() {
    Sockets.closeQuietly(socket);
  }

  private void send(byte[] message) {
    try {
      socket.getOutputStream().write(message);
    } catch (IOException e) {
      throw server.lost("hung up");
    }
  }

  private byte[] read(int count) {
    try {
      return Sockets.read(socket, count, System.nanoTime() + timeout.toNanos());
    } catch (SocketTimeoutException e) {
      throw server.lost("fell silent for " + Times.format(timeout));
    } catch (IOException e) {
      throw server.lost("hung up");
    }
  }
}
