package io.rdmabench.operator;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.crds.status.BenchmarkStatus;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.crds.status.Progress;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What the status says while a run is under way. */
class ProgressTest {
  private final ManualCluster cluster = new ManualCluster();

  @Test
  void itSaysWhatIsMeasuredAndWhatIsLeftAndThenNothing() {
    cluster.join(4);
    ManualRun run = cluster.submit("fabric", "tests: [{name: long, duration: 5m}]");

    BenchmarkStatus first = run.says(Phase.Running, "Measuring");

    assertThat(first.message()).isEqualTo("Measuring long, round 1 of 4. About 21m left.");
    assertThat(first.progress()).isEqualTo(new Progress(List.of("long"), 4, 21 * 60L, null));
    // The made-up runners take no time, which the estimate follows.
    assertThat(run.says(Phase.Running, "round 3 of 4").progress().secondsLeft()).isEqualTo(10);
    assertThat(run.reaches(Phase.Passed).progress()).isNull();
  }

  @Test
  void aSlowPortIsASuspectDuringItsExperimentsAndItsPeersAreNot() {
    cluster.join(6).get(2).share = 0.5;
    ManualRun run = cluster.submit("fabric", "");

    BenchmarkStatus status = run.says(Phase.Running, "Suspects so far");

    assertThat(status.message()).startsWith("Running experiments");
    assertThat(status.progress().suspects()).containsExactly("n3/mlx5_0");
    assertThat(status.summary().suspects()).isEqualTo("n3/mlx5_0?");
    assertThat(run.reaches(Phase.Failed).summary().suspects()).isEqualTo("n3/mlx5_0");
  }

  @Test
  void aLongRunShowsItsSuspectLongBeforeTheExperiments() {
    cluster.join(6).get(2).share = 0.5;

    BenchmarkStatus status =
        cluster
            .submit("burn-in", "tests: [{burnIn: 8h}]")
            .says(Phase.Running, "Suspects so far: n3/mlx5_0.");

    assertThat(status.message()).contains("of the burn-in");
    assertThat(status.progress().roundsLeft()).isGreaterThan(50);
  }
}
