package io.rdmabench.acceptance.lab;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.crds.status.BenchmarkStatus;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.crds.status.TestSummary;
import io.rdmabench.model.measurement.Measurement;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The ways that runners get their RDMA, and the patterns that need more than two ports. */
@Tag("lab")
class NetworksTest {
  private static final List<String> THREE_NODES = Lab.NODES.subList(0, 3);

  @Test
  void twoRailsAreFoundThoughTheirNamesDifferAndOneHasOnlyIpv6() {
    Lab.Change secondRail =
        THREE_NODES.stream()
            .map(
                node ->
                    Lab.change(
                        node,
                        "n=%s; ip address del 10.78.0.1$n/24 dev eth1; ip address add fd78::$n/64 dev eth1 nodad; rdma link add a$n type rxe netdev eth1"
                            .formatted(node.substring(4)),
                        "n=%s; rdma link del a$n; ip address del fd78::$n/64 dev eth1; ip address add 10.78.0.1$n/24 dev eth1"
                            .formatted(node.substring(4))))
            .reduce(Lab.Change::and)
            .orElseThrow();
    try (secondRail;
        var run =
            Benchmark.run(
                "rails",
                """
                nodes: {names: [node1, node2, node3]}
                tests:
                  - {name: all, pattern: {type: AllPairs}, duration: 300ms}
                  - {name: incast, pattern: {type: Incast, target: node1}, duration: 500ms}
                  - {name: alone, pattern: {type: Loopback}, duration: 300ms}
                """)) {
      BenchmarkStatus status = run.status(Phase.Passed);
      List<Measurement> measurements = run.measurements();

      assertThat(status.tests())
          .map(TestSummary::measurements)
          .containsExactly(6L * 2, 2L * 2, 3L * 2);
      assertThat(measurements)
          .map(
              measured ->
                  measured.client().gid().value().substring(0, 5)
                      + " "
                      + measured.server().gid().value().substring(0, 5))
          .containsOnly("10.77 10.77", "fd78: fd78:");
      assertThat(measurements).map(Measurement::pairLabel).contains("node1/a1 → node2/a2");
      assertThat(Lab.counter("node2", "a2", "sent_pkts")).isPositive();
    }
  }

  /**
   * The lab has no Multus, so an attachment gives a runner the plain pod network. Soft-RoCE cannot
   * follow an interface into it.
   */
  @Test
  void onThePodNetworkRunnersMeetButRoceNeedsAGid() {
    String spec =
        "pattern: {type: Pairs, pairs: [{client: node%d, server: node%d}]}\n"
            + "tests: [{duration: 300ms}]\n"
            + "rails: [{attachment: none%s}]";
    CompletableFuture<Benchmark> unpinned =
        CompletableFuture.supplyAsync(() -> Benchmark.run("no-gid", spec.formatted(1, 2, "")));
    try (var pinned = Benchmark.run("pod-network", spec.formatted(3, 4, ", gidIndex: 1"));
        var noGid = unpinned.join()) {
      pinned.status(Phase.Passed);
      assertThat(pinned.measurements()).singleElement().matches(Measurement::verified);
      assertThat(noGid.status(Phase.Error).message())
          .contains("No usable GID", "host's network", "attachment");
    }
  }
}
