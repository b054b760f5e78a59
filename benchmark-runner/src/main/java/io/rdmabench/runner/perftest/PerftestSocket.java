package io.rdmabench.runner.perftest;

import io.rdmabench.crds.units.Times;
import io.rdmabench.runner.control.Sockets;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.time.Duration;

/**
 * The TCP connection to a perftest server. The client always speaks first, and the server answers
 * with a message of the same kind. It takes a message only whole, in one read.
 */
final class PerftestSocket implements AutoCloseable {
  /** A killed server's queue pairs and its socket go at nearly the same moment. */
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

  int exchangeInt(int ours) {
    return ByteBuffer.wrap(exchange(ByteBuffer.allocate(Integer.BYTES).putInt(ours).array()))
        .getInt();
  }

  void exchangeLong(long ours) {
    exchange(ByteBuffer.allocate(Long.BYTES).putLong(ours).array());
  }

  /** The server's message may be the longer or the shorter kind, whichever ours is. */
  PingpongDest exchangeDest(PingpongDest ours) {
    send(ours.toBytes());
    var message = new ByteArrayOutputStream();
    byte[] start = read(PingpongDest.BYTES_WITHOUT_GID);
    message.writeBytes(start);
    if (start[start.length - 1] != 0) {
      message.writeBytes(read(PingpongDest.BYTES_WITH_GID - start.length));
    }
    return PingpongDest.parse(message.toByteArray())
        .orElseThrow(() -> server.mismatch("sent something other than the keys of a queue pair"));
  }

  /** Whether the server has gone. Call it only when no answer is due. */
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
