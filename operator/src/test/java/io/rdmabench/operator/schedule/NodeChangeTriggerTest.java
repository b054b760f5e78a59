package io.rdmabench.operator.schedule;

import static io.rdmabench.operator.schedule.ManualSchedule.ONE_TEST;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.ContainerStateWaiting;
import io.fabric8.kubernetes.api.model.Pod;
import io.rdmabench.crds.status.BenchmarkStatus;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.operator.ManualCluster;
import io.rdmabench.operator.ManualNode;
import io.rdmabench.operator.ManualRun;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The checks that a schedule owes to the nodes that join or reboot. */
class NodeChangeTriggerTest {
  private final ManualCluster cluster = new ManualCluster();

  @Test
  void aNodeThatJoinsOrRebootsIsCheckedAgainstPeersThatPassed() {
    ManualNode faulty = cluster.join(5).getFirst();
    faulty.share = 0.5;
    ManualSchedule watching = watch("failedHistoryLimit: 0");

    ManualNode joined = cluster.join(1, node -> node.share = 0.5).getFirst();
    assertThat(watching.status().message()).contains("when a peer that has passed");
    assertThat(watching.status().uncheckedNodes()).isOne();
    cluster
        .submit("old", "nodes: {names: [n1, n2, n3, n4, n5]}, " + ONE_TEST)
        .reaches(Phase.Failed);
    ManualRun failed = watching.nextRun();
    BenchmarkStatus status = failed.reaches(Phase.Failed);
    assertThat(status.summary().suspects()).isEqualTo("n6/mlx5_0");
    assertThat(status.nodes()).hasSize(5).doesNotContain(faulty.name);

    faulty.share = 1;
    watching.reboot(faulty);
    assertThat(watching.nextRun().reaches(Phase.Passed).nodes())
        .startsWith(faulty.name)
        .doesNotContain(joined.name);
    assertThat(watching.status().message()).contains("No node is waiting");
    assertThat(watching.scrape().series("node_fault", "benchmark", "trigger", "node"))
        .as("another node's check does not clear it")
        .contains("nightly NodeChange n6");

    joined.share = 1;
    watching.reboot(joined);
    watching.nextRun().reaches(Phase.Passed);
    assertThat(watching.scrape().series("node_fault", "benchmark")).doesNotContain("nightly");
    assertThat(failed.exists()).isFalse();
  }

  @ParameterizedTest
  @ValueSource(strings = {"busy peers", "busy node", "cancelled", "deleted", "no image"})
  void aCheckThatCouldNotMeasureItsNodeStaysPending(String obstacle) {
    List<ManualNode> peers = cluster.join(2);
    cluster.submit("old", ONE_TEST).reaches(Phase.Passed);
    ManualSchedule watching = watch("failedHistoryLimit: 0");
    ManualNode joined = cluster.join(1, node -> node.share = 0.1).getFirst();
    ManualRun inconclusive = watching.nextRun();
    if (obstacle.equals("no image")) {
      joined.stuck = new ContainerStateWaiting("Back-off pulling image", "ImagePullBackOff");
    } else {
      inconclusive.reaches(Phase.Running);
    }
    switch (obstacle) {
      case "busy peers" -> peers.forEach(peer -> cluster.startJob(peer, "nvidia.com/gpu"));
      case "busy node" -> cluster.startJob(joined, "nvidia.com/gpu");
      case "cancelled" -> inconclusive.cancel();
      case "deleted" -> cluster.client.resource(inconclusive.resource()).delete();
      default -> {}
    }
    cluster.runUntil(
        () -> !inconclusive.exists() || inconclusive.status().completionTime() != null);
    cluster.startOperator();

    assertThat(watching.status().uncheckedNodes()).isOne();
    assertThat(watching.status().message())
        .contains("after 1 check with no verdict: n3", inconclusive.name());
    assertThat(watching.scrape().series("node_verdict", "benchmark", "node", "verdict"))
        .doesNotContain("nightly n3 Passed", "nightly n3 Failed");

    joined.stuck = null;
    cluster.client.resources(Pod.class).inNamespace("team").delete();
    assertThat(watching.status().active()).as("it backs off").isNull();
    assertThat(watching.nextRun().reaches(Phase.Failed).summary().suspects()).startsWith("n3");
    assertThat(watching.status().uncheckedNodes()).isZero();
  }

  @Test
  void aRebootWhileTheOperatorIsAwayOrTheScheduleSuspendedIsCheckedAfterwards() {
    List<ManualNode> nodes = cluster.join(3);
    cluster.submit("old", ONE_TEST).reaches(Phase.Passed);
    ManualSchedule watching = watch("suspend: false");
    cluster.stopOperator();
    watching.reboot(nodes.getLast());
    watching.change("suspend: true");
    cluster.startOperator();
    cluster.runFor(Duration.ofMinutes(1));
    assertThat(watching.runs()).isEmpty();

    watching.change("suspend: false");

    assertThat(watching.nextRun().reaches(Phase.Passed).nodes()).startsWith("n3");
  }

  @Test
  void theNodesThatJoinedBeforeChecksWereAskedForGetNone() {
    cluster.join(2);
    ManualSchedule nightly = ManualSchedule.of(cluster, "schedule: '@daily'", ONE_TEST);
    assertThat(nightly.status().uncheckedNodes()).isNull();
    cluster.join(1);
    cluster.tick();

    nightly.change("onNodeChange: {events: [Join]}");

    assertThat(nightly.status().uncheckedNodes()).isZero();
  }

  @Test
  void whereNoResourceTellsANewNodeMayBePlainButOneThatPassedMayNot() {
    cluster.upgrade("1.0.0", "runner.resourceName=");
    List<ManualNode> nodes = cluster.join(3);
    ManualSchedule watching = watch("schedule: '@daily'");
    watching.nextTimedRun().reaches(Phase.Passed);

    cluster.join(1, node -> node.hasCard = false);
    watching.nextRun().says(Phase.Passed, "1 node without RDMA");
    assertThat(watching.status().uncheckedNodes()).isZero();

    nodes.getFirst().hasCard = false;
    watching.reboot(nodes.getFirst());
    ManualRun check = watching.nextRun();
    cluster.runUntil(() -> check.status().completionTime() != null);
    assertThat(check.status().phase()).isNotEqualTo(Phase.Passed);
    assertThat(check.status().message()).contains("n1");
  }

  private ManualSchedule watch(String restOfSpec) {
    ManualSchedule watching =
        ManualSchedule.of(cluster, "onNodeChange: {delaySeconds: 0}, " + restOfSpec, ONE_TEST);
    assertThat(watching.status().message()).contains("No node is waiting");
    return watching;
  }
}
