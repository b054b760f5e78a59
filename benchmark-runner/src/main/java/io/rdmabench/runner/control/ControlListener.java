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

/** Accepts control connections, each on its own thread so that a bad client blocks nobody. */
public final class ControlListener implements AutoCloseable {
  /**
   * The limit on unauthenticated connections, beyond which the oldest is closed. A real peer needs
   * one round trip, and retries if it is dropped.
   */
  static final int MAX_HANDSHAKES = 256;

  /**
   * The control port outside a cluster. It is near perftest's 18515, so one firewall rule can cover
   * both.
   */
  public static final int DEFAULT_PORT = 18520;

  private static final int BACKLOG = 1024;
  private static final Duration LOG_INTERVAL = Duration.ofSeconds(1);

  private final BlockingQueue<Socket> unauthenticated = new LinkedBlockingQueue<>(MAX_HANDSHAKES);
  private final AtomicReference<Instant> quietUntil = new AtomicReference<>(Instant.MIN);
  private final ServerSocket socket;
  private final ControlConfig config;
  private final Consumer<ControlChannel> service;
  private final Semaphore peerPermits;
  private final Consumer<String> log;

  private ControlListener(
      InetSocketAddress address,
      ControlConfig config,
      Consumer<ControlChannel> service,
      int maxPeers,
      Consumer<String> log)
      throws IOException {
    socket = new ServerSocket(address.getPort(), BACKLOG, address.getAddress());
    this.config = config;
    this.service = service;
    peerPermits = new Semaphore(maxPeers);
    this.log = log;
  }

  /** Listens with no limit on peers, for a single run whose plan limits them. */
  public static ControlListener start(
      InetSocketAddress address,
      ControlConfig config,
      Consumer<ControlChannel> service,
      Consumer<String> log) {
    return start(address, config, service, Integer.MAX_VALUE, log);
  }

  /** Listens, and closes the connections of peers beyond the limit. */
  public static ControlListener start(
      InetSocketAddress address,
      ControlConfig config,
      Consumer<ControlChannel> service,
      int maxPeers,
      Consumer<String> log) {
    try {
      var listener = new ControlListener(address, config, service, maxPeers, log);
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
        Socket client = socket.accept();
        while (!unauthenticated.offer(client)) {
          Optional.ofNullable(unauthenticated.poll()).ifPresent(Sockets::closeQuietly);
        }
        startThreadFor(client);
      } catch (IOException closedOrOutOfFiles) {
        config.clock().sleep(Duration.ofMillis(100));
      }
    }
  }

  /**
   * It is no virtual thread, since native calls keep errno for each platform thread, and the poller
   * of virtual threads would hold up the JVM's exit for 0.3 s.
   */
  private void startThreadFor(Socket client) {
    try {
      Thread.ofPlatform().name("peer").daemon().start(() -> authenticate(client));
    } catch (OutOfMemoryError atLimitOfThreads) {
      // A real peer dials again.
      unauthenticated.remove(client);
      Sockets.closeQuietly(client);
    }
  }

  private void authenticate(Socket client) {
    String name = client.getInetAddress().getHostAddress();
    try {
      new TokenHandshake(client, config.token(), config.peerTimeout()).asServer();
      unauthenticated.remove(client);
      if (!peerPermits.tryAcquire()) {
        throw new IOException("too many peers are connected");
      }
    } catch (IOException | MeasurementException e) {
      unauthenticated.remove(client);
      // Rate-limit the log, so that a flood of bad connections cannot push out the run's own lines.
      Instant now = config.clock().instant();
      if (now.isAfter(
          quietUntil.getAndUpdate(until -> now.isAfter(until) ? now.plus(LOG_INTERVAL) : until))) {
        log.accept("Refused %s: %s".formatted(name, e.getMessage()));
      }
      Sockets.closeQuietly(client);
      return;
    }
    serve(client, name);
  }

  private void serve(Socket client, String name) {
    Thread.currentThread().setName("peer " + name);
    try (var channel =
        new ControlChannel(client, name, config, new StopSignal(), /* dialed= */ false)) {
      service.accept(channel);
    } catch (IOException alreadyGone) {
      Sockets.closeQuietly(client);
    } finally {
      peerPermits.release();
    }
  }
}
