package io.rdmabench.acceptance;

import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;

/** A TCP server on loopback that runs a handler for each client in turn, and then disconnects. */
final class LoopbackServer implements AutoCloseable {
  private final ServerSocket socket = new ServerSocket(0, 8, InetAddress.getLoopbackAddress());

  interface Handler {
    void serve(Socket client) throws IOException;
  }

  LoopbackServer(Handler handler) throws IOException {
    Thread.ofPlatform()
        .daemon()
        .start(
            () -> {
              while (!socket.isClosed()) {
                try (Socket client = socket.accept()) {
                  handler.serve(client);
                } catch (IOException callerOrServerClosed) {
                  // The test checks the client's reaction.
                }
              }
            });
  }

  /** Reads until the client disconnects, and never replies. */
  static void staySilent(Socket client) throws IOException {
    client.getInputStream().transferTo(OutputStream.nullOutputStream());
  }

  String address() {
    return "127.0.0.1:" + socket.getLocalPort();
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
