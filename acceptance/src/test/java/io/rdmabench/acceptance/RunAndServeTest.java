package io.rdmabench.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.measurement.Measurement;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** How rdmabench run connects to rdmabench serve, and what it reports when it cannot. */
@Tag("programs")
class RunAndServeTest {
  private static final String TOKEN = "RDMABENCH_TOKEN";
  private static final Duration TIMEOUT = Duration.ofMinutes(1);

  @Test
  void servePrintsTheCommandToRunAndSurvivesAWrongTokenOrTooLargeATest() throws IOException {
    try (Command.Running serve =
        PacedDevice.rdmabench("serve", "--listen", "127.0.0.1:0", "--max-memory", "8Mi").start()) {
      await().atMost(TIMEOUT).until(() -> serve.out().endsWith("\n"));
      assertThat(serve.out())
          .matches(TOKEN + "=[0-9a-f]{32} rdmabench run write-bw --peer 127.0.0.1:[0-9]+\n");
      String[] words = serve.out().strip().split("[= ]");
      String address = words[words.length - 1];

      assertNotMeasured(
          runAgainst(address).env(TOKEN, "wrong").run(), "different token", "Set " + TOKEN);
      await().atMost(TIMEOUT).until(() -> serve.err().contains("Refused 127.0.0.1"));

      assertNotMeasured(
          runAgainst(address, "16M").env(TOKEN, words[1]).run(),
          "needs 16.03 MiB on the server, which has 8 MiB",
          "--max-memory");

      Command.Result passed = runAgainst(address).env(TOKEN, words[1]).run();
      JsonNode wholeOutput =
          Json.MAPPER
              .reader()
              .with(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
              .readTree(passed.ok());
      assertThat(wholeOutput.get("phase").asText()).isEqualTo("Passed");
      assertThat(passed.report().measurements())
          .singleElement()
          .extracting(Measurement::serverConditions)
          .isNotNull();
      assertThat(passed.err()).as("progress").contains("Gb/s");
    }
  }

  @Test
  void runWaitsForAServerThatStartsLate() throws IOException {
    String address = unusedAddress();
    try (Command.Running run = runAgainst(address).start()) {
      await().atMost(TIMEOUT).until(() -> run.err().contains("Calling " + address));
      try (Command.Running serve =
          PacedDevice.rdmabench("serve", "--listen", address).env(TOKEN, "secret").start()) {
        assertThat(run.finish(TIMEOUT).report().phase()).isEqualTo(Phase.Passed);
        assertThat(serve.out() + serve.err()).contains("paced0").doesNotContain("secret");
      }
    }
  }

  @Test
  void aMissingTokenIsBadInput() throws IOException {
    Command.Result result =
        PacedDevice.rdmabench("run", "write-bw", "--peer", unusedAddress(), "-o", "json").run();

    assertThat(result.err()).startsWith("error: RDMABENCH_TOKEN is not set.");
    assertThat(result.out()).isEmpty();
    assertThat(result.exitCode()).isEqualTo(2);
  }

  @Test
  void runTellsAPerftestServerFromItsOwn() throws IOException {
    try (var server = new LoopbackServer(new FakePerftest())) {
      assertNotMeasured(runAgainst(server.address()).run(), "is not rdmabench", "add --perftest");
    }
  }

  @Test
  void runGivesUpOnAPortWhereNothingListens() throws IOException {
    String address = unusedAddress();

    assertNotMeasured(
        runAgainst(address).with("--peer-timeout", "2s").run(),
        "did not answer on " + address,
        "rdmabench serve");
  }

  @Test
  void serveSaysWhenItsPortIsTaken() throws IOException {
    try (var other = new LoopbackServer(LoopbackServer::staySilent)) {
      Command.Result result = PacedDevice.rdmabench("serve", "--listen", other.address()).run();

      assertThat(result.err()).contains("Cannot listen on TCP port", "Choose another port");
      assertThat(result.exitCode()).isEqualTo(3);
    }
  }

  @Test
  void aHostWithNoUsableLibibverbsIsAnError(@TempDir Path libraries) throws IOException {
    Files.createFile(libraries.resolve("libibverbs.so.1"));

    assertNotMeasured(
        runInLoopbackOn(libraries), "libibverbs.so.1 could not be loaded", "Install rdma-core");
  }

  @Test
  void aHostWithNoDeviceIsAnError(@TempDir Path libraries) {
    Command.of(
            System.getenv(
                System.getProperty("os.arch").equals("aarch64") ? "CC_AARCH64" : "CC_X86_64"),
            "-shared",
            "-fPIC",
            "-xc",
            "-",
            "-o",
            libraries.resolve("libibverbs.so.1"))
        .input(
            """
            void **ibv_get_device_list(int *count) { static void *none; if (count) *count = 0; return &none; }
            void ibv_free_device_list(void **list) {}
            """)
        .run()
        .ok();

    assertNotMeasured(runInLoopbackOn(libraries), "No RDMA device was found", "ibv_devices");
  }

  @Test
  void aDeviceThatDoesNotExistIsBadInput() {
    Command.Result result =
        PacedDevice.rdmabench("run", "write-bw", "--loopback", "-d", "mlx5_9").run();

    assertThat(result.out()).contains("mlx5_9", "paced0");
    assertThat(result.exitCode()).isEqualTo(2);
  }

  private static void assertNotMeasured(Command.Result result, String what, String remedy) {
    assertThat(result.report().message()).contains(what, remedy);
    assertThat(result.report().phase()).isEqualTo(Phase.Error);
    assertThat(result.exitCode()).isEqualTo(3);
  }

  /** Small messages are not held to the ceiling, which a busy machine may miss. */
  private static Command runAgainst(String address) {
    return runAgainst(address, "4K");
  }

  private static Command runAgainst(String address, String size) {
    return PacedDevice.rdmabench(
            "run",
            "write-bw",
            "--no-verify",
            "-s",
            size,
            "-n",
            100,
            "-o",
            "json",
            "--peer",
            address)
        // With no rate, the device could outrun its own link, which is no pass.
        .env("PACED_GBPS", 390)
        .env(TOKEN, "secret");
  }

  private static Command.Result runInLoopbackOn(Path libraries) {
    return Command.rdmabench("run", "write-bw", "--loopback", "-o", "json")
        .env("LD_LIBRARY_PATH", libraries)
        .run();
  }

  private static String unusedAddress() throws IOException {
    try (var server = new LoopbackServer(LoopbackServer::staySilent)) {
      return server.address();
    }
  }
}
