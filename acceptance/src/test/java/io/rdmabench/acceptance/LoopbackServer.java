package io.rdmabench.acceptance;

import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;

/** A TCP server on loopback that plays a part for each caller in turn, and then hangs up. */
final class LoopbackServer implements AutoCloseable {
  private final ServerSocket socket = new ServerSocket(0, 8, InetAddress.getLoopbackAddress());

  interface Part {
    void play(Socket caller) throws IOException;
  }

  LoopbackServer(Part part) throws IOException {
    Thread.ofPlatform()
        .daemon()
        .start(
            () -> {
              while (!socket.isClosed()) {
                try (Socket caller = socket.accept()) {
                  part.play(caller);
                } catch (IOException callerOrServerClosed) {
                  // The test looks at what the caller made of it.
                }
              }
            });
  }

  /** Listens to the end, and says nothing. */
  static void staySilent(Socket caller) throws IOException {
    caller.getInputStream().transferTo(OutputStream.nullOutputStream());
  }

  String address() {
    return "127.0.0.1:" + socket.getLocalPort();
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
