package io.rdmabench.acceptance.lab;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.rdmabench.acceptance.Specs;
import io.rdmabench.crds.spec.Connection;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.crds.units.Sizes;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.results.Report;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Every operation and knob over Soft-RoCE, in one run, since a JVM's start is dear in a node. */
@Tag("lab")
class VerbsTest {
  private static final String TESTS =
      """
      - {name: write, sweep: {from: 4Ki, to: 16Ki}, queuePairs: [1, 4]}
      - {name: read, operation: Read, outstandingReads: 4}
      - {name: send, operation: Send}
      - {name: immediate, operation: WriteWithImmediate}
      - {name: fetch-add, operation: FetchAdd}
      - {name: compare-swap, operation: CompareSwap}
      - {name: write-lat, measure: Latency}
      - {name: read-lat, operation: Read, measure: Latency}
      - {name: send-lat, operation: Send, measure: Latency, inlineBytes: 16, queuePairs: [2]}
      - {name: atomic-lat, operation: FetchAdd, measure: Latency}
      - {name: uc-write, transport: UC, messageSizes: [4Ki]}
      - {name: uc-send, transport: UC, operation: Send, messageSizes: [4Ki]}
      - {name: ud-send, transport: UD, operation: Send}
      - {name: shared, operation: Send, sharedReceiveQueue: true, queuePairs: [3]}
      - {name: both-ways, bidirectional: true}
      - {name: both-ways-send, operation: Send, bidirectional: true}
      - {name: events, completion: Event}
      - {name: events-lat, operation: WriteWithImmediate, measure: Latency, completion: Event}
      - {name: paced, measure: Latency, rateLimit: 50/s}
      - {name: batch, operation: Read, measure: Batch, batchSize: 16, messageSizes: [4Ki], queuePairs: [2]}
      - {name: threads, threads: 2, queuePairs: [4], numaNode: 0}
      - {name: lists, messageSizes: [64], postList: 8, signalEvery: 16, txDepth: 32, inlineBytes: 64}
      - {name: huge, memory: {hugePages: true}}
      - {name: managed, connection: RdmaCm, queuePairs: [2]}
      """;

  private static Report report;
  private static long markedPackets;

  @BeforeAll
  static void measure() {
    String tests =
        TESTS.replace("}\n", ", duration: 300ms}\n")
            + "- {name: counted, iterations: 40, queuePairs: [3], messageSizes: [1000]}\n";
    String spec =
        "pattern: {type: Pairs, pairs: [{client: node1, server: node2}]}\n"
            + "rails: [{dscp: 26}]\n"
            + "tests:\n"
            + tests;
    Function<String, Lab.Change> hugePages =
        node -> Lab.change(node, "sysctl -q vm.nr_hugepages=2", "sysctl -q vm.nr_hugepages=0");
    try (var _ = hugePages.apply("node1");
        var _ = hugePages.apply("node2");
        var _ = Lab.filter("node2", "udp dport 4791 ip dscp 26 counter")) {
      report = Lab.runAgainstNode2("-f", "-").input(Specs.resource("verbs", spec)).run().report();
      markedPackets =
          Long.parseLong(Lab.sh("node2", "nft list table inet lab | grep -oP 'packets \\K\\d+'"));
    }
  }

  private static Measurement only(String test) {
    List<Measurement> found =
        report.measurements().stream().filter(measured -> measured.test().equals(test)).toList();
    assertThat(found).as(() -> Json.write(report.findings())).hasSize(1);
    return found.getFirst();
  }

  @Test
  void everyTestMovesAndVerifiesItsPayload() {
    assertThat(report.phase()).as(() -> Json.write(report.findings())).isEqualTo(Phase.Passed);
    assertThat(report.tests()).hasSize((int) TESTS.lines().count() + 1);
    assertThat(report.measurements())
        .hasSize(report.tests().size() + 5)
        .allMatch(measured -> measured.verified() && measured.messages() > 0);
  }

  @Test
  void addressesAndMtuAreChosenWithNothingSet() {
    assertThat(List.of(only("read").client().gid(), only("read").server().gid()))
        .map(gid -> gid.type() + " " + gid.value())
        .containsExactly("RoceV2 10.77.0.11", "RoceV2 10.77.0.12");
    assertThat(only("read").route().mtuBytes()).isEqualTo(4096);
  }

  @Test
  void theDscpIsOnTheWire() {
    assertThat(markedPackets).isGreaterThan(only("send").messages());
  }

  @Test
  void latencyFollowsPerftestsConventions() {
    assertThat(
            Stream.of("write-lat", "send-lat", "read-lat", "atomic-lat", "batch")
                .map(test -> only(test).latencyMicros().kind().name()))
        .containsExactly("HalfRoundTrip", "HalfRoundTrip", "RoundTrip", "RoundTrip", "Batch");
    assertThat(only("write-lat").bandwidthGbps()).isNull();
    // One at a time, the round trips fill the run, and cannot exceed it.
    assertThat(2 * only("write-lat").latencyMicros().mean() * only("write-lat").messages())
        .isLessThan(only("write-lat").seconds() * 1.002e6);
  }

  @Test
  void eachDirectionIsGivenApartAndSummed() {
    Measurement both = only("both-ways");

    assertThat(
            both.directions().clientToServer().bandwidthGbps().mean()
                + both.directions().serverToClient().bandwidthGbps().mean())
        .isCloseTo(both.bandwidthGbps().mean(), withinPercentage(0.01));
    assertThat(both.directions().serverToClient().messages()).isPositive();
  }

  @Test
  void theSettingsInForceAreReported() {
    assertThat(only("counted").messages()).isEqualTo(120);
    assertThat(only("managed").settings().connection()).isEqualTo(Connection.RdmaCm);
    assertThat(only("huge").clientConditions().registeredBytes()).isEqualTo(2 * Sizes.MIB);
    assertThat(only("threads").serverConditions().numaNode()).isZero();
    assertThat(only("ud-send").lostMessages()).isNotNegative();
    assertThat(only("paced").messagesPerSecond()).isLessThanOrEqualTo(50.1);
    assertThat(only("batch").messages() % 16).isZero();
  }
}
