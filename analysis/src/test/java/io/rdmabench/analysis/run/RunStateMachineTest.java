package io.rdmabench.analysis.run;

import static io.rdmabench.analysis.simulation.MadeUp.cluster;
import static io.rdmabench.analysis.simulation.Verdicts.finding;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.analysis.judge.Verdict;
import io.rdmabench.analysis.plan.Policy;
import io.rdmabench.analysis.rounds.PlannedRounds;
import io.rdmabench.analysis.run.RunnerSnapshot.RunnerProblem;
import io.rdmabench.analysis.simulation.MadeUp;
import io.rdmabench.analysis.simulation.Simulation;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.crds.status.TestSummary;
import io.rdmabench.model.protocol.ExcludedNode;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Runs that lose a node, are stopped or measure too little. None of them may pass by accident. */
class RunStateMachineTest {
  private static RunnerProblem problem(String node, ExcludedNode.Kind kind, boolean isFinal) {
    return new RunnerProblem(new ExcludedNode(node, kind, "Its own words."), isFinal);
  }

  @Test
  void aRunnerThatMissesTheStartIsAFindingAndTheRestCloseTheRing() {
    var run = new Simulation("tests: [{}]", cluster(5, 1));
    run.silentNodes.add("n2");
    run.runnerProblems.add(problem("n2", ExcludedNode.Kind.NotScheduled, false));
    Verdict verdict = run.run();

    assertThat(verdict.phase()).isEqualTo(Phase.Error);
    assertThat(finding(verdict, "RunnerNotScheduled").message()).contains("n2", "Its own words.");
    assertThat(run.outcomes).hasSize(8);
    assertThat(run.now).isEqualTo(Simulation.START.plus(Policy.DEFAULT.startTimeout()));
  }

  @Test
  void aRunnersTimeCountsFromItsPodsCreation() {
    var run = new Simulation("tests: [{}]", cluster(4, 1));
    Instant created = Simulation.START.plus(Duration.ofDays(1));
    run.silentNodes.add("n2");
    run.podsCreatedAt.put("n2", created);
    Verdict verdict = run.run();

    assertThat(run.now).isEqualTo(created.plus(Policy.DEFAULT.startTimeout()));
    assertThat(verdict.findings())
        .map(Finding::message)
        .containsExactly("The runner on n2 did not start. It was not ready after 5m.");
  }

  @Test
  void aStartThatTheRunsTimeoutCutShortSaysSo() {
    var run = new Simulation("timeout: 1m", cluster(4, 1));
    run.silentNodes.add("n2");

    assertThat(finding(run.run(), "RunnerNotStarted").message())
        .endsWith("The run's timeout of 1m came first.");
  }

  @Test
  void aRunnerThatFallsSilentIsWaitedForOnceAndNotInEveryRound() {
    var run = new Simulation("pattern: {type: AllPairs}\ntests: [{}]", cluster(8, 1));
    run.afterEachRound = () -> run.silentNodes.add("n3");
    Verdict verdict = run.run();

    assertThat(verdict.phase()).isEqualTo(Phase.Error);
    assertThat(finding(verdict, "RunnerLost").node()).isEqualTo("n3");
    assertThat(run.outcomes).hasSize(7 * 6 + 1);
    assertThat(Duration.between(Simulation.START, run.now))
        .isEqualTo(
            PlannedRounds.timeLimit(
                MadeUp.plan("tests: [{}]"), MadeUp.plan("tests: [{}]").workloads().stream(), null));
  }

  @Test
  void aNodeThatBecomesBusyIsLeftAloneAndItsFiguresBlameNobody() {
    var run = new Simulation("{}", cluster(6, 1)).slowing(flow -> flow.touches("n1"), 0.3);
    run.afterEachRound = () -> run.runnerProblems.add(problem("n1", ExcludedNode.Kind.Busy, true));
    Verdict verdict = run.run();

    assertThat(verdict.phase()).isEqualTo(Phase.Passed);
    assertThat(finding(verdict, "NodeBusy").node()).isEqualTo("n1");
    assertThat(run.outcomes)
        .noneMatch(outcome -> outcome.round() > 1 && outcome.pairLabel().contains("n1"));
    assertThat(verdict.clearedNodes()).hasSize(5).doesNotContain("n1");
  }

  @Test
  void aNodeWhoseOnlyPeersBecameBusyHasNotPassed() {
    var run = new Simulation("{}", cluster(6, 1));
    run.afterEachRound =
        () ->
            List.of("n1", "n3")
                .forEach(
                    node -> run.runnerProblems.add(problem(node, ExcludedNode.Kind.Busy, true)));
    Verdict verdict = run.run();

    assertThat(verdict.phase()).isEqualTo(Phase.Error);
    assertThat(verdict.message()).contains("no peer for n2");
  }

  @Test
  void oneLowReadingElsewhereDoesNotHideTheSlowNodeOfFour() {
    Verdict verdict =
        new Simulation("tests: [{messageSizes: [16Ki]}]", cluster(4, 1))
            .slowing(
                flow ->
                    flow.touches("n2")
                        || (flow.from().node().equals("n0")
                            && flow.to().node().equals("n1")
                            && !flow.context().retest()),
                0.25)
            .run();

    assertThat(verdict.suspects()).containsExactly("n2/mlx5_0");
  }

  @Test
  void cancellingKeepsWhatWasMeasured() {
    var run = new Simulation("tests: [{}]", cluster(4, 1));
    run.afterEachRound = () -> run.cancelled = true;
    Verdict verdict = run.run();

    assertThat(verdict.phase()).isEqualTo(Phase.Cancelled);
    assertThat(verdict.tests().getFirst())
        .extracting(TestSummary::measurements, TestSummary::phase)
        .containsExactly(2L, Phase.Error);
  }

  @Test
  void aTimeoutEndsInErrorAndALowReadingWithoutItsRetestIsNoFailure() {
    var run =
        new Simulation("timeout: 35s", cluster(4, 1)).slowing(flow -> flow.touches("n1"), 0.5);
    run.afterEachRound = () -> run.now = run.now.plusSeconds(10);
    Verdict verdict = run.run();

    assertThat(verdict.phase()).isEqualTo(Phase.Error);
    assertThat(verdict.findings()).map(Finding::reason).contains("TimedOut", "NotRetested");
  }

  @Test
  void fewerNodesThanMinCountNeverPass() {
    assertThat(new Simulation("nodes: {minCount: 4}", cluster(3, 1)).run().message())
        .startsWith("3 nodes were measured, and minCount is 4.");
  }

  @Test
  void aNodeAloneInItsGroupIsNotPassedUnmeasured() {
    Verdict verdict =
        new Simulation(
                "nodes: {topologyLabel: leaf}\npattern: {type: Ring, scope: WithinGroup}",
                cluster(5, 1))
            .inGroupsOf(4)
            .run();

    assertThat(verdict.phase()).isEqualTo(Phase.Error);
    assertThat(verdict.message()).contains("no peer for n4");
  }

  @Test
  void aPlanThatIsTooLargeOnceItsRailsAreFoundMeasuresNothing() {
    var run = new Simulation("pattern: {type: AllPairs}", cluster(400, 8));

    assertThat(run.run().findings().getFirst().reason()).isEqualTo("PlanTooLarge");
    assertThat(run.outcomes).isEmpty();
  }

  @Test
  void retestsKeepPortsApartAndRespectTheLimitOnPairs() {
    var run =
        new Simulation("pattern: {type: Ring, maxConcurrentPairs: 2}", cluster(12, 1))
            .slowing(flow -> flow.touches("n3") || flow.touches("n6") || flow.touches("n9"), 0.5);

    assertThat(run.run().suspects()).hasSize(3);
    assertThat(run.rounds)
        .allSatisfy(
            steps ->
                assertThat(steps.stream().flatMap(step -> Stream.of(step.client(), step.server())))
                    .doesNotHaveDuplicates()
                    .hasSizeLessThanOrEqualTo(4));
  }
}
