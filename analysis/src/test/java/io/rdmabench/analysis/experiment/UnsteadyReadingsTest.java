package io.rdmabench.analysis.experiment;

import static io.rdmabench.analysis.simulation.MadeUp.cluster;
import static io.rdmabench.analysis.simulation.Verdicts.onlyFailure;
import static io.rdmabench.analysis.simulation.Verdicts.passed;
import static io.rdmabench.analysis.simulation.Verdicts.reasons;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.analysis.judge.Verdict;
import io.rdmabench.analysis.simulation.ModelFabric;
import io.rdmabench.analysis.simulation.ModelFabric.Shape;
import io.rdmabench.analysis.simulation.NodeBuild;
import io.rdmabench.analysis.simulation.Simulation;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.workload.Experiment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Faults that come and go, and readings that our own pause spoiled. */
class UnsteadyReadingsTest {
  private static final String EXPECTING =
      "tests: [{messageSizes: [1Mi], queuePairs: [4], expect: [{minBandwidth: 90%}]}]";

  @ParameterizedTest
  @ValueSource(ints = {3, 8, 32})
  void aPortThatIsSlowInOneReadingOfFiveIsNamedWheneverItWasSeenSlow(int nodes) {
    int seen = 0;
    for (int seed = 0; seed < 20; seed++) {
      var fabric = new ModelFabric(new Shape(nodes, 2), seed);
      fabric.cable("n1/mlx5_1").change(link -> link.chanceOfLow = 0.2);
      Simulation run = fabric.simulation();

      Verdict verdict = run.run();

      if (run.roundsByExperiment().keySet().stream()
          .anyMatch(kind -> kind != Experiment.Kind.SpineLoad)) {
        seen++;
        assertThat(verdict.suspects())
            .as("seed %d: %s", seed, verdict.message())
            .containsExactly("n1/mlx5_1");
        assertThat(verdict.tests()).anyMatch(test -> test.phase() == Phase.Failed);
      }
    }
    assertThat(seen).isGreaterThan(14);
  }

  @Test
  void aCableThatComesAndGoesDoesNotPassWhereOnePortAloneLosesLittle() {
    int watched = 0;
    for (int seed = 0; seed < 10; seed++) {
      var fabric =
          new ModelFabric(new Shape(8, 2).with(each -> each.build = NodeBuild.SOCKET_DIRECT), seed);
      fabric.cable("n1/mlx5_1").change(link -> link.chanceOfLow = 0.2);
      Simulation run = fabric.simulation();

      Verdict verdict = run.run();

      if (!run.experiments(Experiment.Kind.Watch).isEmpty()) {
        watched++;
        assertThat(verdict.suspects())
            .as("seed %d: %s", seed, verdict.message())
            .isNotEmpty()
            .isSubsetOf("n1", "n1/mlx5_0", "n1/mlx5_1");
      }
    }
    assertThat(watched).isGreaterThan(2);
  }

  @Test
  void aFastPortIsNotWatchedWithSlowerCards() {
    Shape shape =
        new Shape(8, 1)
            .with(
                each -> {
                  each.olderNodes = 4;
                  each.namesFollowRacks = true;
                });
    var fabric = new ModelFabric(shape, 1);
    Simulation run = fabric.simulation();
    fabric.cable("n4/mlx5_0").slow(0.5);
    run.afterEachRound =
        () -> {
          if (run.rounds.size() == 1) {
            fabric.cable("n4/mlx5_0").slow(2);
          }
        };

    run.run();

    assertThat(run.experiments(Experiment.Kind.Watch))
        .isNotEmpty()
        .allSatisfy(each -> assertThat(each.pair().nodes()).isSubsetOf("n4", "n5", "n6", "n7"));
  }

  @Test
  void betweenTwoHostsSuchAFaultFailsThePair() {
    Verdict verdict =
        new Simulation("{}", cluster(2, 1))
            .slowing(
                flow -> flow.context().round() % 5 == 1 && flow.from().node().equals("n0"), 0.5)
            .run();

    assertThat(onlyFailure(verdict).reason()).isEqualTo("Intermittent");
    assertThat(verdict.message()).containsPattern("Of \\d+ further readings, \\d+ were low");
    assertThat(verdict.suspects()).isEmpty();
  }

  @Test
  void aPortThatStallsInEveryReadingIsNamedThoughItsMeanIsFine() {
    var fabric = new ModelFabric(new Shape(6, 2), 1);
    fabric.cable("n4/mlx5_0").change(link -> link.stalls = true);

    Finding failure = onlyFailure(fabric.simulation().run());

    assertThat(failure)
        .extracting(Finding::reason, Finding::node, Finding::device)
        .containsExactly("Intermittent", "n4", "mlx5_0");
    assertThat(failure.message()).contains("its worst interval was 0 Gb/s");
  }

  @Test
  void aLatencyTestAloneShowsSuchAPortByItsTail() {
    var fabric = new ModelFabric(new Shape(6, 1), 1);
    fabric.cable("n4/mlx5_0").change(link -> link.stalls = true);

    assertThat(onlyFailure(fabric.simulation("tests: [{measure: Latency}]").run()).message())
        .startsWith("n4/mlx5_0 stalls")
        .contains("99th percentile");
  }

  @Test
  void aPortThatSlowsDownInTheMiddleOfTheRunIsNamed() {
    Verdict verdict =
        new Simulation("pattern: {type: AllPairs}", cluster(6, 1))
            .slowing(flow -> flow.touches("n2/") && flow.context().round() > 4, 0.5)
            .run();

    assertThat(verdict.suspects()).containsExactly("n2/mlx5_0");
  }

  @ParameterizedTest
  @ValueSource(strings = {"{}", EXPECTING})
  void aReadingThatOurOwnPauseSpoiledIsMeasuredAgain(String spec) {
    var run = new Simulation(spec, cluster(2, 1));
    run.pausedShare = flow -> flow.context().round() == 1 ? 0.5 : 0;

    Verdict verdict = passed(run.run());

    assertThat(verdict.tests().getFirst().bandwidthGbps().min()).isGreaterThan(380);
    assertThat(reasons(verdict)).contains("RunnerPaused").doesNotContain("LowOnce");
  }

  @ParameterizedTest
  @ValueSource(strings = {"{}", EXPECTING})
  void aRunnerThatIsAlwaysPausedGivesErrorAndNoBlame(String spec) {
    var run = new Simulation(spec, cluster(5, 1));
    run.pausedShare = flow -> flow.touches("n1/") ? 0.4 : 0;

    Verdict verdict = run.run();

    assertThat(verdict.phase()).as(verdict.message()).isEqualTo(Phase.Error);
    assertThat(verdict.message()).contains("Our own thread stood still for 40%");
  }

  @Test
  void aPauseThatIsTooShortToExplainTheLossExcusesNothing() {
    var run = new Simulation("{}", cluster(5, 1)).slowing(flow -> flow.touches("n1/"), 0.5);
    run.pausedShare = flow -> flow.touches("n1/") ? 0.1 : 0;

    Finding failure = onlyFailure(run.run());

    assertThat(failure.node()).isEqualTo("n1");
    assertThat(failure.likelyCauses()).isEmpty();
  }

  @Test
  void experimentsEndWithinTheirBudgetAndWhatIsLeftIsAnError() {
    String oneAtATime =
        "pattern: {type: Ring, maxConcurrentPairs: 1}\n"
            + "tests: [{messageSizes: [1Mi], queuePairs: [4], duration: 10m}]";
    var limited =
        new Simulation(oneAtATime, cluster(6, 1)).slowing(flow -> flow.context().round() == 1, 0.5);

    Verdict verdict = limited.run();

    assertThat(limited.rounds).hasSize(12 + 40);
    assertThat(verdict.phase()).isEqualTo(Phase.Error);
    assertThat(reasons(verdict)).contains("NotRetested");
  }
}
