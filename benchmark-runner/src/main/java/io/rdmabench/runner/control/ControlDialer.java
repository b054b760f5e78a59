package io.rdmabench.runner.control;

import static java.util.Objects.requireNonNullElse;

import io.rdmabench.crds.units.Times;
import io.rdmabench.model.measurement.Problem.Cause;
import io.rdmabench.model.workload.ControlAddress;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.RunnerClock;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.UnknownHostException;
import java.time.Duration;
import java.time.Instant;

/** Connects to a peer, and retries while the peer may still be starting. */
public final class ControlDialer {
  private static final Duration RETRY_DELAY = Duration.ofMillis(250);

  private ControlDialer() {}

  /** Sets up a new connection in the time that is left. An IOException causes a retry. */
  public interface SocketHandler<T> {
    T handle(Socket socket, Duration left) throws IOException;
  }

  /**
   * Connects to a runner and authenticates. The peer's name appears in messages. The signal cancels
   * the attempt, and later closes the channel.
   */
  public static ControlChannel dial(
      String peer, ControlAddress address, ControlConfig config, StopSignal stop) {
    return dialWithRetries(
        peer,
        address,
        config.peerTimeout(),
        config.clock(),
        stop,
        "Check that its runner or rdmabench serve is running, and that no firewall drops TCP port %d. With --hosts, --control-interface chooses another network."
            .formatted(address.port()),
        (socket, left) -> {
          new TokenHandshake(socket, config.token(), left).asClient();
          return new ControlChannel(socket, peer, config, stop, /* dialed= */ true);
        });
  }

  /** Connects to any TCP server. The remedy is reported if the server never answers. */
  public static <T> T dialWithRetries(
      String peer,
      ControlAddress address,
      Duration timeout,
      RunnerClock clock,
      StopSignal stop,
      String remedy,
      SocketHandler<T> handler) {
    Instant deadline = clock.instant().plus(timeout);
    while (true) {
      var socket = new Socket();
      try (var _ = stop.whenRaised(() -> Sockets.closeQuietly(socket))) {
        Duration left = Duration.between(clock.instant(), deadline).plus(RETRY_DELAY);
        socket.connect(
            new InetSocketAddress(address.host(), address.port()),
            (int) Math.max(1, left.toMillis()));
        return handler.handle(socket, left);
      } catch (MeasurementException refused) {
        Sockets.closeQuietly(socket);
        throw new MeasurementException(
            refused.kind(),
            address.label() + ": " + refused.getMessage(),
            refused.remedy(),
            /* namesLocation= */ true);
      } catch (IOException e) {
        Sockets.closeQuietly(socket);
        if (e instanceof UnknownHostException) {
          throw lost(
              "The name %s does not resolve.".formatted(address.host()),
              "Check its spelling, or give an IP address.");
        } else if (stop.isRaised() || clock.instant().isAfter(deadline)) {
          // The JDK gives no message if the time runs out before it has begun to connect.
          String why = requireNonNullElse(e.getMessage(), "Connect timed out");
          throw lost(
              "%s did not answer on %s within %s: %s."
                  .formatted(peer, address.label(), Times.format(timeout), why),
              remedy);
        }
        clock.sleep(RETRY_DELAY);
      }
    }
  }

  private static MeasurementException lost(String message, String remedy) {
    return new MeasurementException(Cause.PeerLost, message, remedy, /* namesLocation= */ true);
  }
}
