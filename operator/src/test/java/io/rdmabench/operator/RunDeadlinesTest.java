package io.rdmabench.operator;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.ContainerStateWaiting;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.store.Chunk;
import io.rdmabench.model.store.RunRef.Role;
import java.util.List;
import org.junit.jupiter.api.Test;

/** How long a run waits for its runners, and what it says when it stops waiting. */
class RunDeadlinesTest {
  private static final ContainerStateWaiting BACK_OFF =
      new ContainerStateWaiting("Back-off pulling image \"rdmabench/runner\"", "ImagePullBackOff");

  private final ManualCluster cluster = new ManualCluster();

  @Test
  void anImageThatCannotBePulledIsNamedAfterThreeTries() {
    cluster.join(2, node -> node.stuck = BACK_OFF);
    ManualRun run = cluster.submit("run", "");

    run.says(Phase.Starting, "ImagePullBackOff");
    assertThat(run.reaches(Phase.Error).message()).contains("rdmabench/runner", "image.registry");
    assertThat(run.took()).isBetween(ofSeconds(45), ofSeconds(47));
  }

  @Test
  void anImageThatArrivesOnTheSecondTryHoldsNothingAgainstTheNode() {
    List<ManualNode> nodes = cluster.join(2, node -> node.stuck = BACK_OFF);
    ManualRun run = cluster.submit("run", "");
    cluster.runFor(ofSeconds(40));
    nodes.forEach(node -> node.stuck = null);

    run.reaches(Phase.Passed);
  }

  @Test
  void aRunnerThatNeverReportsIsGivenUpAtTheStartTimeout() {
    ManualNode silent = cluster.join(3).getLast();
    silent.hangs = true;
    ManualRun run = cluster.submit("run", "");

    run.says(Phase.Starting, "2 of 3 runners ready");
    run.reaches(Phase.Error);
    assertThat(run.finding(Reason.RunnerNotStarted).node()).isEqualTo(silent.name);
    assertThat(run.took()).isBetween(ofMinutes(5), ofMinutes(5).plusSeconds(10));
    assertThat(run.measurements()).isNotEmpty();
  }

  @Test
  void aRunnerThatHangsIsLostWhenItsRoundsTimeIsUpAndTheOthersGoOn() {
    ManualNode hanging = cluster.join(4).getFirst();
    ManualRun run = cluster.submit("run", "");
    run.reaches(Phase.Running);
    hanging.hangs = true;

    run.reaches(Phase.Error);
    assertThat(run.finding(Reason.RunnerLost).message()).contains(hanging.name, "in time");
    assertThat(run.measurements()).anyMatch(measured -> measured.round() > 1);
    run.leavesNoRunner();
  }

  @Test
  void aTimeoutKeepsWhatWasMeasured() {
    cluster.join(2, node -> node.stalls = true);
    ManualRun run = cluster.submit("run", "timeout: 25s");

    run.reaches(Phase.Error);
    assertThat(run.finding(Reason.TimedOut).message()).contains("25");
    assertThat(run.took()).isBetween(ofSeconds(25), ofSeconds(27));
    assertThat(run.measurements()).isNotEmpty();
    assertThat(run.status().resultsRef()).isNotNull();
  }

  @Test
  void aCancelWaitsForTheMeasurementsThatItEnds() {
    cluster.join(2, node -> node.measuresUntilStopped = true);
    ManualRun run = cluster.submit("run", "tests: [{duration: 1h}]");
    run.reaches(Phase.Running);
    cluster.runFor(ofSeconds(10));
    assertThat(run.measurements()).isEmpty();

    run.cancel();

    assertThat(run.reaches(Phase.Cancelled).message()).isEqualTo("Cancelled after 1 measurement.");
    assertThat(run.measurements()).hasSize(1);
    run.leavesNoRunner();
  }

  @Test
  void runnersThatIgnoreACancelGetThirtySeconds() {
    List<ManualNode> nodes = cluster.join(2);
    ManualRun run = cluster.submit("run", "");
    run.reaches(Phase.Running);
    nodes.forEach(node -> node.hangs = true);
    run.cancel();

    cluster.runFor(ofSeconds(30));
    assertThat(run.status().message()).isEqualTo("Stopping.");
    cluster.tick();
    assertThat(run.status().phase()).isEqualTo(Phase.Cancelled);
    run.leavesNoRunner();
  }

  @Test
  void storedResultsThatCannotBeReadEndTheRun() {
    cluster.join(2);
    ManualRun run = cluster.submit("run", "");
    run.reaches(Phase.Running);
    cluster
        .client
        .resource(Chunk.of("not an outcome").toConfigMap(run.ref().metadata(Role.RESULTS, "bad")))
        .create();

    run.says(Phase.Error, "The operator could not go on");
    assertThat(run.took()).isBetween(ofSeconds(20), ofSeconds(30));
    run.leavesNoRunner();
  }
}
