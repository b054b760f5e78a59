package io.rdmabench.acceptance.lab;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.crds.status.Phase;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/**
 * Faults that only a timeout reveals. The two runs have nodes of their own, and go side by side.
 */
@Tag("lab")
class SilenceTest {
  private static final String SPEC =
      """
      nodes: {names: [%1$s, %2$s]}
      pattern: {type: Pairs, pairs: [{client: %1$s, server: %2$s}]}
      tests:
        - {name: before, duration: 5s}
        - {name: silenced, duration: 30s, queuePairs: [3], txDepth: 1}
        - {name: after, duration: 300ms, pattern: {type: Loopback}}
      """;

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void aFrozenRunnerIsGivenUpAndRemoved() {
    try (var run = Benchmark.start("frozen", SPEC.formatted("node1", "node2"))) {
      run.runnerHolding(3, "node1").signal("STOP");
      run.awaitEnd();

      assertLostAlone(run, "node1", "did not finish round");
      run.assertKept("before node1", "after node2");
      run.awaitNothingLeftOn("node1", "node2");
    }
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void aNodeThatLosesPowerIsGivenUpAndItsPodGoesWhenItIsBack() {
    try (var run = Benchmark.start("power", SPEC.formatted("node3", "node4"))) {
      run.runnerHolding(3, "node3");
      try (var _ = Lab.powerOff("node3")) {
        run.awaitEnd();
      }

      assertLostAlone(run, "node3", "Its node is not ready");
      run.assertKept("before node3", "after node4");
      run.awaitNothingLeftOn("node3", "node4");
    }
  }

  private static void assertLostAlone(Benchmark run, String node, String why) {
    assertThat(run.status(Phase.Error).findings())
        .filteredOn(finding -> finding.reason().equals("RunnerLost"))
        .singleElement()
        .satisfies(lost -> assertThat(lost.message()).contains(node, why));
  }
}
