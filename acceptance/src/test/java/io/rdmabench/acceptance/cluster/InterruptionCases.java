package io.rdmabench.acceptance.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.crds.status.BenchmarkStatus;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.crds.status.RunnerStatus;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A benchmark that is cancelled, deleted or replaced, in each phase. */
class InterruptionCases extends Cases {
  private List<Machine> nodes;
  private Submission ahead;

  @ParameterizedTest
  @EnumSource(names = {"Queued", "Starting", "Running", "Passed"})
  void cancellingEndsItAndKeepsWhatWasMeasured(Phase phase) {
    Submission run = heldIn(phase);

    run.patch("{\"spec\": {\"cancel\": true}}");

    BenchmarkStatus status = run.reaches(phase.isFinal() ? phase : Phase.Cancelled);
    run.leavesNoRunner();
    assertThat(conditions(status)).containsEntry("Complete", "True");
    switch (phase) {
      case Queued, Starting -> assertThat(run.roles()).doesNotContain("results");
      default -> {
        assertThat(run.measurements())
            .isNotEmpty()
            .hasSize((int) status.tests().getFirst().measurements());
        assertThat(status.summary().progress().equals("100%")).isEqualTo(phase.isFinal());
        assertThat(conditions(status))
            .containsEntry("Passed", phase.isFinal() ? "True" : "Unknown");
      }
    }
    release();
  }

  @ParameterizedTest
  @EnumSource(names = {"Queued", "Starting", "Running", "Passed"})
  void deletingLeavesNothing(Phase phase) {
    Submission run = heldIn(phase);

    run.delete();

    Eventually.holds(() -> assertThat(run.roles()).isEmpty());
    release();
  }

  @ParameterizedTest
  @EnumSource(names = {"Queued", "Starting", "Running", "Passed"})
  void anotherOfTheSameNameStartsAfresh(Phase phase) {
    Submission old = heldIn(phase);

    old.delete();
    Submission fresh =
        cluster.submit(old.name(), "nodes: {names: %s}\n%s".formatted(names(nodes), ONE_TEST));
    Eventually.holds(() -> assertThat(old.roles()).isEmpty());
    release();

    assertThat(fresh.reaches(Phase.Passed).runners())
        .extracting(RunnerStatus::outcomes)
        .containsExactly(2, 2);
    fresh.measuredEachOnce(4);
  }

  private Submission heldIn(Phase phase) {
    nodes =
        nodes(
            2,
            node -> {
              node.stalls = !phase.isFinal();
              node.pulls = phase == Phase.Starting;
            });
    if (phase == Phase.Queued) {
      ahead = submit(ONE_TEST);
      ahead.reaches(Phase.Running);
    }
    Submission run = submit(ONE_TEST);
    run.reaches(phase);
    if (phase == Phase.Running) {
      nodes.getFirst().awaitStall();
    }
    return run;
  }

  private void release() {
    nodes.forEach(
        node -> {
          node.stalls = false;
          node.pulls = false;
        });
    if (ahead != null) {
      ahead.reaches(Phase.Passed);
    }
  }
}
