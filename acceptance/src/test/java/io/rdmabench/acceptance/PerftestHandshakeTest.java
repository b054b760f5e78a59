package io.rdmabench.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.measurement.Measurement;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** rdmabench run --perftest on the paced device, against a made-up server. */
@Tag("programs")
class PerftestHandshakeTest {
  private final FakePerftest server = new FakePerftest();

  @Test
  void oneConnectionServesEverySizeAndTheRetestsAndThenGetsTheLastFigures() throws IOException {
    server.queuePairs = 4;
    server.mtuCode = 3;
    server.outstandingReads = 4;

    Command.Result result = run(server, "read-bw -q 4 -s 4K,64K", "PACED_GBPS", "10");

    assertThat(result.exitCode())
        .as("10 Gb/s on a 400 Gb/s port, to a link that is unknown")
        .isEqualTo(3);
    List<Measurement> measured = result.report().measurements();
    assertThat(measured)
        .extracting(Measurement::messageSizeBytes, Measurement::retest)
        .containsExactly(
            tuple(4096L, false), tuple(65536L, false), tuple(65536L, true), tuple(65536L, true));
    Measurement last = measured.getLast();
    assertThat(last.route().mtuBytes()).isEqualTo(1024);
    assertThat(last.settings().outstandingReads()).isEqualTo(4);
    assertThat(last.verified()).isFalse();
    JsonNode json = Json.read(result.out(), JsonNode.class).at("/measurements/0");
    assertThat(json.has("serverConditions")).isFalse();
    assertThat(json.get("server").fieldNames()).toIterable().containsExactly("node", "rail");

    assertThat(server.result).succeedsWithin(Duration.ofMinutes(1));
    ByteBuffer printed = server.result.join();
    assertThat(printed.getLong()).isEqualTo(65536);
    assertThat(printed.getLong()).isEqualTo(last.messages());
    assertThat(printed.getDouble())
        .isCloseTo(last.bandwidthGbps().max() / 0.008388608, withinPercentage(1e-6));
    assertThat(printed.getDouble())
        .isCloseTo(last.bandwidthGbps().mean() / 0.008388608, withinPercentage(1e-6));
    assertThat(printed.getDouble()).isEqualTo(last.messagesPerSecond() / 1e6);
    assertThat(server.destsReceived)
        .as("no key to our memory")
        .allMatch(keys -> keys.contains(":00000000:0000000000000000:"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"6.28", "6.29"})
  void aPastedLineMeasuresAgainstACurrentServerThatHasTheSameFlags(String version)
      throws IOException {
    server.version = version;
    server.queuePairs = 2;
    server.durationSeconds = 1;
    server.reportsGigabits = true;

    try (var listening = new LoopbackServer(server)) {
      String line =
          "ib_write_bw -F --report_gbits -q2 -D 1 -p "
              + listening.address().replaceFirst("(.*):(.*)", "$2 $1");
      Command.Result result =
          PacedDevice.rdmabench("run", "-o", "json")
              .with((Object[]) line.split(" "))
              .env("PACED_GBPS", "400")
              .run();

      assertThat(result.err()).contains("ib_write_bw -s 65536 -q 2 -D 1 --report_gbits -p ");
      assertThat(server.result).succeedsWithin(Duration.ofMinutes(1));
      assertThat(server.result.join().getDouble(3 * Long.BYTES))
          .as("the mean that the server prints under Gb/sec")
          .isEqualTo(result.report().measurements().getLast().bandwidthGbps().mean());
    }
  }

  static Stream<Arguments> mismatches() {
    return Stream.of(
        mismatch(server -> server.version = "5.60", "write-bw", "version 5.60", "6.06 or later"),
        mismatch(
            server -> {
              server.version = "6.28";
              server.durationSeconds = 10;
              server.sizeBytes = 4096;
            },
            "write-bw",
            "differs in -D or -n, -s",
            "ib_write_bw -s 65536 -q 1 -p "),
        mismatch(
            server -> server.version = "SSH-2.0",
            "write-bw",
            "some other program",
            "ib_write_bw -s 65536 -q 1 -p "),
        mismatch(
            server -> server.queuePairs = 2,
            "read-bw -q 3",
            "has 2 queue pairs",
            "ib_read_bw -s 65536 -q 3"),
        mismatch(
            server -> server.queuePairs = 5,
            "write-bw -q 2",
            "has 5 queue pairs",
            "ib_write_bw -s 65536 -q 2"),
        mismatch(
            server -> server.queuePairs = 2,
            "write-bw -q 2 -s 4K,1M",
            "room for messages of 64 KiB",
            "ib_write_bw -s 1048576 -q 2"),
        mismatch(
            server -> {
              server.queuePairs = 2;
              server.regionPerQueuePair = true;
            },
            "write-bw -q 2",
            "--mr_per_qp",
            "ib_write_bw -s 65536 -q 2"),
        mismatch(
            server -> server.outstandingReads = 4,
            "read-bw --outs 8",
            "allows 4 reads",
            "ib_read_bw -s 65536 -q 1 -o 8"),
        mismatch(
            server -> server.mtuCode = 3, "write-bw -m 4096", "MTU of only 1024", "leave -m out"),
        mismatch(
            server -> server.hasGid = true,
            "write-bw",
            "has the GID fe80::2, and this end has no GID",
            "-x"));
  }

  @ParameterizedTest(name = "{2}")
  @MethodSource("mismatches")
  void aServerThatDoesNotMatchIsAnErrorThatSaysWhatToRun(
      Consumer<FakePerftest> flags, String test, String what, String remedy) throws IOException {
    flags.accept(server);

    assertNotMeasured(run(server, test), what, remedy);
  }

  @Test
  void aSilentServerTimesOut() throws IOException {
    assertNotMeasured(
        run(LoopbackServer::staySilent, "write-bw --peer-timeout 2s"),
        "fell silent for 2s",
        "ib_write_bw");
  }

  @Test
  void aServerThatDiesIsNoEvidenceAgainstTheFabric() throws IOException {
    server.diesOnceConnected = true;

    assertNotMeasured(
        run(server, "write-bw", "PACED_FAIL_AFTER", "10"),
        "hung up during the measurement",
        "ib_write_bw");
  }

  @Test
  void aLiveServerThatPacketsDoNotReachIsUnreachable() throws IOException {
    Command.Result result = run(server, "write-bw", "PACED_FAIL_AFTER", "10");

    assertThat(result.exitCode()).isEqualTo(1);
    assertThat(result.report().findings().getFirst().reason()).isEqualTo("Unreachable");
  }

  private static Arguments mismatch(
      Consumer<FakePerftest> flags, String test, String what, String remedy) {
    return Arguments.of(flags, test, what, remedy);
  }

  private static void assertNotMeasured(Command.Result result, String what, String remedy) {
    assertThat(result.report().message()).contains(what, remedy);
    assertThat(result.report().measurements()).isEmpty();
    assertThat(result.exitCode()).isEqualTo(3);
  }

  private static Command.Result run(LoopbackServer.Handler handler, String test)
      throws IOException {
    return run(handler, test, "PACED_GBPS", "400");
  }

  private static Command.Result run(
      LoopbackServer.Handler handler, String test, String deviceSetting, String value)
      throws IOException {
    try (var listening = new LoopbackServer(handler)) {
      return PacedDevice.rdmabench(
              "run", "--perftest", "--peer", listening.address(), "-D", "100ms", "-o", "json")
          .with((Object[]) test.split(" "))
          .env(deviceSetting, value)
          .run();
    }
  }
}
