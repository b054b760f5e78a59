package io.rdmabench.runner.control;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.rdmabench.model.workload.ControlAddress;
import io.rdmabench.runner.MeasurementException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** How a listener on loopback treats clients without the token, and peers that misbehave. */
class ControlListenerTest {
  private static final ControlConfig CONFIG = new ControlConfig("secret", Duration.ofSeconds(60));
  private static final String KEY = "the memory key";

  record Offer(String key) {}

  private static ControlListener listen(Consumer<ControlChannel> service, Consumer<String> log) {
    return ControlListener.start(
        new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), CONFIG, service, log);
  }

  private static Socket connect(ControlListener listener) throws IOException {
    return new Socket(InetAddress.getLoopbackAddress(), listener.port());
  }

  private static String keyFrom(ControlListener listener) {
    try (ControlChannel channel =
        ControlDialer.dial(
            "server", new ControlAddress("127.0.0.1", listener.port()), CONFIG, new StopSignal())) {
      return channel.receive(Offer.class).key();
    }
  }

  @Test
  void aClientWithoutTheTokenGetsOnlyAGreetingAndZeros() throws IOException {
    try (ControlListener listener = listen(channel -> channel.send(new Offer(KEY)), _ -> {});
        Socket unauthenticated = connect(listener)) {
      byte[] greeting = unauthenticated.getInputStream().readNBytes(44);
      // Its own greeting, sent back, and a guess at the proof.
      unauthenticated.getOutputStream().write(Arrays.copyOf(greeting, 44 + 32));
      assertThat(unauthenticated.getInputStream().readAllBytes()).isEqualTo(new byte[32]);
      assertThat(keyFrom(listener)).isEqualTo(KEY);
    }
  }

  @Test
  void silentClientsHoldFewSocketsAndBlockNobody() throws IOException {
    var silent = new ArrayList<Socket>();
    var log = new CopyOnWriteArrayList<String>();
    try (ControlListener listener = listen(channel -> channel.send(new Offer(KEY)), log::add)) {
      for (int i = 0; i < ControlListener.MAX_HANDSHAKES + 50; i++) {
        silent.add(connect(listener));
      }
      assertThat(keyFrom(listener)).isEqualTo(KEY);
      silent.getFirst().setSoTimeout(30_000);
      assertThat(silent.getFirst().getInputStream().readAllBytes()).hasSizeLessThanOrEqualTo(44);
      assertThat(log).hasSizeLessThan(50);
    } finally {
      silent.forEach(Sockets::closeQuietly);
    }
  }

  @Test
  void aDamagedMessageIsReadOrRefusedAndNeverHangs() throws Exception {
    BlockingQueue<Object> ends = new LinkedBlockingQueue<>();
    byte[] json = "{\"type\":\"Offer\",\"body\":{\"key\":\"k\"}}".getBytes(UTF_8);
    byte[] whole = ByteBuffer.allocate(4 + json.length).putInt(json.length).put(json).array();
    var random = new Random(8);
    var seen = new HashSet<Class<?>>();
    try (ControlListener listener =
        listen(
            channel ->
                ends.add(
                    requireNonNullElse(catchThrowable(() -> channel.receive(Offer.class)), "read")),
            _ -> {})) {
      for (int i = 0; i < 400; i++) {
        byte[] damaged = whole.clone();
        IntStream.range(0, random.nextInt(3))
            .forEach(
                _ ->
                    damaged[random.nextInt(damaged.length)] =
                        (byte) "\0{}[]\":,nul0\377".charAt(random.nextInt(13)));
        try (Socket peer = connect(listener)) {
          new TokenHandshake(peer, CONFIG.token(), CONFIG.peerTimeout()).asClient();
          peer.getOutputStream().write(damaged);
          peer.shutdownOutput();
          seen.add(
              requireNonNull(ends.poll(60, TimeUnit.SECONDS), () -> new String(damaged, UTF_8))
                  .getClass());
        }
      }
    }
    assertThat(seen).containsExactlyInAnyOrder(String.class, MeasurementException.class);
  }

  @Test
  void peersBeyondTheLimitAreDisconnectedUntilOneLeaves() {
    Consumer<ControlChannel> holdsOn =
        channel -> {
          channel.send(new Offer(KEY));
          catchThrowable(() -> channel.receive(Offer.class));
        };
    try (ControlListener listener =
        ControlListener.start(
            new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
            CONFIG,
            holdsOn,
            1,
            _ -> {})) {
      try (ControlChannel first =
          ControlDialer.dial(
              "server",
              new ControlAddress("127.0.0.1", listener.port()),
              CONFIG,
              new StopSignal())) {
        assertThat(first.receive(Offer.class).key()).isEqualTo(KEY);
        assertThatThrownBy(() -> keyFrom(listener)).isInstanceOf(MeasurementException.class);
      }
      // The permit is released just after the socket is closed.
      assertThat(
              IntStream.range(0, 10_000)
                  .anyMatch(_ -> catchThrowable(() -> keyFrom(listener)) == null))
          .isTrue();
    }
  }
}
