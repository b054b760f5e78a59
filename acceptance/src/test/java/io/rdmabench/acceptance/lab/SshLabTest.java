package io.rdmabench.acceptance.lab;

import static io.rdmabench.acceptance.lab.CulpritTest.SPEC;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import io.rdmabench.acceptance.Command;
import io.rdmabench.acceptance.Specs;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.results.Report;
import io.rdmabench.model.topology.Topology;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Runs over the nodes' sshd and Soft-RoCE, from this machine, which has no RDMA device. */
@Tag("lab")
class SshLabTest {
  private static final String OURS = "__runner";

  @Test
  void theSlowedNodeIsNamed() {
    try (var _ = CulpritTest.shapeAll("node3")) {
      Command.Result result = run(SPEC, "node[1-4]").run();

      assertThat(result.report().findings())
          .filteredOn(Reason::preventsPass)
          .map(Finding::reason, Finding::node, Finding::device, Finding::peer)
          .containsExactly(tuple("SlowPort", "node3", "rxe0", null));
      assertThat(result.exitCode()).isOne();
      Lab.NODES.forEach(SshLabTest::assertNothingLeftOn);
    }
  }

  @Test
  void topologyJoinsWhatTheHostsHearAndNamesThePortsThatHearNothing() {
    try (var _ = LeafSpineTest.leafSpine()) {
      Report report =
          rdmabench("topology", "--hosts", "node[1-4]", "--lldp-wait", "15s", "-o", "json")
              .run()
              .report();

      assertThat(new Topology(report.topology()).cables().map(cable -> cable.far().label()))
          .containsExactlyInAnyOrder("leaf1[swp1]", "leaf0[swp2]", "leaf2[swp3]", "leaf0[swp4]");
      assertThat(report.phase()).isEqualTo(Phase.Error);
      assertThat(report.message()).startsWith("No switch was heard on node1/rxe0, node2/rxe0");
    }
  }

  @Test
  void aNodeThatLosesPowerLeavesTheOthersResults() {
    String spec =
        SPEC.replace("40%", "95%").replace("[16Ki]", "[16Ki], queuePairs: [3]").replace("4s", "8s");
    try (Command.Running run = run(spec, "node[1-3]").start()) {
      await()
          .atMost(Lab.TIMEOUT)
          .pollInterval(Duration.ofSeconds(2))
          .until(() -> Runner.holding(3, "node3").isPresent());
      try (var _ = Lab.powerOff("node3")) {
        Report report = run.finish(Lab.TIMEOUT).report();

        assertThat(report.phase()).as(report.message()).isEqualTo(Phase.Error);
        assertThat(report.findings())
            .anyMatch(
                finding -> finding.reason().equals("RunnerLost") && finding.node().equals("node3"));
        assertThat(report.measurements())
            .map(each -> each.client().node() + ">" + each.server().node())
            .contains("node1>node2", "node2>node1");
        Stream.of("node1", "node2").forEach(SshLabTest::assertNothingLeftOn);
      }
    }
  }

  @Test
  void aHostWithSomeoneElsesQueuePairsIsNamedWithItsJobAndLeftAlone() {
    String spec = SPEC.replace("40%", "95%").replace("4s", "1s");
    String job =
        "SLURM_JOB_ID=4711 setsid ib_write_bw -d rxe0 -x 1 -q 7 -s 64 -t 2 -p 18601 >/dev/null 2>&1"
            + " </dev/null & echo $! >/tmp/job.pid; until ss -Hltn sport = :18601 | grep -q .; do"
            + " sleep 0.2; done; SLURM_JOB_ID=4711 setsid ib_write_bw -d rxe0 -x 1 -q 7 -s 64 -t 2"
            + " -p 18601 --run_infinitely node3 >/dev/null 2>&1 </dev/null & echo $!"
            + " >>/tmp/job.pid; until [ $(rdma resource show qp | grep -c 'RC state RTS') -ge 7 ];"
            + " do sleep 0.2; done; kill -STOP $(cat /tmp/job.pid)";
    try (var _ = Lab.change("node3", job, "kill -KILL $(cat /tmp/job.pid) 2>/dev/null || true")) {
      assertThat(rdmabench("resources", "--hosts", "node[2-3]").run().ok())
          .containsPattern("Slurm job 4711 +ib_write_bw +14 .* node3\n");

      Report report = run(spec, "node[1-3]").run().report();
      assertThat(report.phase()).isEqualTo(Phase.Error);
      assertThat(report.findings())
          .anyMatch(
              finding ->
                  finding.reason().equals("NodeBusy")
                      && finding.message().matches("node3 .* in Slurm job 4711\\."));
      assertThat(report.measurements())
          .isNotEmpty()
          .noneMatch(each -> each.pair().touches(Set.of("node3")));

      try (Command.Running waiting = run(spec, "node[2-3]").with("--when-busy", "Wait").start()) {
        await()
            .atMost(Lab.TIMEOUT)
            .until(() -> waiting.err().contains("Waiting for node3. Its rxe0"));
        Lab.sh("node3", "kill -KILL $(cat /tmp/job.pid)");
        assertThat(waiting.finish(Lab.TIMEOUT).report().phase()).isEqualTo(Phase.Passed);
      }
    }
  }

  @Test
  void aKilledStartingProcessLeavesNoMountConnectionOrQueuePair() {
    StorageServer.start();
    String served = StorageServer.contents();
    String profile =
        "size: 8Mi, duration: 1h, operations: [Read], profiles: [{}], clients: [node1]";
    for (String target : List.of("nfs: $NFS", "nvme: {$NVME}")) {
      try (Command.Running run =
          run(StorageServer.fill("storageTests: [{%s, %s}]".formatted(target, profile)), "node1")
              .start()) {
        await()
            .atMost(Lab.TIMEOUT)
            .pollInterval(Duration.ofSeconds(3))
            .failFast(
                () -> assertThat(run.process().isAlive()).as(() -> run.out() + run.err()).isTrue())
            .until(() -> Lab.sh("node1", "ps -eo args").contains("--time_based"));
        assertThat(StorageServer.tracesOn("node1")).isNotEmpty();
      }
      await()
          .atMost(Lab.TIMEOUT)
          .pollInterval(Duration.ofSeconds(3))
          .untilAsserted(() -> assertNothingLeftOn("node1"));
      assertThat(StorageServer.tracesOn("node1")).isEmpty();
    }
    assertThat(StorageServer.contents()).isEqualTo(served);
  }

  private static void assertNothingLeftOn(String node) {
    assertThat(Lab.sh(node, "ps -eo args; rdma resource show qp"))
        .doesNotContain(OURS, "fio ", " pid ");
  }

  private static Command run(String spec, String hosts) {
    return rdmabench("run", "-f", "-", "-o", "json", "--hosts", hosts)
        .input(Specs.resource("ssh", spec));
  }

  private static Command rdmabench(Object... arguments) {
    return Lab.command("shell", "rdmabench").with(arguments).with("--peer-timeout", "90s");
  }
}
