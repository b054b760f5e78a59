package io.rdmabench.analysis.experiment;

import static io.rdmabench.analysis.simulation.MadeUp.cluster;
import static io.rdmabench.analysis.simulation.Verdicts.failures;
import static io.rdmabench.analysis.simulation.Verdicts.finding;
import static io.rdmabench.analysis.simulation.Verdicts.onlyFailure;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.rdmabench.analysis.judge.Verdict;
import io.rdmabench.analysis.simulation.MadeUp;
import io.rdmabench.analysis.simulation.Simulation;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Finding.Severity;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.crds.status.TestSummary;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.workload.Experiment;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which component is blamed for each kind of fault. */
class BlameTest {
  private static final String GROUPED = "nodes: {topologyLabel: leaf}\n";

  @Test
  void aHealthyFabricNamesNobodyAndOnlyLoadsItsSpine() {
    var run = new Simulation("{}", cluster(5, 2));
    Verdict verdict = run.run();

    assertThat(verdict.phase()).isEqualTo(Phase.Passed);
    assertThat(verdict.clearedNodes()).hasSize(5);
    assertThat(run.plannedOutcomes()).hasSize(5 * 2 * 2 * 3);
    assertThat(run.roundsByExperiment()).containsOnlyKeys(Experiment.Kind.SpineLoad);
  }

  @ParameterizedTest
  @CsvSource({"Ring,3", "Ring,4", "Ring,9", "AllPairs,3", "AllPairs,4", "AllPairs,9"})
  void aSlowPortIsNamedAloneAfterItsRetest(String pattern, int nodes) {
    var run =
        new Simulation("pattern: {type: %s}".formatted(pattern), cluster(nodes, 2))
            .slowing(flow -> flow.touches("n1/mlx5_1"), 0.48);
    Verdict verdict = run.run();

    assertThat(onlyFailure(verdict))
        .extracting(
            Finding::reason,
            Finding::node,
            Finding::device,
            Finding::rail,
            Finding::peer,
            Finding::direction)
        .containsExactly("SlowPort", "n1", "mlx5_1", "rail1", null, null);
    assertThat(verdict.message()).startsWith("n1/mlx5_1 moves data at 48% of comparable ports");
    assertThat(verdict.clearedNodes()).hasSize(nodes - 1).doesNotContain("n1");
    assertThat(verdict.message())
        .contains(
            "Measured again: ",
            "gave 185.1 Gb/s (the same pair, alone)",
            "(16 queue pairs, alone)");
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 4, 8})
  void withNoCeilingTheReferenceAloneFindsIt(int nodes) {
    List<Host> hosts =
        MadeUp.names(nodes).stream()
            .map(node -> MadeUp.host(node, MadeUp.infiniBand(0).with(port -> port.software = true)))
            .toList();

    assertThat(
            new Simulation("{}", hosts).slowing(flow -> flow.touches("n2"), 0.25).run().suspects())
        .containsExactly("n2/mlx5_0");
  }

  @Test
  void directionFollowsTheDataSoAReadFlowsFromTheServer() {
    String reads = "tests: [{operation: Read, messageSizes: [1Mi], queuePairs: [4]}]";

    assertThat(
            onlyFailure(
                new Simulation(reads, cluster(6, 1))
                    .slowing(flow -> flow.from().node().equals("n3"), 0.5)
                    .run()))
        .extracting(Finding::node, Finding::direction)
        .containsExactly("n3", Finding.Direction.Outbound);
    assertThat(
            onlyFailure(
                    new Simulation("{}", cluster(6, 1))
                        .slowing(flow -> flow.to().node().equals("n3"), 0.7)
                        .run())
                .message())
        .startsWith("n3/mlx5_0 receives at 70%");
  }

  @Test
  void aPortWithOnlyItsLatencyHighIsNamedToo() {
    Verdict verdict =
        new Simulation("{}", cluster(6, 1))
            .slowing(flow -> flow.touches("n3") && flow.workload().test().equals("write-lat"), 0.25)
            .run();

    assertThat(onlyFailure(verdict).message())
        .startsWith("n3/mlx5_0 has 4 times the latency of comparable ports");
    assertThat(verdict.tests())
        .map(TestSummary::phase)
        .containsExactly(Phase.Passed, Phase.Passed, Phase.Failed);
  }

  @Test
  void aHealthyPortBetweenTwoSlowOnesIsCleared() {
    assertThat(
            new Simulation("{}", cluster(10, 1))
                .slowing(flow -> flow.touches("n2") || flow.touches("n4"), 0.5)
                .run()
                .suspects())
        .containsExactly("n2/mlx5_0", "n4/mlx5_0");
  }

  @Test
  void aNodeThatIsSlowOnEveryRailIsOneFinding() {
    assertThat(
            onlyFailure(
                new Simulation("{}", cluster(6, 4)).slowing(flow -> flow.touches("n2"), 0.6).run()))
        .extracting(Finding::reason, Finding::node, Finding::device)
        .containsExactly("SlowNode", "n2", null);
  }

  @Test
  void aRailThatIsSlowOnEveryNodeIsOneFinding() {
    assertThat(
            onlyFailure(
                new Simulation("{}", cluster(6, 4))
                    .slowing(flow -> flow.from().rail().equals("rail2"), 0.6)
                    .run()))
        .extracting(Finding::reason, Finding::rail, Finding::node)
        .containsExactly("SlowRail", "rail2", null);
  }

  @ParameterizedTest
  @ValueSource(strings = {"Ring", "AllPairs"})
  void aSlowPathNamesBothEndsAndBlamesNeither(String pattern) {
    Verdict verdict =
        new Simulation("pattern: {type: %s}".formatted(pattern), cluster(6, 1))
            .slowing(flow -> flow.touches("n1") && flow.touches("n2"), 0.5)
            .run();

    Finding path = onlyFailure(verdict);
    assertThat(path.reason()).isEqualTo("SlowPath");
    assertThat(List.of(path.node(), path.peer())).containsExactlyInAnyOrder("n1", "n2");
    assertThat(verdict.suspects()).isEmpty();
    assertThat(verdict.clearedNodes()).containsExactlyInAnyOrder("n0", "n3", "n4", "n5");
  }

  @Test
  void twoSlowPathsThatMeetDoNotBlameThePortBetween() {
    Verdict verdict =
        new Simulation("{}", cluster(9, 1))
            .slowing(flow -> flow.touches("n2") && (flow.touches("n1") || flow.touches("n3")), 0.5)
            .run();

    assertThat(failures(verdict)).map(Finding::reason).containsExactly("SlowPath", "SlowPath");
  }

  @Test
  void twoNodesAloneNameNoCulprit() {
    Verdict verdict =
        new Simulation("{}", cluster(2, 1))
            .slowing(flow -> flow.from().node().equals("n0"), 0.5)
            .run();

    assertThat(onlyFailure(verdict).reason()).isEqualTo("SlowPath");
    assertThat(verdict.suspects()).isEmpty();
  }

  @Test
  void twoHostsMayDifferInWhatTheirCpusLimit() {
    assertThat(
            new Simulation("tests: [{messageSizes: [64]}]", cluster(2, 1))
                .slowing(flow -> flow.from().node().equals("n0"), 0.5)
                .run()
                .phase())
        .isEqualTo(Phase.Passed);
  }

  @Test
  void twoHostsWithTwoCardsNameTheCardThatIsSlowOrSilentWithBoth() {
    var run =
        new Simulation("pattern: {type: Ring, crossRail: true}", cluster(2, 2))
            .over(
                flow ->
                    !flow.touches("n0/mlx5_1")
                        ? Simulation.HEALTHY_GBPS
                        : flow.to().label().equals("n1/mlx5_0") ? 0 : 100);

    assertThat(run.run().suspects()).containsExactly("n0/mlx5_1");
    assertThat(
            run.measurements().stream()
                .filter(
                    measured -> !measured.retest() && !measured.pairLabel().contains("n0/mlx5_1")))
        .hasSize(4 * 3);
  }

  @ParameterizedTest
  @ValueSource(strings = {"{type: AllPairs}", "{type: Ring}", "{type: Ring, scope: AcrossGroups}"})
  void slowUplinksNameTheirGroup(String pattern) {
    var run = new Simulation(GROUPED + "pattern: " + pattern, cluster(20, 2)).inGroupsOf(4);
    run.slowing(
        flow -> run.groupOf(flow.from()).equals("leaf1") != run.groupOf(flow.to()).equals("leaf1"),
        0.5);

    assertThat(onlyFailure(run.run()))
        .extracting(Finding::reason, Finding::group, Finding::node)
        .containsExactly("SlowGroup", "leaf1", null);
  }

  @Test
  void aSlowLeafNamesItsGroupAndOneSlowPortInItDoesNot() {
    String spec = GROUPED + "pattern: {type: Ring, scope: WithinGroup}";
    var run = new Simulation(spec, cluster(16, 1)).inGroupsOf(4);

    assertThat(
            onlyFailure(
                    run.slowing(
                            flow ->
                                run.groupOf(flow.from()).equals("leaf2")
                                    || run.groupOf(flow.to()).equals("leaf2"),
                            0.5)
                        .run())
                .group())
        .isEqualTo("leaf2");
    assertThat(
            new Simulation(spec, cluster(16, 1))
                .inGroupsOf(4)
                .slowing(flow -> flow.touches("n5/"), 0.5)
                .run()
                .suspects())
        .containsExactly("n5/mlx5_0");
  }

  @Test
  void aLongerWayAcrossTheSpineHasAReferenceOfItsOwn() {
    var run =
        new Simulation(
                GROUPED + "pattern: {type: AllPairs}\ntests: [{measure: Latency}]", cluster(8, 1))
            .inGroupsOf(6);

    assertThat(
            run.slowing(flow -> !run.groupOf(flow.from()).equals(run.groupOf(flow.to())), 0.3)
                .run()
                .phase())
        .isEqualTo(Phase.Passed);
  }

  @Test
  void oneLowReadingThatItsRetestClearsIsOnlyAWarning() {
    Verdict verdict =
        new Simulation("{}", cluster(6, 1))
            .slowing(flow -> flow.context().round() == 1 && flow.touches("n0"), 0.5)
            .run();

    assertThat(verdict.phase()).isEqualTo(Phase.Passed);
    assertThat(finding(verdict, "LowOnce").severity()).isEqualTo(Severity.Warning);
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 4, 12})
  void aNodeThatNobodyReachesIsNamedAlone(int nodes) {
    Finding failure =
        onlyFailure(
            new Simulation("{}", cluster(nodes, 1)).slowing(flow -> flow.touches("n2/"), 0).run());

    assertThat(failure)
        .extracting(Finding::reason, Finding::node, Finding::peer)
        .containsExactly("Unreachable", "n2", null);
    assertThat(failure.message()).contains("never acknowledged", "LID 1", "MTU 4096");
  }

  @Test
  void twoUnreachableNeighboursAreBothNamed() {
    assertThat(
            new Simulation("{}", cluster(8, 1))
                .slowing(flow -> flow.touches("n2") || flow.touches("n3"), 0)
                .run()
                .suspects())
        .containsExactly("n2/mlx5_0", "n3/mlx5_0");
  }

  @Test
  void anIncastIsJudgedOnItsSum() {
    String spec = "pattern: {type: Incast}\ntests: [{messageSizes: [1Mi], queuePairs: [4]}]";
    Simulation.Wire fair = flow -> Simulation.HEALTHY_GBPS / flow.context().flowsAtServer();
    Verdict healthy = new Simulation(spec, cluster(5, 1)).over(fair).run();

    assertThat(healthy.phase()).isEqualTo(Phase.Passed);
    assertThat(healthy.tests().getFirst().bandwidthGbps().median())
        .isCloseTo(Simulation.HEALTHY_GBPS, within(0.1));
    assertThat(
            new Simulation(spec, cluster(5, 1))
                .over(flow -> fair.gbps(flow) * (flow.to().node().equals("n3") ? 0.5 : 1))
                .run()
                .suspects())
        .containsExactly("n3/mlx5_0");
  }

  @Test
  void inLoopbackAPortHasOnlyItselfToBlame() {
    assertThat(
            new Simulation("pattern: {type: Loopback}", cluster(3, 2))
                .slowing(flow -> flow.touches("n1/mlx5_0"), 0.5)
                .run()
                .suspects())
        .containsExactly("n1/mlx5_0");
  }
}
