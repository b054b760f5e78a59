package io.rdmabench.acceptance.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.ContainerStateWaiting;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.finding.Reason;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runners that do not start or do not last. */
class RunnerFailureCases extends Cases {
  @Test
  void anUnschedulablePodIsExplainedInTheSchedulersWords() {
    Machine full = nodes(1, node -> node.resources.put("memory", new Quantity("1Mi"))).getFirst();
    nodes(1);

    Submission run = submit("");

    assertThat(run.says(Phase.Starting, "Insufficient memory").message()).contains(full.name);
    run.delete();
  }

  @Test
  void aTaintedNodeIsAFindingAtOnce() {
    Machine tainted = nodes(3).getFirst();
    cluster.kubectl("taint", "node", tainted.name, "team=storage:NoSchedule");

    Finding why = finding(submit(ONE_TEST).reaches(Phase.Error), Reason.RunnerNotScheduled);

    assertThat(why.node()).isEqualTo(tainted.name);
    assertThat(why.message()).contains("team=storage:NoSchedule");
    assertThat(why.remedy()).contains("nodes.tolerations");
  }

  @Test
  void theOthersGoOnWithoutARunnerThatCannotStart() {
    nodes(3);
    Machine broken =
        nodes(
                1,
                node ->
                    node.stuck =
                        new ContainerStateWaiting("no such image here", "ErrImageNeverPull"))
            .getFirst();
    Submission run = submit("");

    assertThat(finding(run.reaches(Phase.Error), Reason.ImageNotPulled).node())
        .isEqualTo(broken.name);
    assertThat(run.measurements()).as("a whole ring of the three").hasSize(36);
  }

  @Test
  void aRunnerThatDiesIsDroppedWithItsLastWords() {
    Machine dying = nodes(4).getFirst();
    dying.stalls = true;
    Submission run = submit("labelVerdict: true", "");
    dying.awaitStall();
    dying.runner.crash();

    Finding lost = finding(run.reaches(Phase.Error), Reason.RunnerLost);
    assertThat(lost.node()).isEqualTo(dying.name);
    assertThat(lost.message()).contains("code 1", "the card fell off the bus");
    assertThat(nodeOf(dying).getMetadata().getLabels())
        .containsEntry("rdmabench.io/verdict", "Unknown");
    assertThat(run.measurements())
        .filteredOn(measured -> measured.round() > 1)
        .isNotEmpty()
        .noneMatch(measured -> measured.pairLabel().contains(dying.name));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          code 137 (OOMKilled)  | {"phase": "Failed", "containerStatuses": [{"name": "runner", "state": {"terminated": {"exitCode": 137, "reason": "OOMKilled"}}}]}
          (Error). b c          | {"phase": "Failed", "containerStatuses": [{"name": "runner", "state": {"terminated": {"exitCode": 134, "reason": "Error", "message": "a\\nb\\nc"}}}]}
          Evicted: Low on disk  | {"phase": "Failed", "reason": "Evicted", "message": "Low on disk"}
          Its node is not ready | {"conditions": [{"type": "Ready", "status": "False"}]}
          """)
  void aRunnerThatKubernetesGivesUpOnIsDroppedAtOnce(String words, String podStatus) {
    Machine lost = nodes(4).getFirst();
    lost.stalls = true;
    Submission run = submit(ONE_TEST);
    lost.awaitStall();

    cluster
        .admin()
        .resource(lost.pods.getFirst())
        .subresource("status")
        .patch(PatchContext.of(PatchType.JSON_MERGE), "{\"status\": %s}".formatted(podStatus));

    assertThat(finding(run.reaches(Phase.Error), Reason.RunnerLost).message())
        .contains(lost.name, words);
    assertThat(run.measurements())
        .filteredOn(measured -> !measured.pairLabel().contains(lost.name))
        .as("two pairs on two rails, both ways")
        .hasSize(8);
    run.leavesNoRunner();
  }

  @Test
  void anEvictedRunnerIsNotReplaced() {
    Machine drained = nodes(3).getFirst();
    drained.stalls = true;
    Submission run = submit("");
    drained.awaitStall();
    cluster.admin().pods().resource(drained.pods.getFirst()).evict();

    assertThat(finding(run.reaches(Phase.Error), Reason.RunnerLost).message())
        .contains(drained.name, "deleted or evicted");
    assertThat(drained.pods).hasSize(1);
  }

  @Test
  void aResultIsStoredBeforeALongMeasurementBegins() {
    Machine node = nodes(2).getFirst();
    node.stalls = true;
    Submission run = submit("tests: [{messageSizes: [64Ki, 1Mi], duration: 10m}]");
    node.awaitStall();
    run.reaches(Phase.Running);

    assertThat(run.measurements()).anyMatch(measured -> measured.client().node().equals(node.name));
    run.delete();
  }
}
