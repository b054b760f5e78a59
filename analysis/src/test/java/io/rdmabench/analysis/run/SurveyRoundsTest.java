package io.rdmabench.analysis.run;

import static io.rdmabench.analysis.simulation.Verdicts.finding;
import static io.rdmabench.analysis.simulation.Verdicts.onlyFailure;
import static io.rdmabench.analysis.simulation.Verdicts.passed;
import static io.rdmabench.analysis.simulation.Verdicts.reasons;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.rdmabench.analysis.judge.Verdict;
import io.rdmabench.analysis.simulation.ModelFabric;
import io.rdmabench.analysis.simulation.ModelFabric.Shape;
import io.rdmabench.analysis.simulation.NodeBuild;
import io.rdmabench.analysis.simulation.Simulation;
import io.rdmabench.analysis.switches.TracedRoutes;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.protocol.SurveyStep;
import io.rdmabench.model.topology.SubnetSurvey;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SurveyRoundsTest {
  private static ModelFabric mapped(Shape shape) {
    return new ModelFabric(shape.with(each -> each.mapped = each.namesFollowRacks = true), 1);
  }

  @Test
  void oneNodeDiscoversEverySubnetBeforeTheTestsAndReadsTheCountersAgainAfterThem() {
    Simulation run = mapped(new Shape(16, 4).leafSpine(4, 4)).simulation();

    Verdict verdict = passed(run.run());

    assertThat(run.surveySteps)
        .map(SurveyStep::node, step -> step.ports().size(), SurveyStep::recounts)
        .containsExactly(tuple("n0", 4, false), tuple("n0", 0, true));
    assertThat(run.outcomes)
        .map(Outcome::round)
        .allMatch(
            round ->
                round > run.surveys.getFirst().round() && round < run.surveys.getLast().round());
    assertThat(verdict.clearedNodes()).hasSize(16);
  }

  @Test
  void aSurveyLeavesThePlannedPairsAsTheyWere() {
    var shape = new Shape(5, 2);
    Simulation blind = new ModelFabric(shape, 1).simulation();
    blind.run();
    Simulation seeing = mapped(shape).simulation();
    seeing.run();

    assertThat(seeing.plannedOutcomes())
        .map(Outcome::pair)
        .containsExactlyElementsOf(blind.plannedOutcomes().stream().map(Outcome::pair).toList());
  }

  @Test
  void hiddenSwitchesAreSaidOnceAndTheRunIsJudgedWithoutThem() {
    ModelFabric fabric = mapped(new Shape(8, 4).leafSpine(4, 4));
    fabric.switches.obstacle = "The switch asks for a management key.";
    fabric.cable("n3/mlx5_1").slow(0.5);
    Simulation run = fabric.simulation();

    Verdict verdict = run.run();

    assertThat(verdict.suspects()).containsExactly("n3/mlx5_1");
    assertThat(reasons(verdict)).containsOnlyOnce("SwitchesHidden");
    assertThat(finding(verdict, "SwitchesHidden").message()).contains("management key");
    assertThat(run.surveySteps).map(SurveyStep::node).containsExactly("n0", "n1");
  }

  @Test
  void anotherNodeAsksIfTheFirstIsLost() {
    Simulation run = mapped(new Shape(4, 1)).simulation();

    run.losesSurveyOf = "n0";

    Verdict verdict = run.run();

    assertThat(finding(verdict, "RunnerLost").node()).isEqualTo("n0");
    assertThat(run.surveys).map(SubnetSurvey::node).containsOnly("n1");
    assertThat(run.measurements()).isNotEmpty();
  }

  @Test
  void twoNodesAskOnlyOnceThereIsAFaultToLocate() {
    Simulation healthy = mapped(new Shape(2, 1)).simulation();
    ModelFabric faulty = mapped(new Shape(2, 1));
    faulty.cable("n1/mlx5_0").slow(0.5);
    Simulation slow = faulty.simulation();

    passed(healthy.run());
    assertThat(slow.run().phase()).isEqualTo(Phase.Failed);

    assertThat(healthy.surveySteps).isEmpty();
    assertThat(slow.surveySteps).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void noSwitchIsAskedAndNoRouterProbedIfTheSpecSaysSo(boolean roce) {
    ModelFabric fabric = mapped(new Shape(12, 1).leafSpine(4, 4).with(shape -> shape.roce = roce));
    fabric.uplink(0, 1, 1).slow(0.2);
    Simulation run = fabric.simulation("askSwitches: false");

    assertThat(run.run().phase()).isEqualTo(Phase.Failed);

    assertThat(run.surveySteps).isEmpty();
    assertThat(run.outcomes).noneMatch(TracedRoutes::isTraced);
  }

  @Test
  void anInspectionAsksTheSwitchesAndMeasuresNothing() {
    Simulation run = mapped(new Shape(4, 2)).simulation("mode: Inspect");

    passed(run.run());

    assertThat(run.surveys).hasSize(2);
    assertThat(run.outcomes).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"false, PLAIN, 3", "true, PLAIN, swp3s0", "true, BOND, 'swp3s0, swp3s1'"})
  void aSlowPortComesWithItsCardAndItsSwitchPort(boolean roce, NodeBuild build, String port) {
    ModelFabric fabric =
        mapped(
            new Shape(8, 2)
                .leafSpine(4, 8)
                .with(
                    shape -> {
                      shape.roce = roce;
                      shape.build = build;
                    }));
    fabric.cables("n6/mlx5_1").forEach(cable -> cable.slow(0.5));

    Finding failure = onlyFailure(fabric.simulation().run());

    assertThat(
            List.of(failure.node(), failure.device(), failure.switchName(), failure.switchPort()))
        .containsExactly("n6", "mlx5_1", "leaf1-1", port);
    assertThat(failure.hardware())
        .extracting(Finding.Hardware::card, Finding.Hardware::pciAddress)
        .containsExactly("MT4129", "0000:11:00.0");
  }

  @Test
  void aSurveyGetsASmallShareOfATimeoutThatTheUserHasSet() {
    Simulation run = mapped(new Shape(4, 1)).simulation("timeout: 80s");

    passed(run.run());

    assertThat(run.surveySteps).map(SurveyStep::timeLimitMillis).containsOnly(10_000L);
  }
}
