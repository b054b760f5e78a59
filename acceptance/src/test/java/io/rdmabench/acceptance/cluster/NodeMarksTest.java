package io.rdmabench.acceptance.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.acceptance.Command;
import io.rdmabench.acceptance.InProcess;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.store.NodeMarks;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;

/**
 * The condition and the taints with the chart's real roles, hooks and schedule, and a real
 * scheduler.
 */
@Tag("cluster")
@Isolated
class NodeMarksTest {
  private SimulatedCluster cluster;

  @Test
  void fromAFaultThroughItsRepairAndANewNodeToTheRemovalOfAllMarks(@TempDir Path folder) {
    try (var own =
        new SimulatedCluster(
            folder,
            "nodeHealth.taint=true,nodeHealth.holdNewNodes=true,nodeHealth.newNodeDelaySeconds=0")) {
      cluster = own;
      List<Machine> nodes =
          IntStream.rangeClosed(1, 6).mapToObj(n -> new Machine("n" + n, 2)).toList();
      Machine slow = nodes.get(2);
      slow.slowDevices.put("mlx5_1", 0.5);
      Eventually.holds(
          () ->
              assertThat(cluster.kubectl("get", "rdmabenchmarkschedules", "-o", "yaml"))
                  .contains("No node is waiting"));

      aNewNodeIsHeldUntilItsCheckPasses(nodes);
      aRerunRemovesTheTaintOnlyAfterTheRepair(slow);

      slow.slowDevices.put("mlx5_0", 0.5);
      cluster.submit("again", Cases.ONE_TEST).reaches(Phase.Failed);
      anUpgradeAndTheUninstallRemoveWhatIsTurnedOff();
      assertThat(cluster.operator().log()).doesNotContain(" ERROR ", "could not");
    }
  }

  /** All join at once, and so are checked against each other. */
  private void aNewNodeIsHeldUntilItsCheckPasses(List<Machine> nodes) {
    nodes.forEach(node -> node.pulls = true);
    cluster.join(nodes);
    Eventually.holds(() -> assertThat(tainted(NodeMarks.UNCHECKED_TAINT)).hasSize(6));
    nodes.forEach(node -> node.pulls = false);
    Eventually.holds(() -> assertThat(tainted(NodeMarks.UNCHECKED_TAINT)).containsExactly("n3"));
  }

  private void aRerunRemovesTheTaintOnlyAfterTheRepair(Machine slow) {
    cluster.submit("fabric", Cases.ONE_TEST).reaches(Phase.Failed);
    assertThat(tainted(NodeMarks.FAULTY_TAINT)).containsExactly("n3");
    assertThat(conditions()).contains("n3=True", "n1=False");

    Command.Result unchanged =
        lastLineOf(
            InProcess.run(
                "report", "fabric", "--kubeconfig", cluster.controlPlane().adminKubeconfig()));
    assertThat(unchanged.out()).contains("Still failing: n3/mlx5_1.", "on 5 nodes");
    assertThat(unchanged.exitCode()).isOne();
    assertThat(tainted(NodeMarks.FAULTY_TAINT)).containsExactly("n3");

    slow.slowDevices.clear();
    assertThat(lastLineOf(unchanged).ok()).endsWith("Fixed: n3/mlx5_1.\n");
    assertThat(tainted(NodeMarks.FAULTY_TAINT)).isEmpty();
    assertThat(tainted(NodeMarks.UNCHECKED_TAINT)).isEmpty();
    assertThat(conditions()).doesNotContain("True");
  }

  private void anUpgradeAndTheUninstallRemoveWhatIsTurnedOff() {
    cluster.kubectl("taint", "node", "n3", "example.com/theirs:NoSchedule");
    assertThat(tainted(NodeMarks.FAULTY_TAINT)).containsExactly("n3");
    cluster.operator().close();

    helm(
        "rdmabench-unmark",
        "upgrade",
        "rdmabench",
        "helm/rdmabench",
        "--set=image.registry=registry.invalid,nodeHealth.condition=true");
    cluster.startOperator();
    Eventually.holds(
        () ->
            assertThat(cluster.kubectl("get", "nodes", "-o", "yaml"))
                .doesNotContain(NodeMarks.FAULTY_TAINT));
    assertThat(conditions()).contains("n3=True");
    assertThat(
            cluster
                .controlPlane()
                .kubectl(
                    "auth",
                    "can-i",
                    "patch",
                    "nodes",
                    "--as=system:serviceaccount:rdmabench:rdmabench-operator")
                .run()
                .out())
        .startsWith("no");

    cluster.operator().close();
    helm("rdmabench-uninstall", "uninstall", "rdmabench");
    assertThat(cluster.kubectl("get", "nodes", "-o", "yaml"))
        .doesNotContain("rdmabench.io", NodeMarks.CONDITION)
        .contains("example.com/theirs", "type: Ready");
    assertThat(cluster.kubectl("get", "clusterroles,serviceaccounts", "-A", "-o", "name"))
        .doesNotContain("rdmabench");
  }

  private void helm(String hook, Object... arguments) {
    try (Command.Running helm = cluster.helm(arguments).start()) {
      cluster.runHook(hook, _ -> {});
      helm.finish(ControlPlane.TIMEOUT).ok();
    }
  }

  /** Runs the command that a report ends with. */
  private static Command.Result lastLineOf(Command.Result report) {
    return InProcess.run(
        Stream.of(report.out().strip().lines().toList().getLast().strip().split(" "))
            .skip(1)
            .toArray());
  }

  private List<String> tainted(String key) {
    return cluster.admin().nodes().list().getItems().stream()
        .filter(
            node ->
                node.getSpec().getTaints().stream().anyMatch(taint -> taint.getKey().equals(key)))
        .map(node -> node.getMetadata().getName())
        .toList();
  }

  private String conditions() {
    return cluster.kubectl(
        "get",
        "nodes",
        "-o",
        "jsonpath={range"
            + " .items[*]}{.metadata.name}={.status.conditions[?(@.type=='RdmaFaulty')].status}"
            + " {end}");
  }
}
