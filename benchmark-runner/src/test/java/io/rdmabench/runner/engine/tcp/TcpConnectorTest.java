package io.rdmabench.runner.engine.tcp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.workload.ControlAddress;
import io.rdmabench.runner.control.ControlChannel;
import io.rdmabench.runner.control.ControlConfig;
import io.rdmabench.runner.control.ControlDialer;
import io.rdmabench.runner.control.ControlListener;
import io.rdmabench.runner.control.StopSignal;
import io.rdmabench.runner.ffm.NativeScope;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

/** Whom the data port takes, on loopback. */
class TcpConnectorTest {
  private static final ControlConfig CONFIG = new ControlConfig("secret", Duration.ofSeconds(60));
  private static final InetAddress OWN = InetAddress.ofLiteral("127.0.0.1");
  private static final InetAddress OTHER = InetAddress.ofLiteral("127.0.0.2");

  private final CompletableFuture<Integer> accepted = new CompletableFuture<>();

  private void acceptOne(ControlChannel channel) {
    try (var scope = new NativeScope()) {
      var own = new TcpInterface(OWN, "lo", 1500, List.of());
      accepted.complete(new TcpConnector(scope, channel, own, OWN, 1).accept().size());
    } catch (RuntimeException e) {
      accepted.completeExceptionally(e);
    }
  }

  private static Socket call(InetAddress from, int port, byte[] secret, int index)
      throws IOException {
    var socket = new Socket(OWN, port, from, 0);
    socket
        .getOutputStream()
        .write(
            ByteBuffer.allocate(secret.length + Integer.BYTES).put(secret).putInt(index).array());
    return socket;
  }

  private static void assertIsReset(InetAddress from, int port, byte[] secret, int index) {
    assertThatThrownBy(
            () -> {
              try (Socket socket = call(from, port, secret, index)) {
                socket.getInputStream().read();
              }
            })
        .isInstanceOf(SocketException.class);
  }

  @Test
  void onlyThePeersAddressWithTheSecretIsTakenAndOthersHoldNothingUp() throws Exception {
    try (var listener =
            ControlListener.start(new InetSocketAddress(OWN, 0), CONFIG, this::acceptOne, _ -> {});
        ControlChannel channel =
            ControlDialer.dial(
                "server",
                new ControlAddress("127.0.0.1", listener.port()),
                CONFIG,
                new StopSignal())) {
      TcpConnector.Listening listening = channel.receive(TcpConnector.Listening.class);
      int port = listening.port();
      byte[] secret = HexFormat.of().parseHex(listening.secret());

      try (var _ = new Socket(OWN, port)) {
        assertIsReset(OWN, port, new byte[secret.length], 0);
        assertIsReset(OWN, port, secret, 1);
        assertIsReset(OTHER, port, secret, 0);
        assertThat(accepted).isNotDone();

        try (var _ = call(OWN, port, secret, 0)) {
          assertThat(accepted.get(1, TimeUnit.MINUTES)).isOne();
        }
      }
    }
  }

  @Test
  void theRemedyNamesThePortsThatAreUsed() {
    assertThat(Reason.TcpUnreachable.remedy())
        .contains(TcpConnector.FIRST_PORT + " to " + TcpConnector.LAST_PORT);
  }
}
