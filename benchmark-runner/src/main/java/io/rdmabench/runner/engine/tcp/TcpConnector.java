package io.rdmabench.runner.engine.tcp;

import io.rdmabench.crds.units.Times;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.measurement.Problem;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.RunnerClock;
import io.rdmabench.runner.control.ControlChannel;
import io.rdmabench.runner.ffm.NativeMemory;
import io.rdmabench.runner.ffm.NativeScope;
import io.rdmabench.runner.ffm.linux.TcpSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Makes the connections of a measurement. The server listens only until it has them all. It takes
 * those that come from the client's address, and start with a secret from the control channel.
 */
final class TcpConnector {
  /** Long enough for ARP to give up, and for a SYN to be sent three times. */
  static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(6);

  /** A range, since the flows of an incast connect at once. Reason.TcpUnreachable names it too. */
  static final int FIRST_PORT = 18521;

  static final int LAST_PORT = 18648;

  private static final int SECRET_BYTES = 16;
  private static final int GREETING_BYTES = SECRET_BYTES + Integer.BYTES;
  private static final int MAX_UNKNOWN_CALLERS = 64;
  private static final SecureRandom RANDOM = new SecureRandom();

  private final NativeScope scope;
  private final ControlChannel channel;
  private final TcpInterface own;
  private final InetAddress peer;
  private final int count;
  private final long greeting;

  /** Where the server listens, and what the client must say there. */
  record Listening(int port, String secret) {}

  TcpConnector(
      NativeScope scope, ControlChannel channel, TcpInterface own, InetAddress peer, int count) {
    this.scope = scope;
    this.channel = channel;
    this.own = own;
    this.peer = peer;
    this.count = count;
    greeting = scope.allocate(GREETING_BYTES);
  }

  static MeasurementException unreachable(String message) {
    return new MeasurementException(
        Problem.Cause.Unreachable, message, Reason.TcpUnreachable.remedy());
  }

  List<TcpSocket> connect() {
    Listening listening = channel.receive(Listening.class);
    byte[] secret = HexFormat.of().parseHex(listening.secret());
    if (listening.port() < FIRST_PORT
        || listening.port() > LAST_PORT
        || secret.length != SECRET_BYTES) {
      throw MeasurementException.setup(
          "The peer named a port or a secret that is not valid.",
          "Run the same release on both ends.");
    }
    var target = new InetSocketAddress(peer, listening.port());
    var sockets = new ArrayList<TcpSocket>();
    for (int index = 0; index < count; index++) {
      sockets.add(TcpSocket.connect(scope, own.address(), own.name(), target));
    }
    long deadlineNanos = System.nanoTime() + CONNECT_TIMEOUT.toNanos();
    for (int index = 0; index < count; index++) {
      NativeMemory.write(
          greeting,
          ByteBuffer.allocate(GREETING_BYTES).put(secret).putInt(index).array(),
          GREETING_BYTES);
      while (sockets.get(index).send(greeting, GREETING_BYTES) == 0) {
        pause(
            deadlineNanos,
            "TCP port %d did not answer in %s."
                .formatted(listening.port(), Times.format(CONNECT_TIMEOUT)));
      }
    }
    return sockets;
  }

  /** Returns the connections in the client's order. */
  List<TcpSocket> accept() {
    for (int port = FIRST_PORT; port <= LAST_PORT; port++) {
      try (TcpSocket listener =
          TcpSocket.listen(
              new InetSocketAddress(own.address(), port),
              own.name(),
              count + MAX_UNKNOWN_CALLERS)) {
        if (listener != null) {
          byte[] secret = new byte[SECRET_BYTES];
          RANDOM.nextBytes(secret);
          channel.send(new Listening(port, HexFormat.of().formatHex(secret)));
          return acceptAll(listener, port, secret);
        }
      }
    }
    throw MeasurementException.setup(
        "TCP ports %d to %d are all in use.".formatted(FIRST_PORT, LAST_PORT),
        "See with ss -tlnp what listens there.");
  }

  private List<TcpSocket> acceptAll(TcpSocket listener, int port, byte[] secret) {
    var known = new TreeMap<Integer, TcpSocket>();
    var unknown = new ArrayDeque<TcpSocket>();
    // The client gives up first, since it knows more of why.
    long deadlineNanos = System.nanoTime() + CONNECT_TIMEOUT.plusSeconds(2).toNanos();
    try {
      while (known.size() < count) {
        for (int i = 0; i < MAX_UNKNOWN_CALLERS; i++) {
          TcpSocket.Accepted caller = listener.accept();
          if (caller == null) {
            break;
          } else if (caller.source().equals(peer)) {
            unknown.add(caller.socket());
          } else {
            caller.socket().close();
          }
        }
        unknown.removeIf(socket -> settle(socket, secret, known));
        while (unknown.size() > count + MAX_UNKNOWN_CALLERS) {
          unknown.remove().close();
        }
        if (known.size() < count) {
          pause(
              deadlineNanos,
              "Only %d of %d connections reached TCP port %d."
                  .formatted(known.size(), count, port));
        }
      }
    } finally {
      unknown.forEach(TcpSocket::close);
    }
    return List.copyOf(known.values());
  }

  /** Keeps or closes a caller that has spoken, and returns whether it has. */
  private boolean settle(TcpSocket socket, byte[] secret, Map<Integer, TcpSocket> known) {
    long bytes;
    try {
      bytes = socket.receive(greeting, GREETING_BYTES);
    } catch (MeasurementException hungUp) {
      bytes = -1;
    }
    if (bytes == 0) {
      return false;
    }
    byte[] said = NativeMemory.bytesAt(greeting, GREETING_BYTES);
    int index = ByteBuffer.wrap(said).getInt(SECRET_BYTES);
    if (bytes == GREETING_BYTES
        && MessageDigest.isEqual(secret, Arrays.copyOf(said, SECRET_BYTES))
        && index >= 0
        && index < count
        && known.putIfAbsent(index, socket) == null) {
      scope.onClose(socket::close);
    } else {
      socket.close();
    }
    return true;
  }

  private void pause(long deadlineNanos, String whenLate) {
    channel.check();
    if (System.nanoTime() - deadlineNanos > 0) {
      throw unreachable(whenLate);
    }
    RunnerClock.SYSTEM.sleep(Duration.ofMillis(1));
  }
}
