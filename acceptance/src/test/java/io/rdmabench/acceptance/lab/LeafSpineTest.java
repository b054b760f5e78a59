package io.rdmabench.acceptance.lab;

import static java.util.stream.Collectors.partitioningBy;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.results.Report;
import io.rdmabench.model.topology.Cable;
import io.rdmabench.model.topology.Topology;
import io.rdmabench.model.workload.PathAttributes;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Soft-RoCE through routers that choose a spine by the UDP source port of each queue pair. */
@Tag("lab")
class LeafSpineTest {
  /** Node N is on the port swpN. */
  private static final Map<String, String> LEAF_BY_PORT =
      Map.of("swp1", "leaf1", "swp2", "leaf0", "swp3", "leaf2", "swp4", "leaf0");

  static Lab.Change leafSpine() {
    Lab.command("leaf-spine", "up").run().ok();
    return () -> Lab.command("leaf-spine", "down").run().ok();
  }

  /** Shapes what a router sends on one link. Packets above the burst size are dropped. */
  private static void shape(String router, String link, int megabits, String burst) {
    Lab.command("router", router, "tc", "qdisc", "replace", "dev", link, "root", "tbf")
        .with("rate", megabits + "mbit", "burst", burst, "limit", "16m")
        .run()
        .ok();
  }

  @Test
  void oneSlowUplinkIsNamedByItsLeafAndItsSpineAndNoHostIsBlamed() {
    String spec =
        """
        rails: [{match: {device: rxe1}}]
        pattern: {type: Ring, maxConcurrentPairs: 1}
        tolerance: {bandwidth: 40%}
        tests: [{messageSizes: [16Ki], queuePairs: [4], duration: 4s}]
        """;
    try (var _ = leafSpine()) {
      // The nodes' links are alike, and far slower than their CPUs.
      LEAF_BY_PORT.forEach((port, leaf) -> shape(leaf, port, 20, "32k"));
      shape("leaf0", "spine2", 2, "32k");

      try (var run = Benchmark.run("uplink", spec)) {
        assertThat(run.failures())
            .singleElement()
            .satisfies(
                failure -> {
                  assertThat(failure.switchName()).as(failure.message()).isEqualTo("leaf0");
                  assertThat(failure.hardware().peerSwitch()).isEqualTo("10.80.2.2");
                  assertThat(failure.reason()).isEqualTo("SlowPath");
                  assertThat(failure.node()).as("the sender is on leaf0").isIn("node2", "node4");
                  assertThat(failure.peer()).isIn("node1", "node3");
                });
        assertThat(run.status().summary().suspects()).isEqualTo("leaf0");
        assertThat(run.report("json")).contains("swp4");
        List<Measurement> onePath =
            run.measurements().stream().filter(each -> each.route().onePath()).toList();
        assertThat(onePath.stream().collect(partitioningBy(LeafSpineTest::crossesSlowUplink)))
            .allSatisfy(
                (slow, readings) ->
                    assertThat(readings)
                        .isNotEmpty()
                        .allMatch(each -> slow == each.bandwidthGbps().mean() < 0.004));
      }
    }
  }

  /** Asks the router itself, as a user would who checks the finding. */
  private static boolean crossesSlowUplink(Measurement measured) {
    String from = measured.client().gid().value();
    return from.startsWith("10.79.0.")
        && Lab.command("router", "leaf0", "ip", "route", "get", measured.server().gid().value())
            .with("from", from, "iif", "nodes", "ipproto", "udp", "dport", 4791)
            .with("sport", PathAttributes.udpSourcePortOf(measured.route().flowLabel()))
            .run()
            .ok()
            .contains("dev spine2");
  }

  @Test
  void aHopThatDropsLargePacketsGivesTheSizeThatPassesAndTheDirection() {
    try (var _ = leafSpine();
        Lab.Change _ = () -> Lab.stopServing("node2")) {
      shape("leaf0", "swp2", Lab.SHAPED_MEGABITS, "1600");

      Report report =
          Lab.runAgainstNode2("write-bw", "-d", "rxe1", "-s", "16K", "-D", "500ms").run().report();

      assertThat(report.phase()).as(report.message()).isEqualTo(Phase.Failed);
      assertThat(report.message())
          .contains(
              "Packets of 1024 B arrive and larger ones do not, from node1/rxe1 to node2/rxe1",
              "set the rail's mtu to 1024");
      assertThat(Subject.suspectsIn(report.findings())).isEmpty();
    }
  }

  @Test
  void topologyShowsEachHostsSwitchPortFromLldp() {
    try (var _ = leafSpine()) {
      Report report =
          Lab.on("node2", "rdmabench", "topology", "-d", "rxe1", "-o", "json").run().report();

      assertThat(report.phase()).as(report.message()).isEqualTo(Phase.Passed);
      assertThat(new Topology(report.topology()).cables().map(Cable::label))
          .containsExactly("node2/rxe1 ↔ leaf0[swp2]");
    }
  }
}
