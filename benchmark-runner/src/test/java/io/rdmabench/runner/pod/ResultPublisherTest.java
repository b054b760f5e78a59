package io.rdmabench.runner.pod;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.measurement.Problem;
import io.rdmabench.model.protocol.RunnerState;
import io.rdmabench.model.store.Chunk;
import io.rdmabench.model.store.RunRef;
import io.rdmabench.model.store.RunnerOptions;
import io.rdmabench.model.workload.ControlAddress;
import io.rdmabench.model.workload.Endpoint;
import io.rdmabench.runner.FakeRunnerClock;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * When a runner writes, and how long it retries. The fake API server stores or refuses each write.
 */
class ResultPublisherTest {
  private static final int HANGS_UP = 0;
  private static final RunRef RUN = new RunRef("fabric", "0123456789abcdef", "rdmabench");

  private final FakeRunnerClock clock = new FakeRunnerClock();
  private final Map<String, ConfigMap> stored = new ConcurrentHashMap<>();
  private volatile int refusal;
  private volatile Duration refusesUntil = Duration.ZERO;
  private HttpServer server;
  private KubernetesClient client;
  private ResultPublisher store;

  @BeforeEach
  void start() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", this::answer);
    server.start();
    Config config = Config.empty();
    config.setMasterUrl("http://127.0.0.1:" + server.getAddress().getPort());
    config.setHttp2Disable(true);
    // The client's own retries wait in real time.
    config.setRequestRetryBackoffLimit(0);
    client = RunnerMain.connect(config);
    store =
        new ResultPublisher(
            client,
            new RunnerOptions(RUN, "a", 0, 0, 60_000, /* writesStatus= */ false, Map.of()),
            Host.opaque("a"),
            new ControlAddress("127.0.0.1", 18520),
            clock);
    store.finishRound(0);
  }

  @AfterEach
  void stop() {
    client.close();
    server.stop(0);
  }

  @ParameterizedTest
  @CsvSource({HANGS_UP + ", 290", "503, 290", "429, 20", "403, 20"})
  void resultsSurviveAnOutageAndAreStoredOnce(int status, int seconds) {
    store.add(outcome("first"));
    refusal = status;
    refusesUntil = Duration.ofSeconds(seconds);

    store.finishRound(1);

    assertThat(clock.elapsed()).isGreaterThanOrEqualTo(refusesUntil);
    assertThat(storedTests()).containsExactly("first");
    assertThat(state().finishedRound()).isOne();
  }

  @ParameterizedTest
  @CsvSource({"503, 300", "403, 60", "422, 0"})
  void aRunnerGivesUpInTheEndAndAnnouncesNothingThatItDidNotStore(int status, int seconds) {
    store.add(outcome("first"));
    refusal = status;
    refusesUntil = Duration.ofDays(1);

    assertThatThrownBy(() -> store.finishRound(1)).isInstanceOf(KubernetesClientException.class);

    assertThat(clock.elapsed()).isEqualTo(Duration.ofSeconds(seconds));
    assertThat(state().outcomes()).isZero();
  }

  @Test
  void aLargeRunWritesOnceAMinuteAndBeforeAMeasurementThatWouldPassIt() {
    store.expectMeasuringTime(Duration.ofSeconds(10));
    clock.sleep(Duration.ofSeconds(45));
    store.add(outcome("first"));
    assertThat(storedTests()).isEmpty();

    clock.sleep(Duration.ofSeconds(10));
    store.add(outcome("second"));

    assertThat(storedTests()).containsExactly("first", "second");
  }

  @Test
  void aRunnerThatIsToldToEndStoresWhatItHoldsAndDoesNotFinishTheRound() {
    store.add(outcome("first"));

    store.flush();

    assertThat(storedTests()).containsExactly("first");
    assertThat(state())
        .extracting(RunnerState::outcomes, RunnerState::finishedRound)
        .containsExactly(1, 0);

    stored.clear();
    store.flush();
    assertThat(stored).isEmpty();
  }

  private void answer(HttpExchange exchange) throws IOException {
    try (exchange) {
      byte[] body = exchange.getRequestBody().readAllBytes();
      if (clock.elapsed().compareTo(refusesUntil) >= 0) {
        ConfigMap written = Json.MAPPER.readValue(body, ConfigMap.class);
        stored.put(written.getMetadata().getName(), written);
        exchange.sendResponseHeaders(200, body.length);
        exchange.getResponseBody().write(body);
      } else if (refusal != HANGS_UP) {
        exchange.sendResponseHeaders(refusal, -1);
      }
    }
  }

  private RunnerState state() {
    return Chunk.in(stored.get(RUN.name(RunRef.Role.STATE, "a")))
        .read(RunnerState.class)
        .getFirst();
  }

  private List<String> storedTests() {
    return stored.entrySet().stream()
        .filter(entry -> !entry.getKey().equals(RUN.name(RunRef.Role.STATE, "a")))
        .flatMap(entry -> Chunk.in(entry.getValue()).read(Outcome.class).stream())
        .map(Outcome::test)
        .toList();
  }

  private static Outcome outcome(String test) {
    return new Problem(
        test,
        64,
        1,
        Endpoint.withoutDevice("a", "rail0"),
        Endpoint.withoutDevice("b", "rail0"),
        1,
        /* retest= */ false,
        /* experiment= */ null,
        Problem.Cause.Unreachable,
        "No answer.",
        "Check the link.",
        null,
        null);
  }
}
