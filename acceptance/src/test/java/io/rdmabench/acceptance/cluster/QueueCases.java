package io.rdmabench.acceptance.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Pod;
import io.rdmabench.crds.status.BenchmarkStatus;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.finding.Reason;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Who may use a node, and when. */
class QueueCases extends Cases {
  @Test
  void benchmarksThatShareANodeRunInOrderAndOthersTogether() {
    List<Machine> nodes = nodes(6);
    nodes.get(0).stalls = true;
    nodes.get(2).stalls = true;
    Submission first = submitOn(nodes.get(0), nodes.get(1));
    first.reaches(Phase.Running);
    Submission second = submitOn(nodes.get(1), nodes.get(2));
    // Its nodes are idle, but it may not overtake the second.
    Submission third = submitOn(nodes.get(2), nodes.get(3));

    submitOn(nodes.get(4), nodes.get(5)).reaches(Phase.Passed);
    second.says(Phase.Queued, first.name() + ".");
    third.says(Phase.Queued, second.name() + ".");
    assertThat(second.pods()).isEmpty();

    nodes.get(0).stalls = false;
    first.reaches(Phase.Passed);
    second.reaches(Phase.Running);
    assertThat(first.pods())
        .noneMatch(pod -> nodes.get(1).name.equals(pod.getSpec().getNodeName()));
    assertThat(third.status().phase()).isEqualTo(Phase.Queued);

    nodes.get(2).stalls = false;
    third.reaches(Phase.Passed);
  }

  @Test
  void aRunnerLeftOnANodeHoldsTheQueueUntilThatNodeIsDown() {
    Machine failing = nodes(3).getFirst();
    failing.keepsPods = true;
    submit("").reaches(Phase.Passed);
    Submission next = submit("");
    next.says(Phase.Queued, "an earlier runner to leave " + failing.name);

    cluster.kubectl(
        "patch",
        "node",
        failing.name,
        "--subresource=status",
        "--patch={\"status\": {\"conditions\": [{\"type\": \"Ready\", \"status\": \"Unknown\"}]}}");
    assertThat(finding(next.reaches(Phase.Failed), Reason.NodeNotReady).node())
        .isEqualTo(failing.name);
  }

  @Test
  void aBusyNodeIsSkippedWithAWarning() {
    List<Machine> nodes = nodes(3);
    startJob(nodes.get(1), "example.com/dongle");
    Pod job = startJob(nodes.get(0), "nvidia.com/gpu");

    BenchmarkStatus status = submit("").reaches(Phase.Passed);
    assertThat(status.nodes()).isEqualTo(names(nodes.subList(1, 3)));
    assertThat(finding(status, Reason.NodeBusy).message())
        .contains(nodes.get(0).name, job.getMetadata().getName());
    assertThat(nodes.get(0).pods).isEmpty();
  }

  @Test
  void whenBusyWaitStartsOnceTheJobHasEnded() {
    Pod job = startJob(nodes(2).getFirst(), Machine.RDMA_RESOURCE);
    Submission run = submit("whenBusy: Wait", "");
    run.says(Phase.Queued, job.getMetadata().getName());
    assertThat(run.pods()).isEmpty();

    cluster.kubectl(
        "patch",
        "pod",
        job.getMetadata().getName(),
        "--namespace=" + id,
        "--subresource=status",
        "--patch={\"status\": {\"phase\": \"Succeeded\"}}");
    assertThat(run.reaches(Phase.Passed).nodes()).hasSize(2);
  }

  @Test
  void whenBusyRunTestsTheNodeAllTheSame() {
    List<Machine> nodes = nodes(2);
    startJob(nodes.getFirst(), "amd.com/gpu");
    assertThat(submit("whenBusy: Run", "").reaches(Phase.Passed).nodes()).isEqualTo(names(nodes));
  }

  @Test
  void aNodeIsLeftAloneOnceAJobStartsOnIt() {
    Machine taken = nodes(4).getFirst();
    taken.stalls = true;
    Submission run = submit("labelVerdict: true", "");
    taken.awaitStall();
    startJob(taken, "nvidia.com/gpu");

    assertThat(finding(run.reaches(Phase.Passed), Reason.NodeBusy).message())
        .contains(taken.name, "during the run");
    assertThat(run.measurements())
        .filteredOn(measured -> measured.client().node().equals(taken.name))
        .as("only the one before the job")
        .hasSize(1);
    assertThat(nodeOf(taken).getMetadata().getLabels()).doesNotContainKey("rdmabench.io/verdict");
  }

  @Test
  void aCordonedNodeIsTestedOnlyWhenNamed() {
    List<Machine> nodes = nodes(3);
    Machine cordoned = nodes.getFirst();
    cluster.kubectl("cordon", cordoned.name);
    cluster.kubectl("taint", "node", cordoned.name, "node.kubernetes.io/unschedulable:NoSchedule");

    assertThat(finding(submit("").reaches(Phase.Passed), Reason.NodeCordoned).node())
        .isEqualTo(cordoned.name);
    assertThat(cordoned.pods).isEmpty();
    assertThat(submitOn(cordoned, nodes.get(1)).reaches(Phase.Passed).nodes())
        .contains(cordoned.name);
  }
}
