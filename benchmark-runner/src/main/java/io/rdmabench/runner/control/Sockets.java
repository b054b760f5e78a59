package io.rdmabench.runner.control;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.net.Socket;
import java.util.concurrent.TimeUnit;

/** Socket helpers that the JDK lacks. */
public final class Sockets {
  private Sockets() {}

  /**
   * Reads exactly this many bytes before a {@link System#nanoTime} deadline. Unlike SO_TIMEOUT, a
   * peer cannot extend it by sending slowly.
   */
  public static byte[] read(Socket socket, int count, long deadlineNanos) throws IOException {
    byte[] bytes = new byte[count];
    for (int filled = 0; filled < count; ) {
      socket.setSoTimeout(
          (int) Math.max(1, TimeUnit.NANOSECONDS.toMillis(deadlineNanos - System.nanoTime())));
      int got = socket.getInputStream().read(bytes, filled, count - filled);
      if (got < 0) {
        throw new EOFException("it hung up during the handshake");
      }
      filled += got;
    }
    return bytes;
  }

  public static void closeQuietly(Closeable socket) {
    try {
      socket.close();
    } catch (IOException unimportant) {
      // Nothing more was to be sent on it.
    }
  }
}
