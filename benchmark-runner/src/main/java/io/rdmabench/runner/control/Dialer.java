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

  /** The peer's name is for messages. Gives up early once {@code stopped} says so. */
  public static Channel dial(
      String peer, ControlAddress address, Credentials credentials, BooleanSupplier stopped) {
    Instant deadline = Instant.now().plus(credentials.peerTimeout());
    while (true) {
      var socket = new Socket();
      try {
        Duration left = Duration.between(Instant.now(), deadline).plus(RETRY_DELAY);
        socket.connect(
            new InetSocketAddress(address.host(), address.port()),
            (int) Math.max(1, left.toMillis()));
        new Handshake(socket, credentials.token(), left).asCaller();
        return new Channel(socket, peer, credentials.peerTimeout());
      } catch (MeasurementException refused) {
        Channel.closeQuietly(socket);
        throw new MeasurementException(
            refused.kind(), address.label() + ": " + refused.getMessage(), refused.remedy());
      } catch (IOException e) {
        Channel.closeQuietly(socket);
        if (e instanceof UnknownHostException) {
          throw new MeasurementException(
              Cause.PeerLost,
              "The name %s does not resolve.".formatted(address.host()),
              "Check its spelling, or give an IP address.");
        } else if (stopped.getAsBoolean() || Instant.now().isAfter(deadline)) {
          throw new MeasurementException(
              Cause.PeerLost,
              "%s did not answer on %s within %s: %s."
                  .formatted(
                      peer,
                      address.label(),
                      Times.format(credentials.peerTimeout()),
                      e.getMessage()),
              "Check that its runner (rdmabench serve) is running, and that no firewall drops TCP port %d."
                  .formatted(address.port()));
        }
        LockSupport.parkNanos(RETRY_DELAY.toNanos());
      }
    }
  }
}
