package io.rdmabench.runner.control;

import io.rdmabench.crds.report.Problem.Cause;
import io.rdmabench.crds.run.ControlAddress;
import io.rdmabench.crds.units.Times;
import io.rdmabench.runner.MeasurementException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.UnknownHostException;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Calls a peer, and keeps calling while it may still be starting. */
public final class Dialer {
  private static final Duration RETRY_DELAY = Duration.ofMillis(250);

  private Dialer() {}

  /**
   * Makes something of a new connection in the time that is left. If it fails on I/O, the call is
   * made again.
   */
  public interface Greeting<T> {
    T on(Socket socket, Duration left) throws IOException;
  }

  /**
   * Calls a runner. The peer's name is for messages. Gives up early once {@code stopped} says so.
   */
  public static Channel dial(
      String peer, ControlAddress address, Credentials credentials, BooleanSupplier stopped) {
    return keepCalling(
        peer,
        address,
        credentials.peerTimeout(),
        stopped,
        "Check that its runner (rdmabench serve) is running, and that no firewall drops TCP port %d."
            .formatted(address.port()),
        (socket, left) -> {
          new Handshake(socket, credentials.token(), left).asCaller();
          return new Channel(socket, peer, credentials.peerTimeout());
        });
  }

  /** Calls any program. The remedy is for when it never answers. */
  public static <T> T keepCalling(
      String peer,
      ControlAddress address,
      Duration timeout,
      BooleanSupplier stopped,
      String remedy,
      Greeting<T> greeting) {
    Instant deadline = Instant.now().plus(timeout);
    while (true) {
      var socket = new Socket();
      try {
        Duration left = Duration.between(Instant.now(), deadline).plus(RETRY_DELAY);
        socket.connect(
            new InetSocketAddress(address.host(), address.port()),
            (int) Math.max(1, left.toMillis()));
        return greeting.on(socket, left);
      } catch (MeasurementException refused) {
        Sockets.closeQuietly(socket);
        throw new MeasurementException(
            refused.kind(),
            address.label() + ": " + refused.getMessage(),
            refused.remedy(),
            /* placed= */ true);
      } catch (IOException e) {
        Sockets.closeQuietly(socket);
        if (e instanceof UnknownHostException) {
          throw lost(
              "The name %s does not resolve.".formatted(address.host()),
              "Check its spelling, or give an IP address.");
        } else if (stopped.getAsBoolean() || Instant.now().isAfter(deadline)) {
          throw lost(
              "%s did not answer on %s within %s: %s."
                  .formatted(peer, address.label(), Times.format(timeout), e.getMessage()),
              remedy);
        }
        LockSupport.parkNanos(RETRY_DELAY.toNanos());
      }
    }
  }

  private static MeasurementException lost(String message, String remedy) {
    return new MeasurementException(Cause.PeerLost, message, remedy, /* placed= */ true);
  }
}
