package io.rdmabench.runner.control;

import io.rdmabench.runner.MeasurementException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;

/** Accepts peers. Each gets a thread of its own, so a caller without the token holds nobody up. */
public final class ControlListener implements AutoCloseable {
  /**
   * Beyond it the oldest is dropped. A real peer is done in one round trip, and calls again if it
   * is not.
   */
  static final int MAX_HANDSHAKES = 256;

  private static final Duration LOG_INTERVAL = Duration.ofSeconds(1);

  private final BlockingQueue<Socket> unauthenticated = new LinkedBlockingQueue<>(MAX_HANDSHAKES);
  private final AtomicReference<Instant> quietUntil = new AtomicReference<>(Instant.MIN);
  private final ServerSocket socket;
  private final ControlConfig credentials;
  private final Consumer<ControlChannel> service;
  private final Semaphore peerPermits;
  private final Consumer<String> log;

  private ControlListener(
      ServerSocket socket,
      ControlConfig credentials,
      Consumer<ControlChannel> service,
      int mostPeers,
      Consumer<String> log) {
    this.socket = socket;
    this.credentials = credentials;
    this.service = service;
    peerPermits = new Semaphore(mostPeers);
    this.log = log;
  }

  /** For one run, whose plan bounds its peers. */
  public static ControlListener start(
      InetSocketAddress address,
      ControlConfig credentials,
      Consumer<ControlChannel> service,
      Consumer<String> log) {
    return start(address, credentials, service, Integer.MAX_VALUE, log);
  }

  /** Serves so many peers at once, and hangs up on more. */
  public static ControlListener start(
      InetSocketAddress address,
      ControlConfig credentials,
      Consumer<ControlChannel> service,
      int mostPeers,
      Consumer<String> log) {
    try {
      var listener =
          new ControlListener(
              new ServerSocket(address.getPort(), 1024, address.getAddress()),
              credentials,
              service,
              mostPeers,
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
        while (!unauthenticated.offer(caller)) {
          Optional.ofNullable(unauthenticated.poll()).ifPresent(Sockets::closeQuietly);
        }
        Thread.ofVirtual().start(() -> authenticate(caller));
      } catch (IOException closedOrOutOfFiles) {
        credentials.clock().sleep(Duration.ofMillis(100));
      }
    }
  }

  private void authenticate(Socket caller) {
    String name = caller.getInetAddress().getHostAddress();
    try {
      new TokenHandshake(caller, credentials.token(), credentials.peerTimeout()).asServer();
      unauthenticated.remove(caller);
      if (!peerPermits.tryAcquire()) {
        throw new IOException("too many peers are connected");
      }
      // Native calls read errno from their thread, so the service needs a real one.
      Thread.ofPlatform().name("peer " + name).daemon().start(() -> serve(caller, name));
    } catch (IOException | MeasurementException e) {
      unauthenticated.remove(caller);
      // A flood of strangers must not push the run's own lines out of the log.
      Instant now = credentials.clock().instant();
      if (now.isAfter(
          quietUntil.getAndUpdate(until -> now.isAfter(until) ? now.plus(LOG_INTERVAL) : until))) {
        log.accept("Turned away %s: %s".formatted(name, e.getMessage()));
      }
      Sockets.closeQuietly(caller);
    }
  }

  private void serve(Socket caller, String name) {
    try (var channel = new ControlChannel(caller, name, credentials, new StopSignal())) {
      service.accept(channel);
    } catch (IOException alreadyGone) {
      Sockets.closeQuietly(caller);
    } finally {
      peerPermits.release();
    }
  }
}
