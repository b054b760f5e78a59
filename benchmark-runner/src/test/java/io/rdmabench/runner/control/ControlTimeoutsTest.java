package io.rdmabench.runner.control;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.rdmabench.model.measurement.Problem.Cause;
import io.rdmabench.model.workload.ControlAddress;
import io.rdmabench.runner.FakeRunnerClock;
import io.rdmabench.runner.MeasurementException;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** No wait for a peer lasts for ever. Each peer is a socket of this test on loopback. */
@Timeout(60)
class ControlTimeoutsTest {
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

  private final FakeRunnerClock clock = new FakeRunnerClock();
  private final StopSignal stop = new StopSignal();

  record Ping() {}

  @Test
  void aClosedPortIsRetriedUntilThePeerTimeout() throws IOException {
    try (var bound = new Socket()) {
      bound.bind(new InetSocketAddress(LOOPBACK, 0));

      assertLost(
          dialFailure(bound.getLocalPort(), Duration.ofMinutes(1)),
          "did not answer on 127.0.0.1:" + bound.getLocalPort());
      assertThat(clock.elapsed()).isBetween(Duration.ofSeconds(60), Duration.ofSeconds(61));
    }
  }

  @Test
  void aSilentServerTimesOut() throws IOException {
    try (var silent = new ServerSocket(0, 8, LOOPBACK)) {
      MeasurementException failure = dialFailure(silent.getLocalPort(), Duration.ofMillis(1));

      assertLost(failure, "within 1ms: ");
      assertThat(failure).hasMessageEndingWith(" timed out.");
    }
  }

  @Test
  void aServerThatDisconnectsInTheHandshakeTimesOut() throws IOException {
    try (var server = new ServerSocket(0, 8, LOOPBACK)) {
      Thread.ofVirtual()
          .start(
              () -> {
                while (!server.isClosed()) {
                  try (Socket client = server.accept()) {
                    client.getOutputStream().write("rdmabench/1\n".getBytes(US_ASCII));
                    client.shutdownOutput();
                    client.getInputStream().transferTo(OutputStream.nullOutputStream());
                  } catch (IOException closed) {
                    // The test looks at what the caller made of it.
                  }
                }
              });

      assertLost(dialFailure(server.getLocalPort(), Duration.ofSeconds(2)), "within 2s");
    }
  }

  @Test
  void aStopEndsABlockedDial() throws IOException {
    try (var silent = new ServerSocket(0, 8, LOOPBACK)) {
      var failure =
          CompletableFuture.supplyAsync(
              () -> dialFailure(silent.getLocalPort(), Duration.ofHours(1)));
      try (var _ = silent.accept()) {
        stop.raise();

        assertThat(failure).succeedsWithin(Duration.ofSeconds(30)).isNotNull();
        assertThat(clock.elapsed()).isZero();
      }
    }
  }

  @Test
  void aLivePeerWithoutProgressHitsTheTimeLimit() {
    var config = new ControlConfig("secret", Duration.ofMinutes(1), clock);
    try (var listener =
            ControlListener.start(
                new InetSocketAddress(LOOPBACK, 0),
                config,
                channel -> {
                  channel.send(channel.receive(Ping.class));
                  var _ = catchThrowable(() -> channel.receive(Ping.class));
                },
                _ -> {});
        ControlChannel channel =
            ControlDialer.dial("server", address(listener.port()), config, stop)) {
      channel.setTimeLimit(Duration.ofMinutes(9));
      clock.sleep(Duration.ofMinutes(10));
      assertThat(channel.exchange(new Ping(), Ping.class)).isEqualTo(new Ping());

      clock.sleep(Duration.ofSeconds(1));

      assertThatThrownBy(() -> channel.receive(Ping.class))
          .hasMessageContaining("did not end within 10m");
    }
  }

  private MeasurementException dialFailure(int port, Duration peerTimeout) {
    var config = new ControlConfig("secret", peerTimeout, clock);
    return catchThrowableOfType(
        MeasurementException.class,
        () -> ControlDialer.dial("server", address(port), config, stop));
  }

  private static ControlAddress address(int port) {
    return new ControlAddress(LOOPBACK.getHostAddress(), port);
  }

  private static void assertLost(MeasurementException failure, String words) {
    assertThat(failure).hasMessageContaining(words);
    assertThat(failure.kind()).isEqualTo(Cause.PeerLost);
    assertThat(failure.remedy()).contains("rdmabench serve", "firewall");
  }
}
