package io.rdmabench.acceptance.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.ContainerStateWaiting;
import io.fabric8.kubernetes.api.model.Quantity;
import io.rdmabench.crds.status.BenchmarkStatus;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.finding.Reason;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What a run takes of a node, and what it leaves alone, through the real scheduler. */
class CoverageCases extends Cases {
  private static final String VERDICT_LABEL = "rdmabench.io/verdict";

  private List<Machine> withPoolsOfTwo(int count) {
    return nodes(
        count,
        node -> {
          node.hasPool = true;
          node.resources.put(Machine.RDMA_RESOURCE, new Quantity("2"));
        });
  }

  private static List<String> unitsOfEachPod(Machine node) {
    return node.pods.stream()
        .map(
            pod ->
                pod.getSpec()
                    .getContainers()
                    .getFirst()
                    .getResources()
                    .getLimits()
                    .get(Machine.RDMA_RESOURCE)
                    .toString())
        .toList();
  }

  @Test
  void aRunnerThatWasGrantedOneCardOfAPoolIsReplacedByOneWithAll() {
    List<Machine> nodes = withPoolsOfTwo(3);

    assertThat(submit(ONE_TEST).reaches(Phase.Passed).message())
        .endsWith("3 nodes and 2 rails passed.");
    assertThat(nodes).allSatisfy(node -> assertThat(unitsOfEachPod(node)).endsWith("2"));
    assertThat(nodes)
        .anySatisfy(node -> assertThat(unitsOfEachPod(node)).containsExactly("1", "2"));
  }

  @Test
  void theUnitThatAJobHoldsIsNotCovered() {
    List<Machine> nodes = withPoolsOfTwo(3);
    Machine shared = nodes.getFirst();
    startJob(shared, Machine.RDMA_RESOURCE);
    assertThat(submit(ONE_TEST).reaches(Phase.Passed).message())
        .endsWith("1 busy node was left out.");

    BenchmarkStatus status = submit("whenBusy: Run", ONE_TEST).reaches(Phase.Error);
    assertThat(finding(status, Reason.NotCovered).message())
        .endsWith("1 unit of %s on %s.".formatted(Machine.RDMA_RESOURCE, shared.name));
    assertThat(unitsOfEachPod(shared)).containsExactly("1");
  }

  @Test
  void anExemptPodMakesNoNodeBusy() {
    List<Machine> nodes = nodes(3);
    startJob(nodes.get(0), "nvidia.com/gpu", "slurmd");
    startJob(nodes.get(1), "nvidia.com/gpu");

    assertThat(submit(ONE_TEST).reaches(Phase.Passed).nodes())
        .containsExactly(nodes.get(0).name, nodes.get(2).name);
  }

  @Test
  void aNodeThatWasNotMeasuredKeepsItsLabel() {
    List<Machine> nodes = nodes(4);
    List.of("Failed", "Passed")
        .forEach(
            verdict -> {
              Machine node = nodes.get(verdict.equals("Failed") ? 0 : 1);
              node.stuck = new ContainerStateWaiting("No such image.", "ErrImageNeverPull");
              cluster.kubectl("label", "node", node.name, VERDICT_LABEL + "=" + verdict);
            });
    submit("labelVerdict: true", ONE_TEST).reaches(Phase.Error);

    assertThat(nodes)
        .map(node -> nodeOf(node).getMetadata().getLabels().get(VERDICT_LABEL))
        .containsExactly("Failed", "Passed", "Passed", "Passed");
  }
}
