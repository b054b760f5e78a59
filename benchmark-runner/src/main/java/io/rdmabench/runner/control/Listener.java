package io.rdmabench.runner.control;

import io.rdmabench.runner.MeasurementException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/** Accepts peers. Each gets a thread of its own, so a caller without the token holds nobody up. */
public final class Listener implements AutoCloseable {
  private final ServerSocket socket;
  private final Credentials credentials;
  private final Consumer<Channel> service;
  private final Consumer<String> log;

  private Listener(
      ServerSocket socket,
      Credentials credentials,
      Consumer<Channel> service,
      Consumer<String> log) {
    this.socket = socket;
    this.credentials = credentials;
    this.service = service;
    this.log = log;
  }

  public static Listener start(
      InetSocketAddress address,
      Credentials credentials,
      Consumer<Channel> service,
      Consumer<String> log) {
    try {
      var listener =
          new Listener(
              new ServerSocket(address.getPort(), 1024, address.getAddress()),
              credentials,
              service,
              log);
      Thread.ofPlatform().name("listener").daemon().start(listener::acceptAll);
      return listener;
    } catch (IOException e) {
      throw MeasurementException.setup(
          "Cannot listen on TCP port %d of %s: %s."
              .formatted(address.getPort(), address.getHostString(), e.getMessage()),
          "Choose another port or address, or end the program that holds it.");
    }
  }

  public int port() {
    return socket.getLocalPort();
  }

  @Override
  public void close() {
    Sockets.closeQuietly(socket);
  }

  private void acceptAll() {
    while (!socket.isClosed()) {
      try {
        Socket caller = socket.accept();
        Thread.ofVirtual().start(() -> admit(caller));
      } catch (IOException closedOrOutOfFiles) {
        LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
      }
    }
  }

  private void admit(Socket caller) {
    String name = caller.getInetAddress().getHostAddress();
    try {
      new Handshake(caller, credentials.token(), credentials.peerTimeout()).asListener();
      var channel = new Channel(caller, name, credentials.peerTimeout());
      // Native calls read errno from their thread, so the service needs a real one.
      Thread.ofPlatform()
          .name("peer " + name)
          .daemon()
          .start(
              () -> {
                try (channel) {
                  service.accept(channel);
                }
              });
    } catch (IOException | MeasurementException e) {
      log.accept("Turned away %s: %s".formatted(name, e.getMessage()));
      Sockets.closeQuietly(caller);
    }
  }
}
