package io.rdmabench.acceptance.lab;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.summingDouble;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.JsonNode;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.json.Json;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The loads of a job, on four nodes whose links are so narrow that the CPUs can fill them all. */
@Tag("lab")
class LoadsLabTest {
  private static final int MEGABITS = 8;

  /** Two emulated CPUs cannot fill four wider links at once. */
  private static final int ALL_TO_ALL_MEGABITS = 2;

  @Test
  void anAllReduceNamesTheSlowedNode() {
    // On a much narrower link Soft-RoCE's timer would send each step again and again.
    try (var _ = CulpritTest.shapeAll("node3");
        var run =
            Benchmark.run(
                "all-reduce",
                """
                pattern: {type: AllReduce}
                tolerance: {bandwidth: 40%}
                tests: [{messageSizes: [512Ki], queuePairs: [1], completion: Event, duration: 6s}]
                """)) {
      assertThat(run.failures())
          .map(Finding::reason, Finding::node, Finding::peer)
          .containsExactly(tuple("SlowPort", "node3", null));
      assertThat(messageOf(run, "RingWaitedForLink")).contains("node3").doesNotContain("node1");
      assertThat(run.status().tests().getFirst().busBandwidthGbps().max())
          .isBetween(0.0, CulpritTest.MEGABITS / 4e3);
    }
  }

  @Test
  void anAllToAllFillsEachLinkAndALatencyIsMeasuredBesideIt() {
    try (var _ = Lab.shapeAll(ALL_TO_ALL_MEGABITS, "");
        var run =
            Benchmark.run(
                "all-to-all",
                """
                tolerance: {bandwidth: 60%, latency: 10000%}
                tests:
                  - {name: heavy, pattern: {type: AllToAll}, messageSizes: [4Ki], txDepth: 2, completion: Event, duration: 20s}
                  - name: lat
                    measure: Latency
                    beside: heavy
                    pattern: {type: Pairs, pairs: [{client: node1, server: node2}]}
                """)) {
      assertThat(run.status(Phase.Passed).tests().getLast().tailRatio()).isNotNull();
      var flows =
          run.measurements().stream()
              .filter(each -> each.test().equals("heavy") && !each.retest())
              .toList();
      assertThat(flows).hasSize(12);
      // The operator takes much of its node's one CPU.
      assertThat(
              flows.stream()
                  .collect(
                      groupingBy(
                          each -> each.client().node(),
                          summingDouble(each -> each.bandwidthGbps().mean() * 1e3)))
                  .values())
          .allMatch(megabits -> megabits > 0 && megabits <= ALL_TO_ALL_MEGABITS)
          .filteredOn(megabits -> megabits > 0.6 * ALL_TO_ALL_MEGABITS)
          .hasSizeGreaterThanOrEqualTo(3);
      assertThat(messageOf(run, "LatencyUnderLoad")).contains("node1/rxe0");
    }
  }

  @Test
  void tcpInPodsReadsLikeRdmaOnTheSameLink() {
    try (var _ = Lab.shapeAll(MEGABITS, "");
        var run =
            Benchmark.run(
                "tcp",
                """
                pattern: {type: Pairs, pairs: [{client: node1, server: node2}]}
                tests:
                  - {duration: 8s}
                  - {transport: TCP, duration: 8s}
                """)) {
      run.status(Phase.Passed);
      assertThat(run.measurements())
          .hasSize(2)
          .allSatisfy(
              each ->
                  assertThat(each.bandwidthGbps().mean() * 1e3)
                      .isBetween(MEGABITS * 0.85, MEGABITS * 1.02));
    }
  }

  /** The link is back before the pass ends, so no retest could find the fault. */
  @Test
  void aBurnInCatchesOneLinkFlap() {
    try (var _ = Lab.NODES.stream().map(Lab::secondRail).reduce(Lab.Change::and).orElseThrow();
        var run =
            Benchmark.start(
                "burn-in",
                """
                rails: [{match: {device: rxe1}}]
                tolerance: {bandwidth: 90%}
                tests:
                  - {pattern: {type: AllToAll}, messageSizes: [4Ki], txDepth: 1, duration: 20s, burnIn: 60s}
                """)) {
      run.runnerHolding(6, "node3");
      Lab.sh("node3", "ip link set eth1 down; ip link set eth1 up");
      run.awaitEnd();

      assertThat(run.failures())
          .as(() -> run.report("text"))
          .map(Finding::reason, Finding::node, Finding::device)
          .containsExactly(tuple("LinkFlap", "node3", "rxe1"));
      assertThat(Json.read(run.report("json"), JsonNode.class).at("/timelines/0/passes"))
          .map(pass -> pass.path("linkFlaps").asInt())
          .hasSize(3)
          .containsOnlyOnce(1)
          .containsOnly(0, 1)
          .endsWith(0);
    }
  }

  private static String messageOf(Benchmark run, String reason) {
    return run.status().findings().stream()
        .filter(each -> each.reason().equals(reason))
        .findAny()
        .orElseThrow()
        .message();
  }
}
