package io.rdmabench.acceptance.lab;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import io.rdmabench.acceptance.LongTest;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.measurement.Measurement;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A device plugin that gives each of a node's two devices to one pod, through a real kubelet. */
@Tag("lab")
@LongTest
class PoolLabTest {
  private static final List<String> NODES = Lab.NODES.subList(0, 2);
  private static final String SPEC = "nodes: {names: [node1, node2]}\ntests: [{duration: 300ms}]";

  @Test
  void bothCardsOfAPoolAreTestedAndOneThatIsDownFailsItsNode() {
    try (var _ = poolOfTwo("node1");
        var _ = poolOfTwo("node2")) {
      NODES.forEach(node -> awaitUnits(node, 2));
      try (var run = Benchmark.run("pool", SPEC)) {
        assertThat(run.status(Phase.Passed).message()).endsWith("2 nodes and 2 rails passed.");
        assertThat(run.measurements())
            .map(Measurement::pairLabel)
            .contains(
                "node1/rxe0 → node2/rxe0", "node1/rxe1 → node2/rxe1", "node2/rxe1 → node1/rxe1");
      }
      try (var _ = Lab.change("node2", "ip link set eth1 down", "ip link set eth1 up");
          var run = Benchmark.run("pool-down", SPEC)) {
        assertThat(run.failures())
            .map(Finding::reason, Finding::node, Finding::device)
            .containsExactly(tuple("PortDown", "node2", "rxe1"));
      }
    }
    NODES.forEach(node -> awaitUnits(node, 8));
  }

  private static Lab.Change poolOfTwo(String node) {
    return Lab.secondRail(node).and(Lab.change(node, "touch /run/rxe-pool", "rm /run/rxe-pool"));
  }

  private static void awaitUnits(String node, int units) {
    await()
        .atMost(Lab.TIMEOUT)
        .pollInterval(Duration.ofSeconds(2))
        .until(
            () ->
                Lab.kubectl(
                        "get",
                        "node",
                        node,
                        "-o",
                        "jsonpath={.status.allocatable.rdmabench\\.io/rxe}")
                    .run()
                    .ok()
                    .equals(String.valueOf(units)));
  }
}
