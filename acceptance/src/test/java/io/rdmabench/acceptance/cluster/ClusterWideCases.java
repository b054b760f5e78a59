package io.rdmabench.acceptance.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.crds.report.Phase;
import io.rdmabench.crds.status.BenchmarkStatus;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Cases that would disturb any other. */
abstract class ClusterWideCases extends Cases {
  @Test
  void aKilledOperatorGoesOnWithTheRunAndKeepsTheQueue() {
    List<Machine> nodes = nodes(3);
    nodes.getFirst().stalls = true;
    cluster.kubectl("apply", "-f", "examples/rdmabenchmark.yaml");
    var example = new Submission(cluster, "fabric");
    String startTime = example.reaches(Phase.Running).startTime();
    nodes.getFirst().awaitStall();
    Submission next = submit("");
    next.says(Phase.Queued, "fabric");

    cluster.operator().close();
    nodes.getFirst().stalls = false;
    cluster.startOperator();

    BenchmarkStatus status = example.reaches(Phase.Passed);
    assertThat(status.startTime()).isEqualTo(startTime);
    assertThat(example.measurements())
        .as("3 nodes, 2 neighbours, 2 rails and 3 tests, each once")
        .hasSize(36);
    assertThat(next.reaches(Phase.Passed).startTime())
        .isGreaterThanOrEqualTo(status.completionTime());
    assertThat(nodes).allSatisfy(node -> assertThat(node.pods).as("one for each run").hasSize(2));
  }

  @Test
  void podSecuritysRefusalComesWithTheLabelThatLiftsIt() {
    nodes(2);
    String label = "pod-security.kubernetes.io/enforce";
    cluster.kubectl(
        "label", "namespace", SimulatedCluster.NAMESPACE, label + "=baseline", "--overwrite");
    try {
      Submission refused = submit("");
      refused.says(Phase.Error, "kubectl label namespace rdmabench " + label + "=privileged");
      Eventually.holds(() -> assertThat(refused.roles()).doesNotContain("token"));
    } finally {
      cluster.kubectl(
          "label", "namespace", SimulatedCluster.NAMESPACE, label + "=privileged", "--overwrite");
    }
  }
}
