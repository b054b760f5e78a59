package io.rdmabench.acceptance.lab;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.json.Json;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/**
 * Faults in the middle of a test. The two runs have nodes of their own, and go side by side. What
 * is to be kept lasts 5 s, since a runner stores its results no more often.
 */
@Tag("lab")
class FaultsTest {
  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void oneRunnerIsKilledAndTheOtherGoesOnUntilItRunsOutOfMemory() {
    try (var run =
        Benchmark.start(
            "killed",
            """
            nodes: {names: [node1, node2]}
            pattern: {type: Pairs, pairs: [{client: node1, server: node2}]}
            tests:
              - {name: before, duration: 5s}
              - {name: killed, duration: 1h, queuePairs: [3], txDepth: 1}
              - {name: after, duration: 5s, pattern: {type: Loopback}}
              - {name: starved, duration: 1h, queuePairs: [2], txDepth: 1, pattern: {type: Loopback}}
            """)) {
      run.runnerHolding(3, "node1").signal("KILL");
      run.runnerHolding(4, "node2").starve();
      run.awaitEnd();

      assertThat(run.status(Phase.Error).findings())
          .filteredOn(finding -> finding.reason().equals("RunnerLost"))
          .satisfiesExactly(
              killed -> assertThat(killed.message()).contains("node1", "code 137"),
              starved -> assertThat(starved.message()).contains("node2", "code 137"));
      run.assertKept("before node1", "after node2");
      run.awaitNothingLeftOn("node1", "node2");
    }
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void aLinkThatGoesDownFailsItsPort() {
    try (var _ = Lab.secondRail("node3");
        var _ = Lab.secondRail("node4");
        var run =
            Benchmark.start(
                "link-down",
                """
                pattern: {type: Pairs, pairs: [{client: node3, server: node4}]}
                rails: [{match: {device: rxe1}}]
                tests:
                  - {name: before, duration: 5s}
                  - {name: cut, duration: 1h, queuePairs: [3], txDepth: 1}
                """)) {
      run.runnerHolding(3, "node3");
      try (var _ = Lab.change("node4", "ip link set eth1 down", "ip link set eth1 up")) {
        run.awaitEnd();
      }

      assertThat(run.failures())
          .as(() -> Json.write(run.status()))
          .anySatisfy(
              failure ->
                  assertThat(failure.node() + "/" + failure.device()).isEqualTo("node4/rxe1"));
      run.assertKept("before node3");
      run.awaitNothingLeftOn("node3", "node4");
    }
  }
}
