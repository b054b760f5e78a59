package io.rdmabench.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.protocol.Assignment;
import io.rdmabench.model.results.Report;
import io.rdmabench.model.workload.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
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
    // The device also counts the read that may follow each checked message.
    assertASignalKeepsThePass(
        Command.rdmabench("run", "--loopback"), settings, settings.contains("Send") ? 2 : 1);
  }

  @Test
  void aSignalEndsThePassAgainstAPerftestServerWithAMeasurement() throws IOException {
    try (var listening = new LoopbackServer(new FakePerftest());
        Command.Running running =
            marking(
                    Command.rdmabench(
                        "run",
                        "ib_write_bw",
                        "-s",
                        62500,
                        "-D",
                        3600,
                        "-o",
                        "json",
                        listening.address()),
                    1)
                .env("PACED_MOVE_DATA", 0)
                .start()) {
      awaitMark(running);
      running.process().destroy();
      Report report = running.finish(LIMIT).report();

      assertThat(report.phase()).isEqualTo(Phase.Cancelled);
      assertThat(report.measurements()).singleElement().matches(each -> each.seconds() >= 1);
    }
  }

  /** Only ssh is a stand-in. With srun, the command line and the runner are the same. */
  @Test
  void aSignalEndsThePassOfARemoteRunnerWithAMeasurement() throws IOException {
    Path launcher = InstalledLauncher.in(folder);
    Command.of("sh", "-c", "sha256sum lib/rdmabench.jar lib/release >lib/SHA256SUMS")
        .directory(folder)
        .run()
        .ok();
    Files.writeString(launcher.resolveSibling("ssh"), "#!/bin/sh\nexec sh\n")
        .toFile()
        .setExecutable(true);

    assertASignalKeepsThePass(
        Command.of(launcher, "run", "--hosts", "localhost", "--when-busy", "Run")
            .env("PATH", launcher.getParent() + ":" + System.getenv("PATH"))
            .withOnlyLoopback(),
        "pattern: {type: Loopback}",
        1);
  }

  /** Each node is stopped only when the one before has reported, as if its order came late. */
  @Test
  void everyLinkOfAnAllReduceIsKeptThoughTheNodesStopOneByOne() {
    String spec =
        "{pattern: {type: AllReduce}, tests: [{messageSizes: [3000000], queuePairs: [1], duration:"
            + " 1h}]}";

    // A message takes 8 ms, and after the warm-up three links take turns on the wire.
    assertThat(
            NodesOnOneCard.run(
                command -> marking(command, 1).env("PACED_MARK_AFTER", 220), 3, spec))
        .hasSize(3)
        .allMatch(Measurement.class::isInstance);
  }

  @Test
  void aRunnerKeepsNothingOfAPassWhoseNodeIsExcluded() {
    List<Workload> workloads = List.of(LoneRunner.writes(62_500, Duration.ofHours(1), false));

    try (var runner = new LoneRunner(command -> marking(command, 1))) {
      Assignment round = runner.begin(1, workloads);
      awaitMark(runner.running);
      runner.assign(
          new Assignment(
              round.round(),
              workloads,
              round.steps(),
              List.of(),
              List.of(),
              List.of("localhost"),
              false));

      assertThat(runner.outcomes()).isEmpty();
    }
  }

  private void assertASignalKeepsThePass(Command run, String settings, int postsPerMessage) {
    String spec = "tests: [{messageSizes: [62500, 64], duration: 1h, %s}]".formatted(settings);
    run.with("-f", "-", "-o", "json").input(Specs.resource("stopped", spec));

    try (Command.Running running = marking(run, postsPerMessage).start()) {
      awaitMark(running);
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

  /** The wire takes 3 s for so many messages, of which the warm-up has a third at most. */
  private Command marking(Command command, int postsPerMessage) {
    return PacedDevice.under(command)
        .env("PACED_GBPS", 1)
        .env("PACED_MOVE_DATA", 1)
        .env("PACED_MARK", folder.resolve("mark"))
        .env("PACED_MARK_AFTER", 6000 * postsPerMessage);
  }

  private void awaitMark(Command.Running running) {
    await()
        .atMost(LIMIT)
        .failFast(() -> assertThat(running.process().isAlive()).as(running::out).isTrue())
        .until(() -> Files.exists(folder.resolve("mark")));
  }
}
