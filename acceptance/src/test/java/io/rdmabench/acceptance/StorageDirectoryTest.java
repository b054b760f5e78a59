package io.rdmabench.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.crds.units.Sizes;
import io.rdmabench.model.results.Report;
import io.rdmabench.model.storage.FioResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** The command line and the real fio, on a directory of this machine. */
@Execution(ExecutionMode.CONCURRENT)
@Tag("programs")
class StorageDirectoryTest {
  private static final String FIO =
      Command.of(
              "bash",
              "-c",
              "source scripts/toolchain.sh && source packaging/storage-layer.sh && use_fio && echo"
                  + " $FIO_PREFIX/bin")
          .run()
          .ok()
          .strip();
  private static final String BRIEF =
      "size: 1Mi, duration: 1s, operations: [Read], profiles: [{blockSize: 4Ki}]";
  private static final Duration TIMEOUT = Duration.ofMinutes(2);

  @TempDir Path state;
  private Path directory;

  /**
   * Under the build's own folder, since not every /tmp allows direct I/O. Its name would mean
   * something to fio and to a shell.
   */
  @BeforeEach
  void makeDirectory() throws IOException {
    directory =
        Files.createTempDirectory(
            Files.createDirectories(Command.ROOT.resolve("acceptance/target")), "a:b $jobname ");
    Files.writeString(directory.resolve("data"), "the user's");
  }

  @AfterEach
  void nothingIsLeftAndNothingHarmed() throws IOException {
    assertThat(state).isEmptyDirectory();
    assertThat(directory.toFile().list()).containsExactly("data");
    assertThat(directory.resolve("data")).hasContent("the user's");
    Files.delete(directory.resolve("data"));
    Files.delete(directory);
  }

  @Test
  void aLocalDiskIsMeasuredAndNeverPasses() {
    Command.Result result =
        run("size: 2Mi, duration: 1s, profiles: [{access: Random, depth: 2, jobs: 2}]").run();

    assertThat(result.report().phase()).isIn(Phase.Failed, Phase.Error);
    assertThat(result.report().findings())
        .map(Finding::reason)
        .containsAnyOf("NotOnRdma", "RdmaUnproved");
    assertThat(result.report().storageMeasurements())
        .hasSize(2)
        .allSatisfy(
            measured -> {
              FioResult figures = measured.figures();
              assertThat(figures.bandwidthGbps())
                  .isPositive()
                  .isCloseTo(figures.iops() * 4096 * 8e-9, withinPercentage(0.1));
              assertThat(figures.seconds()).isGreaterThanOrEqualTo(1);
              assertThat(figures.latencyMicros().p50())
                  .isPositive()
                  .isLessThanOrEqualTo(figures.latencyMicros().p99());
            });
  }

  @Test
  void checksForRoomBeforeItWrites() {
    assumeTrue(directory.toFile().getUsableSpace() < 1024 * Sizes.GIB);

    assertThat(run("size: 1024Gi").run().report().findings())
        .map(Finding::reason)
        .contains("StorageFull");
  }

  @Test
  void cleansUpWhenItIsToldToEnd() {
    try (Command.Running running = run(BRIEF.replace("1s", "1h")).start()) {
      ProcessHandle fio = awaitFio(running);
      running.process().destroy();

      assertThat(running.finish(TIMEOUT).report().phase()).isEqualTo(Phase.Cancelled);
      assertThat(fio.isAlive()).isFalse();
    }
  }

  @Test
  void theNextRunCleansUpAfterOneThatWasKilledAndLeavesALiveOneAlone() {
    try (Command.Running running = run(BRIEF.replace("1s", "1h")).start()) {
      ProcessHandle fio = awaitFio(running);
      run(BRIEF).run();
      running.process().destroyForcibly().onExit().join();
      fio.destroyForcibly();
    }
    assertThat(directory.toFile().list()).hasSize(2);

    assertThat(run(BRIEF).run().report().storageMeasurements()).hasSize(1);
  }

  @Test
  void aServerMeasuresItsOwnDiskOnlyWhereItAllowsIt() throws IOException {
    String address;
    try (var unused = new LoopbackServer(_ -> {})) {
      address = unused.address();
    }
    String test =
        "{name: %s, directory: {path: '%s'}, compare: {serverDirectory: '%s'}, " + BRIEF + "}";
    try (var _ = rdmabench("serve", "--listen", address, "--allow-directory", directory).start()) {
      Report report =
          rdmabench("run", "-o", "json", "-f", "-", "--peer", address)
              .input(
                  Specs.resource(
                      "storage",
                      "storageTests: [%s, %s]"
                          .formatted(
                              test.formatted("allowed", directory, directory),
                              test.formatted("other", directory, state))))
              .run()
              .report();

      assertThat(report.storageMeasurements())
          .map(measured -> measured.layers().serverDisk() != null)
          .containsExactly(true, false);
      assertThat(report.findings())
          .map(Finding::remedy)
          .contains("Start it with: rdmabench serve --allow-directory " + state);
    }
  }

  private Command rdmabench(Object... arguments) {
    return Command.rdmabench(arguments)
        .env("PATH", FIO + ":" + System.getenv("PATH"))
        .env("RDMABENCH_STATE_DIRECTORY", state)
        .env("RDMABENCH_TOKEN", "secret");
  }

  private static ProcessHandle awaitFio(Command.Running running) {
    return await()
        .atMost(TIMEOUT)
        .until(
            () ->
                running
                    .process()
                    .descendants()
                    .filter(
                        child ->
                            child
                                .info()
                                .commandLine()
                                .orElse("")
                                .matches("\\S*fio .*--time_based.*"))
                    .findAny(),
            Optional::isPresent)
        .orElseThrow();
  }

  private Command run(String settings) {
    return rdmabench("run", "-o", "json", "-f", "-")
        .input(
            Specs.resource(
                "storage",
                "storageTests: [{directory: {path: '%s'}, %s}]".formatted(directory, settings)));
  }
}
