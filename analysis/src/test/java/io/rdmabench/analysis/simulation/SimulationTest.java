package io.rdmabench.analysis.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.analysis.judge.Verdict;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.measurement.Outcome;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The judge's accuracy on small fabrics. {@link SimulationBench} goes up to 1,024 nodes. */
class SimulationTest {
  @Test
  void namesWhatIsSlowAndNothingElse() {
    new Accuracy(
            IntStream.range(0, 400)
                .parallel()
                .mapToObj(seed -> SeededRun.of(seed % 2 == 0 ? 8 : 16, seed, false))
                .toList())
        .assertTargets();
  }

  @Test
  void withTheSwitchesInSightSmallFabricsMeetTheTargetsAndBadUplinksAreNamed() {
    var got =
        new Accuracy(
            IntStream.range(0, 200)
                .parallel()
                .mapToObj(seed -> SeededRun.of(seed % 4 == 0 ? 32 : 8, seed, true))
                .toList());

    got.assertTargets();
    got.assertLinksAreNamed();
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3, 4, 8, 33, 128})
  void aHealthyFabricThatSharesNothingPassesInLittleMoreThanItsPlannedTime(int nodes) {
    Simulation run = new ModelFabric(new ModelFabric.Shape(nodes, 8), nodes).simulation();

    assertThat(run.run().phase()).isEqualTo(Phase.Passed);
    long plannedRounds = run.plannedOutcomes().stream().map(Outcome::round).distinct().count();
    assertThat(run.measuringTime())
        .isLessThanOrEqualTo(Duration.ofMillis(plannedRounds * 3 * 2500 * 3 / 2));
  }

  @ParameterizedTest
  @CsvSource({"2, 0.6", "3, 0.6", "8, 0.6", "33, 0.6", "128, 0.6", "33, 0.86"})
  void aFabricThatIsSlowEverywhereFailsWithNoCulprit(int nodes, double shareOfHealthy) {
    var fabric = new ModelFabric(new ModelFabric.Shape(nodes, 8), nodes);
    fabric.ports().forEach(port -> fabric.cable(port).slow(shareOfHealthy));

    Verdict verdict = fabric.simulation().run();

    assertThat(verdict.phase()).isEqualTo(Phase.Failed);
    assertThat(verdict.findings().getFirst().reason()).isEqualTo("SlowFabric");
    assertThat(verdict.suspects()).isEmpty();
  }
}
