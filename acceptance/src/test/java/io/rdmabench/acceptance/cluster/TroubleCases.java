package io.rdmabench.acceptance.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.ContainerStateWaiting;
import io.rdmabench.analysis.findings.Reason;
import io.rdmabench.crds.encoding.Chunk;
import io.rdmabench.crds.report.Finding;
import io.rdmabench.crds.report.Phase;
import io.rdmabench.crds.run.RunRef.Role;
import io.rdmabench.crds.status.BenchmarkStatus;
import java.util.Map;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** Runners that do not start or do not last, and runs that are cut short. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
abstract class TroubleCases extends Cases {
  /** The cases that wait it out go first. What must happen before it takes a second or two. */
  private static final String TIMEOUT = "timeout: 25s";

  @Test
  @Order(1)
  void anImageThatCannotBePulledIsNamed() {
    nodes(
        2,
        node ->
            node.stuck =
                new ContainerStateWaiting(
                    "Back-off pulling image \"rdmabench/runner\"", "ImagePullBackOff"));
    Submission run = submit(TIMEOUT);

    run.says(Phase.Starting, "ImagePullBackOff");
    assertThat(run.reaches(Phase.Error).message()).contains("rdmabench/runner", "image.registry");
  }

  @Test
  @Order(1)
  void anUnschedulablePodIsExplainedInTheSchedulersWords() {
    Machine tainted = nodes(2).getFirst();
    cluster.kubectl("taint", "node", tainted.name, "team=storage:NoSchedule");

    Finding why = finding(submit(TIMEOUT).reaches(Phase.Error), Reason.RunnerNotScheduled);
    assertThat(why.node()).isEqualTo(tainted.name);
    assertThat(why.message()).contains("untolerated taint");
    assertThat(why.remedy()).contains("nodes.tolerations");
  }

  @Test
  @Order(1)
  void aTimeoutKeepsWhatWasMeasured() {
    nodes(2, node -> node.stalls = true);
    Submission run = submit(TIMEOUT);

    assertThat(finding(run.reaches(Phase.Error), Reason.TimedOut).message()).contains("25");
    assertThat(run.measurements()).isNotEmpty();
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

  @Test
  void anEvictedRunnerIsNotReplaced() {
    Machine drained = nodes(3).getFirst();
    drained.stalls = true;
    Submission run = submit("");
    drained.awaitStall();
    cluster.admin().resource(drained.pods.getFirst()).delete();

    assertThat(finding(run.reaches(Phase.Error), Reason.RunnerLost).message())
        .contains(drained.name, "deleted or evicted");
    assertThat(drained.pods).hasSize(1);
  }

  @Test
  void cancellingKeepsWhatWasMeasured() {
    Machine node = nodes(3, each -> each.stalls = true).getFirst();
    Submission run = submit("");
    node.awaitStall();
    run.cancel();

    BenchmarkStatus status = run.reaches(Phase.Cancelled);
    assertThat(conditions(status)).isEqualTo(Map.of("Complete", "True", "Passed", "Unknown"));
    assertThat(run.measurements())
        .isNotEmpty()
        .hasSize((int) status.tests().getFirst().measurements());
    assertThat(status.summary().progress()).isNotEqualTo("100%");
    Eventually.holds(() -> assertThat(run.pods()).isEmpty());
  }

  @Test
  void storedResultsThatCannotBeReadEndTheRun() {
    Machine node = nodes(2).getFirst();
    node.stalls = true;
    Submission run = submit("");
    node.awaitStall();
    cluster
        .admin()
        .resource(Chunk.of("not an outcome").toConfigMap(run.run().metadata(Role.RESULTS, id)))
        .create();
    node.stalls = false;

    run.says(Phase.Error, "The operator could not go on");
    Eventually.holds(() -> assertThat(run.pods()).isEmpty());
  }
}
