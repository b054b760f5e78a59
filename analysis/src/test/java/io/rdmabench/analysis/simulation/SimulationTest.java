package io.rdmabench.analysis.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.analysis.judge.Verdict;
import io.rdmabench.crds.status.Phase;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The judge's accuracy on small fabrics. {@link SimulationBench} goes up to 1,024 nodes. */
class SimulationTest {
  @Test
  void findsTheSlowedPortsAndSparesTheHealthy() {
    IntStream.range(0, 1000)
        .parallel()
        .mapToObj(seed -> Trials.of(8 + seed % 13, seed))
        .reduce(Trials.NONE, Trials::plus)
        .assertGoodEnough();
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3, 8, 33, 128})
  void aHealthyFabricPasses(int nodes) {
    assertThat(Trials.even(nodes, 0.92, nodes).phase()).isEqualTo(Phase.Passed);
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3, 8, 33, 128})
  void aFabricThatIsSlowEverywhereFailsWithNoCulprit(int nodes) {
    Verdict verdict = Trials.even(nodes, 0.6, nodes);

    assertThat(verdict.phase()).isEqualTo(Phase.Failed);
    assertThat(verdict.findings().getFirst().reason()).isEqualTo("SlowFabric");
    assertThat(verdict.suspects()).isEmpty();
  }
}
