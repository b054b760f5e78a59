package io.rdmabench.analysis.results;

import static io.rdmabench.analysis.simulation.MadeUp.cluster;
import static io.rdmabench.analysis.simulation.Verdicts.finding;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.analysis.simulation.Simulation;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.measurement.EndpointStats;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MeasurementWarningsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "RunnerThrottled|\"throttledMicros\": 300000|300 ms",
        "RunnerPaused|\"longestPauseMicros\": 250000|250 ms",
        "NoSteadyRate|\"warmUp\": {\"steady\": false}|steady"
      })
  void aRunnerThatWasItselfTheLimitIsNoted(String reason, String condition, String words) {
    var run = new Simulation("{}", cluster(2, 1));
    run.conditions = Json.read("{" + condition + "}", EndpointStats.class);

    assertThat(finding(run.run(), reason).message()).contains(words);
  }

  @Test
  void lostMessagesAreCounted() {
    var run =
        new Simulation(
            "tests: [{operation: Send, transport: UD, messageSizes: [2Ki]}]", cluster(2, 1));
    run.lostMessages = 7L;

    assertThat(finding(run.run(), "MessagesLost").message()).contains("lost 7 of");
  }

  @ParameterizedTest
  @CsvSource({"UC,true", "RC,false"})
  void onlyUnreliableWritesMayBeLostUnseen(String transport, boolean warned) {
    var run = new Simulation("tests: [{transport: %s}]".formatted(transport), cluster(2, 1));

    assertThat(reasons(run).contains("LossUnseen")).isEqualTo(warned);
  }

  @ParameterizedTest
  @CsvSource({"90,true", "100,false"})
  void aRateLimitThatIsNotReachedIsNoted(double gbps, boolean warned) {
    var run =
        new Simulation("tests: [{messageSizes: [1Mi], rateLimit: 100Gb/s}]", cluster(2, 1))
            .over(_ -> gbps);

    assertThat(reasons(run).contains("RateNotReached")).isEqualTo(warned);
  }

  private static List<String> reasons(Simulation run) {
    return run.run().findings().stream().map(Finding::reason).toList();
  }
}
