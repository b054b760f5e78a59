package io.rdmabench.analysis.experiment;

import static io.rdmabench.analysis.simulation.MadeUp.cluster;
import static io.rdmabench.analysis.simulation.Verdicts.failures;
import static io.rdmabench.analysis.simulation.Verdicts.passed;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.analysis.judge.Verdict;
import io.rdmabench.analysis.simulation.MadeUp;
import io.rdmabench.analysis.simulation.ModelFabric;
import io.rdmabench.analysis.simulation.ModelFabric.Shape;
import io.rdmabench.analysis.simulation.NodeBuild;
import io.rdmabench.analysis.simulation.Simulation;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.measurement.Problem;
import io.rdmabench.model.workload.Experiment;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Fabrics on which the first few experiments point the wrong way. */
class MisleadingEvidenceTest {
  private static final String WRITE = "tests: [{messageSizes: [1Mi], queuePairs: [4]}]";

  @ParameterizedTest
  @CsvSource({
    "6, 1, PLAIN, n1 n3 n5",
    "6, 1, PLAIN, n0 n2 n4",
    "4, 1, PLAIN, n1 n3",
    "4, 2, HIDDEN_UPLINK, n1 n3",
    "4, 2, HIDDEN_UPLINK, n0 n2",
    "4, 2, HIDDEN_UPLINK, n1 n2"
  })
  void halfOfARailIsNamedThoughItsGoodPortsNeverMet(
      int nodes, int rails, NodeBuild build, String slow) {
    var fabric = new ModelFabric(shape(nodes, rails, build, false), 1);
    List<String> ports = Stream.of(slow.split(" ")).map(node -> node + "/mlx5_0").toList();
    ports.forEach(port -> fabric.cable(port).slow(0.66));

    Verdict verdict = fabric.simulation().run();

    assertThat(verdict.suspects()).as(verdict.message()).containsExactlyInAnyOrderElementsOf(ports);
    assertThat(failures(verdict)).extracting(Finding::reason).containsOnly("SlowPort");
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 4})
  void oneLuckyReadingWithOtherSettingsClearsNoPort(int nodes) {
    for (int seed = 1; seed <= 16; seed++) {
      var fabric = new ModelFabric(shape(nodes, 1, NodeBuild.PLAIN, false), seed);
      fabric.cable("n1/mlx5_0").up().chanceOfLow = 0.85;

      Verdict verdict = fabric.simulation().run();

      assertThat(verdict.phase()).as("seed %d", seed).isEqualTo(Phase.Failed);
    }
  }

  @ParameterizedTest
  @CsvSource({"true, 1, 1", "true, 1, 2", "false, 3, 4"})
  void aSlowUplinkIsNotTakenForACableThatTwoFunctionsShare(boolean roce, int uplinks, int seed) {
    var fabric =
        new ModelFabric(shape(6, 2, NodeBuild.SOCKET_DIRECT, roce).leafSpine(3, uplinks), seed);
    fabric.uplink(0, 0, 0).slow(0.6);

    assertThat(fabric.simulation().run().suspects()).isEmpty();
  }

  @Test
  void aSlowCableThatTwoFunctionsShareIsFoundByATestThatCannotFillIt() {
    Shape shape = shape(5, 2, NodeBuild.SOCKET_DIRECT, false);
    var faulty = new ModelFabric(shape, 1);
    faulty.cable("n1/mlx5_0").slow(0.55);

    passed(new ModelFabric(shape, 1).simulation("tests: [{}]").run());
    assertThat(faulty.simulation("tests: [{}]").run().suspects())
        .isNotEmpty()
        .allMatch(part -> part.startsWith("n1"));
  }

  @ParameterizedTest
  @CsvSource({"2, 2", "2, 3", "2, 4", "4, 2"})
  void anInfinibandUplinkThatDropsLargePacketsBlamesNoHost(int uplinks, int seed) {
    var fabric = new ModelFabric(shape(8, 1, NodeBuild.PLAIN, false).leafSpine(4, uplinks), seed);
    fabric.uplink(0, 0, 0).change(link -> link.mtuBytes = 1024);

    Verdict verdict = fabric.simulation().run();

    assertThat(verdict.phase()).isEqualTo(Phase.Failed);
    assertThat(verdict.suspects()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4})
  void manyNarrowUplinksPassHoweverTheFirstFlowsWereHashed(int seed) {
    Shape shape =
        shape(4, 1, NodeBuild.PLAIN, true).leafSpine(2, 8).with(each -> each.uplinkShare = 0.25);

    passed(new ModelFabric(shape, seed).simulation().run());
  }

  @Test
  void aPortThatSlowsDownAfterItsLastPlannedRoundIsNoSlowPath() {
    Verdict verdict =
        new Simulation(WRITE, cluster(5, 1))
            .slowing(flow -> flow.touches("n1/") && flow.context().round() > 4, 0.3)
            .run();

    assertThat(verdict.suspects()).as(verdict.message()).containsExactly("n1/mlx5_0");
  }

  @Test
  void aRoundThatCouldNotBeRepeatedIsNoPass() {
    Simulation run =
        new ModelFabric(shape(6, 1, NodeBuild.PLAIN, false).leafSpine(3, 1), 1).simulation(WRITE);

    assertThat(phaseWithout(Experiment.Kind.Repeat, run)).isEqualTo(Phase.Error);
  }

  @Test
  void aPortThatCouldNotBeWatchedIsNoPass() {
    Simulation run =
        new Simulation(WRITE, cluster(4, 1))
            .slowing(flow -> flow.touches("n1/") && flow.context().round() == 1, 0.3);

    assertThat(phaseWithout(Experiment.Kind.Watch, run)).isEqualTo(Phase.Error);
  }

  /** Runs it with every experiment of one kind failing in its set-up. */
  private static Phase phaseWithout(Experiment.Kind kind, Simulation run) {
    run.afterEachRound =
        () ->
            run.outcomes.replaceAll(
                each ->
                    each.experiment() == null || each.experiment().kind() != kind
                        ? each
                        : MadeUp.problem(each, Problem.Cause.SetupFailed));
    return run.run().phase();
  }

  private static Shape shape(int nodes, int rails, NodeBuild build, boolean roce) {
    return new Shape(nodes, rails)
        .with(
            each -> {
              each.build = build;
              each.roce = roce;
            });
  }
}
