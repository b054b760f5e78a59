package io.rdmabench.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.rdmabench.acceptance.PacedDevice.Audit;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.results.Report;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * What the report says was sent, against what the device saw. Each case has a message size of its
 * own, by which the audit knows it. None is held to the ceiling, since the CPU sets the rate here.
 */
@Tag("programs")
class PacedCountsTest {
  private static final String SPEC =
      """
      rails: [{name: r, mtu: 1024, dscp: 26, serviceLevel: 3, partitionKey: 0x8002}]
      tests:
        - {name: duration, messageSizes: [64], queuePairs: [3], duration: 50ms}
        - {name: iterations, messageSizes: [65], queuePairs: [3], iterations: 1001}
        - {name: one, messageSizes: [66], iterations: 1}
        - {name: all-signalled, messageSizes: [67], signalEvery: 1, duration: 50ms}
        - {name: few-signalled, messageSizes: [68], signalEvery: 100, iterations: 1000000}
        - {name: lists, messageSizes: [69], postList: 24, queuePairs: [2], duration: 50ms}
        - {name: quiet-lists, messageSizes: [70], postList: 8, signalEvery: 64, iterations: 1000}
        - {name: loud-lists, messageSizes: [71], postList: 32, signalEvery: 8, iterations: 3200}
        - {name: depth-one, messageSizes: [72], txDepth: 1, duration: 50ms}
        - {name: threads, messageSizes: [73], threads: 2, queuePairs: [5], iterations: 1000}
        - {name: batch, messageSizes: [74], measure: Batch, batchSize: 10, queuePairs: [4], iterations: 70}
        - {name: limited, messageSizes: [75], rateLimit: 20k/s, queuePairs: [2], iterations: 500}
        - {name: both-ways, messageSizes: [76], bidirectional: true, duration: 50ms}
        - {name: inline, messageSizes: [77, 200], inlineBytes: 128, iterations: 1000}
        - {name: reads, messageSizes: [100000], operation: Read, outstandingReads: 4, duration: 50ms, expect: [{minBandwidth: 1Mb/s}]}
        - {name: read-lat, messageSizes: [78], operation: Read, measure: Latency, queuePairs: [2], iterations: 300}
        - {name: write-lat, messageSizes: [79], measure: Latency, duration: 50ms}
        - {name: fetch-add, operation: FetchAdd, queuePairs: [2], duration: 50ms}
      """;

  private static Report report;
  private static List<Audit> audit;

  @BeforeAll
  static void measure(@TempDir Path folder) {
    report =
        PacedDevice.rdmabench("run", "-f", "-", "--loopback", "-o", "json")
            .input(Specs.resource("counts", SPEC))
            .env("PACED_MOVE_DATA", 1)
            .env("PACED_ROCE", 1)
            .env("PACED_AUDIT", folder.resolve("audit"))
            // Without the optimising compiler, no allocation can be optimised away.
            .env("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1")
            .run()
            .report();
    audit = PacedDevice.audit(folder.resolve("audit"));
    assertThat(report.phase()).as(report.findings().toString()).isEqualTo(Phase.Passed);
    assertThat(report.measurements()).hasSize(19).allMatch(Measurement::verified);
  }

  @Test
  void theDeviceSawTheWarmUpAndTheTimedMessagesAndNoOthers() {
    assertThat(report.measurements())
        .allSatisfy(
            measured ->
                assertThat(total(measured, "messages"))
                    .isEqualTo(PacedDevice.messagesPosted(measured)));
  }

  @ParameterizedTest
  @CsvSource({
    "iterations, 3003",
    "one, 1",
    "few-signalled, 1000000",
    "quiet-lists, 1000",
    "loud-lists, 3200",
    "threads, 5000",
    "batch, 700",
    "limited, 1000",
    "read-lat, 600"
  })
  void iterationsAreMessagesForEachQueuePairOrBatches(String test, long messages) {
    assertThat(measured(test).messages()).isEqualTo(messages);
  }

  @Test
  void bandwidthIsThePayloadOverTheTime() {
    Measurement measured = measured("duration");

    assertThat(measured.seconds()).isGreaterThanOrEqualTo(0.05);
    assertThat(measured.bandwidthGbps().mean())
        .isCloseTo(measured.messages() * 64 * 8 / measured.seconds() / 1e9, withinPercentage(1e-6));
  }

  /** The clock's own time is taken off each sample, which must not take off the wire's too. */
  @Test
  void noLatencyReadsBelowTheRoundTrip() {
    Report reads =
        PacedDevice.rdmabench(
                "run", "read-lat", "--loopback", "--no-verify", "-n", 20000, "-o", "json")
            .env("PACED_RTT_NS", 2000)
            .run()
            .report();

    assertThat(reads.measurements().getFirst().latencyMicros().min()).isGreaterThanOrEqualTo(2);
  }

  @Test
  void aRateLimitIsNeverExceeded() {
    assertThat(measured("limited").messagesPerSecond()).isLessThanOrEqualTo(20_000 * 1.001);
  }

  @Test
  void eachDirectionIsGivenApartAndSummed() {
    Measurement both = measured("both-ways");
    Measurement.Flow out = both.directions().clientToServer();
    Measurement.Flow back = both.directions().serverToClient();

    assertThat(both.messages()).isEqualTo(out.messages() + back.messages());
    assertThat(queuePairsOf(76).map(queuePair -> queuePair.of("messages")))
        .containsExactlyInAnyOrder(
            out.messages() + both.clientConditions().warmUp().messages(),
            back.messages() + both.serverConditions().warmUp().messages());
    assertThat(both.bandwidthGbps().mean())
        .isEqualTo(out.bandwidthGbps().mean() + back.bandwidthGbps().mean());
  }

  @ParameterizedTest
  @CsvSource({
    "all-signalled, 1, 1",
    "lists, 24, 24",
    "loud-lists, 32, 8",
    "few-signalled, 1, 100",
    "batch, 2.5, 2.5"
  })
  void messagesArePostedAndSignalledAsAsked(String test, double perPost, double perSignal) {
    Measurement measured = measured(test);
    double messages = total(measured, "messages");

    assertThat(messages / total(measured, "posts")).isEqualTo(perPost);
    // The last message of each pass is always signaled.
    assertThat(messages / total(measured, "signalled")).isCloseTo(perSignal, withinPercentage(1));
  }

  @Test
  void nothingIsAllocatedWhileTiming() {
    assertThat(report.measurements())
        .allSatisfy(
            measured ->
                assertThat(
                        measured.clientConditions().heapAllocatedBytes()
                            + measured.serverConditions().heapAllocatedBytes())
                    .as(measured.test())
                    .isZero());
  }

  @Test
  void theRailsSettingsReachEveryQueuePair() {
    assertThat(audit.stream().filter(queuePair -> queuePair.of("messages") > 0))
        .isNotEmpty()
        .allSatisfy(
            queuePair ->
                assertThat(queuePair.figures())
                    .containsAllEntriesOf(
                        Map.of(
                            "mtu",
                            1024L,
                            "traffic_class",
                            26L * 4,
                            "service_level",
                            3L,
                            "partition",
                            0x8002L)));
  }

  @Test
  void outstandingReadsAreAsRequestedOrElseTheCardsMaximum() {
    assertThat(total(measured("reads"), "reads_out")).isEqualTo(4);
    assertThat(total(measured("reads"), "reads_in")).isEqualTo(4);
    assertThat(queuePairsOf(78).map(queuePair -> queuePair.of("reads_out"))).containsOnly(16L);
  }

  @Test
  void messagesGoInlineWhenTheyFit() {
    assertThat(queuePairsOf(77))
        .singleElement()
        .matches(sent -> sent.of("max_inline") == 128 && sent.of("inlined") == sent.of("messages"));
    assertThat(queuePairsOf(200)).singleElement().matches(sent -> sent.of("inlined") == 0);
    assertThat(total(measured("duration"), "inlined")).isZero();
    assertThat(total(measured("write-lat"), "inlined"))
        .isEqualTo(total(measured("write-lat"), "messages"));
  }

  private static Measurement measured(String test) {
    return report.measurements().stream()
        .filter(measured -> measured.test().equals(test))
        .findFirst()
        .orElseThrow();
  }

  private static long total(Measurement measured, String figure) {
    return queuePairsOf(measured.messageSizeBytes())
        .mapToLong(queuePair -> queuePair.of(figure))
        .sum();
  }

  private static Stream<Audit> queuePairsOf(long messageSizeBytes) {
    return audit.stream()
        .filter(
            sent ->
                sent.of("messages") > 0
                    && sent.of("bytes") == sent.of("messages") * messageSizeBytes);
  }
}
