package io.rdmabench.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.results.Report;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A run that is stopped in the middle of a long measurement keeps the figures up to then. */
@Tag("programs")
class StoppedRunTest {
  private static final Duration LIMIT = Duration.ofMinutes(2);

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"operation: Write", "operation: Send, verifyEveryMessage: true"})
  void aSignalEndsThePassWithAMeasurement(String settings) {
    Path mark = folder.resolve("mark");
    // The wire takes 3 s for so many messages, of which the warm-up has a third at most. The
    // device also counts the read that may follow each checked message.
    Command command =
        PacedDevice.rdmabench("run", "-f", "-", "--loopback", "-o", "json")
            .input(
                Specs.resource(
                    "stopped",
                    "tests: [{messageSizes: [62500, 64], duration: 1h, %s}]".formatted(settings)))
            .env("PACED_GBPS", 1)
            .env("PACED_MOVE_DATA", 1)
            .env("PACED_MARK", mark)
            .env("PACED_MARK_AFTER", settings.contains("Send") ? 12_000 : 6000);

    try (Command.Running running = command.start()) {
      await().atMost(LIMIT).until(() -> Files.exists(mark));
      running.process().destroy();
      Report report = running.finish(LIMIT).report();

      assertThat(report.phase()).isEqualTo(Phase.Cancelled);
      assertThat(report.problems()).isEmpty();
      assertThat(report.measurements())
          .singleElement()
          .satisfies(
              measured -> {
                assertThat(measured.seconds()).isBetween(1.0, (double) LIMIT.toSeconds());
                assertThat(measured.bandwidthGbps().mean()).isPositive().isLessThan(1.001);
                assertThat(measured.verified()).isTrue();
                assertThat(measured.serverObservations().at()).isNotNull();
              });
    }
  }
}
