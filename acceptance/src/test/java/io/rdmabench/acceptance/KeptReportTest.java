package io.rdmabench.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.results.Report;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A report survives a signal, a full disk and a missing locale. These run the real launcher. */
@Tag("programs")
class KeptReportTest {
  private static final Duration TIMEOUT = Duration.ofMinutes(2);
  private static final Path SAVED =
      Command.ROOT.resolve("acceptance/src/test/baselines/0.1.0/report.json");
  private static final String TEN_SIZES =
      Specs.resource(
          "ten",
          """
          tests:
            - {name: brief, messageSizes: [64, 128, 256], iterations: 10, verify: false}
            - {name: endless, sweep: {from: 1Ki, to: 64Ki}, duration: 1h, verify: false}
          """);

  private static Path launcher;

  @TempDir Path folder;

  @BeforeAll
  static void install(@TempDir Path dist) throws IOException {
    launcher = InstalledLauncher.in(dist);
  }

  @ParameterizedTest
  @ValueSource(strings = {"INT", "TERM", "HUP"})
  void aSignalAfterThreeSizesGivesACancelledReportOfThem(String signal) throws IOException {
    Path file = folder.resolve("report.json");
    try (Command.Running run =
        rdmabench("run", "-f", "-", "--loopback", "--output-file", file).input(TEN_SIZES).start()) {
      await().atMost(TIMEOUT).until(() -> run.err().contains("256 B"));

      Command.Result result = interrupt(run, signal);

      assertThat(result.out()).startsWith("Cancelled: ");
      assertThat(result.exitCode()).isEqualTo(3);
    }
    Report report = Json.read(Files.readString(file), Report.class);
    assertThat(report.phase()).isEqualTo(Phase.Cancelled);
    // The fourth size is kept too if it had run for a second.
    assertThat(report.measurements().stream().map(Measurement::messageSizeBytes).toList())
        .isIn(List.of(64L, 128L, 256L), List.of(64L, 128L, 256L, 1024L));
    assertThat(report.problems()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"--no-verify", "--perftest"})
  void aSignalEndsTheWaitForASilentPeer(String flag) throws IOException {
    var called = new CompletableFuture<Boolean>();
    try (var peer =
            new LoopbackServer(
                caller -> {
                  called.complete(true);
                  LoopbackServer.staySilent(caller);
                });
        Command.Running run =
            rdmabench("run", "write-bw", flag, "--peer", peer.address(), "--peer-timeout", "1h")
                .with("-o", "json")
                .env("RDMABENCH_TOKEN", "secret")
                .start()) {
      assertThat(called).succeedsWithin(TIMEOUT);

      assertThat(interrupt(run, "TERM").report().phase()).isEqualTo(Phase.Cancelled);
    }
  }

  /** A limit on the size of files stands in for the full disk, which only root could make. */
  @Test
  void onAFullDiskTheOldReportStaysAndTheNewOneIsPrinted() throws IOException {
    Path file = Files.writeString(folder.resolve("report.json"), "the old one");

    Command.Result result =
        shell(
            "(ulimit -f 4; exec \"$0\" report -f \"$1\" --output-file \"$2\") | cat", SAVED, file);

    assertThat(result.report().measurements()).isNotEmpty();
    assertThat(result.err()).contains("could not be written to " + file, "standard output instead");
    assertThat(result.exitCode()).isEqualTo(3);
    assertThat(file).hasContent("the old one");
    assertThat(folder.toFile().list()).containsExactly("report.json");
  }

  @Test
  void standardOutputAndOtherDescriptorsMayBeNamedAsFiles() {
    Command.Result result =
        shell(
            """
            cd "$2" && echo before >log
            "$0" report -f "$1" -o json --output-file /dev/stdout
            "$0" report -f "$1" -o json --output-file /dev/fd/3 3>>log >/dev/null
            """,
            SAVED,
            folder);

    assertThat(result.report().measurements()).isNotEmpty();
    assertThat(folder.resolve("log")).hasContent("before\n" + result.ok());
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "LANG=xx_XX.UTF-8"})
  void aPathWithAnAccentNeedsNoLocale(String locale) {
    Command.Result result =
        shell(
            """
            name=$(printf 'r\\303\\251sum\\303\\251')
            cd "$2" && mkdir "$name" && cd "$name" && cp "$1" "$name.json"
            env -i PATH="$PATH" $3 "$0" report -f "$name.json" --output-file "$PWD/$name.html"
            cat "$name.html"; cd .. && rm -r "$name"
            """,
            SAVED,
            folder,
            locale);

    assertThat(result.ok()).contains("<html");
  }

  /** A job in the background would inherit an ignored SIGINT. */
  private static Command rdmabench(Object... arguments) {
    return PacedDevice.under(Command.of("env", "--default-signal", "sh", launcher).with(arguments));
  }

  private static Command.Result shell(String script, Object... arguments) {
    return Command.of("bash", "-eo", "pipefail", "-c", script, launcher).with(arguments).run();
  }

  /** It signals twice, as timeout and a closing terminal do. */
  private static Command.Result interrupt(Command.Running run, String signal) {
    Command.of("sh", "-c", "kill -s $0 $1; kill -s $0 $1", signal, run.process().pid()).run();
    return run.finish(TIMEOUT);
  }
}
