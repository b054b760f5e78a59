package io.rdmabench.runner.control;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.rdmabench.model.workload.ControlAddress;
import io.rdmabench.runner.FakeRunnerClock;
import io.rdmabench.runner.MeasurementException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** What a stop does to a measurement, by how far it has come. The peer is on loopback. */
@Timeout(60)
class ControlStopTest {
  private final FakeRunnerClock clock = new FakeRunnerClock();
  private final StopSignal stop = new StopSignal();
  private final CompletableFuture<ControlChannel> served = new CompletableFuture<>();
  private final CompletableFuture<Void> testEnded = new CompletableFuture<>();
  private ControlListener listener;
  private ControlChannel client;

  record Result() {}

  @BeforeEach
  void connect() {
    var config = new ControlConfig("secret", Duration.ofHours(1), clock);
    InetAddress loopback = InetAddress.getLoopbackAddress();
    listener =
        ControlListener.start(
            new InetSocketAddress(loopback, 0),
            config,
            channel -> {
              served.complete(channel);
              testEnded.join();
            },
            _ -> {});
    var address = new ControlAddress(loopback.getHostAddress(), listener.port());
    client = ControlDialer.dial("server", address, config, stop);
  }

  @AfterEach
  void close() {
    testEnded.complete(null);
    client.close();
    listener.close();
  }

  @Test
  void afterASecondBothEndsFinishAndCanStillTalk() {
    stopAfter(Duration.ofSeconds(1));

    await().atMost(Duration.ofSeconds(50)).until(served.join()::endsEarly);
    served.join().send(new Result());
    assertThat(client.endsEarly()).isTrue();
    assertThat(client.receive(Result.class)).isEqualTo(new Result());
  }

  @Test
  void thePeerHearsOfTheStopBeforeTheNextMessage() {
    ControlChannel server = served.join();
    stopAfter(Duration.ofSeconds(1));
    client.send(new Result());

    server.receive(Result.class);

    assertThat(server.endsEarly()).isTrue();
  }

  @Test
  void aShorterPassIsAborted() {
    stopAfter(Duration.ofMillis(999));

    assertThatThrownBy(client::check).hasMessage("The measurement was stopped.");
  }

  @Test
  void aWarmUpIsAborted() {
    clock.sleep(Duration.ofMinutes(1));
    stop.raiseKeepingResults();

    assertThatThrownBy(client::check).hasMessage("The measurement was stopped.");
  }

  @Test
  void aPeerThatDoesNotAnswerHasFiveSeconds() {
    stopAfter(Duration.ofMinutes(1));
    clock.sleep(Duration.ofSeconds(5));

    assertThatThrownBy(() -> client.receive(Result.class))
        .hasMessage("The measurement was stopped.");
  }

  @Test
  void anExclusionAbortsAtOnceEvenDuringAStop() {
    stopAfter(Duration.ofMinutes(1));
    stop.raise();

    assertThatThrownBy(client::check).hasMessage("The measurement was stopped.");
  }

  @Test
  void aServersObservationsReachTheReportOnlyIfItsClientAnswers() {
    ControlChannel server = served.join();
    assertThat(client.reachesReport()).isTrue();
    assertThat(server.reachesReport()).isFalse();

    var failure = MeasurementException.setup("No.", "Mend it.");
    var answered = CompletableFuture.supplyAsync(() -> server.exchangeFailure(failure));
    var _ = client.exchangeFailure(failure);
    answered.join();

    assertThat(server.reachesReport()).isTrue();
  }

  private void stopAfter(Duration timed) {
    client.beginTimedPass();
    clock.sleep(timed);
    stop.raiseKeepingResults();
  }
}
