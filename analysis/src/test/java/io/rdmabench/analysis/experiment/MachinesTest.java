package io.rdmabench.analysis.experiment;

import static io.rdmabench.analysis.simulation.MadeUp.cluster;
import static io.rdmabench.analysis.simulation.Verdicts.finding;
import static io.rdmabench.analysis.simulation.Verdicts.onlyFailure;
import static io.rdmabench.analysis.simulation.Verdicts.passed;
import static io.rdmabench.analysis.simulation.Verdicts.reasons;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.analysis.judge.Verdict;
import io.rdmabench.analysis.simulation.MadeUp;
import io.rdmabench.analysis.simulation.ModelFabric;
import io.rdmabench.analysis.simulation.ModelFabric.Shape;
import io.rdmabench.analysis.simulation.NodeBuild;
import io.rdmabench.analysis.simulation.Simulation;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.Platform;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.results.Thresholds;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Machines whose ports share something, healthy and with a fault behind what they share. */
class MachinesTest {

  private static ModelFabric of(NodeBuild build, int nodes, int rails) {
    return new ModelFabric(
        new Shape(nodes, rails)
            .with(
                shape -> {
                  shape.build = build;
                  shape.roce = build == NodeBuild.BOND;
                }),
        1);
  }

  @ParameterizedTest
  @CsvSource({
    "SHARED_UPLINK, 2, 'mlx5_0, mlx5_1 share the uplink of the PCIe switch 0000:80:00'",
    "SHARED_UPLINK, 9, 'mlx5_0, mlx5_1 share the uplink of the PCIe switch 0000:80:00'",
    "HIDDEN_UPLINK, 2, share a limit that the hosts do not show",
    "HIDDEN_UPLINK, 9, share a limit that the hosts do not show",
    "SOCKET_DIRECT, 2, 'mlx5_0, mlx5_1 share one physical port'"
  })
  void portsThatAreFastAloneAndSlowTogetherPassAndSayWhatTheyShare(
      NodeBuild build, int nodes, String says) {
    Verdict verdict = passed(of(build, nodes, 4).simulation().run());

    assertThat(verdict.findings())
        .filteredOn(each -> each.reason().equals("SharedBottleneck"))
        .singleElement()
        .satisfies(
            shared ->
                assertThat(shared.message())
                    .contains(says, "Together they carried", "%d ports".formatted(4 * nodes)));
    assertThat(verdict.clearedNodes()).hasSize(nodes);
  }

  @ParameterizedTest
  @EnumSource(names = {"SHARED_UPLINK", "HIDDEN_UPLINK"})
  void aCableThatIsFasterThanItsShareIsStillNamed(NodeBuild build) {
    ModelFabric fabric = of(build, 5, 2);
    fabric.cable("n3/mlx5_1").slow(0.66);

    assertThat(fabric.simulation().run().suspects()).containsExactly("n3/mlx5_1");
  }

  @Test
  void betweenTwoHostsSuchACableFailsItsPairAndNotTheFabric() {
    ModelFabric fabric = of(NodeBuild.SHARED_UPLINK, 2, 2);
    fabric.cable("n1/mlx5_1").slow(0.66);

    Finding failure = onlyFailure(fabric.simulation().run());

    assertThat(failure)
        .extracting(Finding::reason, Finding::device)
        .containsExactly("SlowPath", "mlx5_1");
    assertThat(failure.remedy()).contains("A third node");
  }

  @Test
  void aCableThatOnlyBothHalvesOfACardCanFillIsTestedByBoth() {
    ModelFabric fabric = of(NodeBuild.SOCKET_DIRECT, 5, 2);
    fabric.cable("n2/mlx5_0").slow(0.7);

    Verdict verdict = fabric.simulation().run();

    assertThat(verdict.suspects()).containsExactly("n2/mlx5_0", "n2/mlx5_1");
    assertThat(verdict.message()).contains("whenever the ports that share its link run too");
  }

  @Test
  void gpuMemoryDoesNotCrossTheUplinkOfItsSwitch() {
    String test = "{name: %s, messageSizes: [1Mi], queuePairs: [4], memory: {type: %s}}";
    String spec =
        "tests: [%s, %s]".formatted(test.formatted("host", "Host"), test.formatted("gpu", "Cuda"));

    List<Thresholds> thresholds =
        of(NodeBuild.SHARED_UPLINK, 2, 2).simulation(spec).run().results().thresholds();

    assertThat(thresholds)
        .map(each -> each.test() + " " + Math.round(each.ceilingGbps()))
        .containsExactly("host 115", "gpu 199");
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 8, 32})
  void healthyBondsPassWhicheverMembersTheirFlowsTake(int nodes) {
    assertThat(reasons(passed(of(NodeBuild.BOND, nodes, 2).simulation().run())))
        .doesNotContain("FasterWithOtherSettings", "AboveLinkRate");
  }

  @ParameterizedTest
  @CsvSource({"0.5, 0.5", "1, 0.3"})
  void aBondIsHeldToTheSumOfItsMembers(double first, double second) {
    ModelFabric fabric = of(NodeBuild.BOND, 5, 1);
    fabric.cables("n2/mlx5_0").getFirst().slow(first);
    fabric.cables("n2/mlx5_0").getLast().slow(second);

    assertThat(fabric.simulation().run().suspects()).containsExactly("n2/mlx5_0");
  }

  @Test
  void bondsWhoseFlowsAllTakeOneSoundMemberAreNotBlamed() {
    Verdict verdict = passed(of(NodeBuild.BOND, 2, 1).simulation().over(_ -> 190).run());

    assertThat(finding(verdict, "SharedBottleneck").remedy()).contains("layer3+4");
  }

  @Test
  void poolsOfCardsAreJudgedApartAndEachPortIsHeldToItsOwnCeiling() {
    Shape shape = new Shape(12, 2).with(each -> each.olderNodes = 5);
    passed(new ModelFabric(shape, 1).simulation().run());

    var fabric = new ModelFabric(shape, 1);
    String fast =
        fabric.ports().stream()
            .filter(port -> fabric.cable(port).up().gbps > 300)
            .findFirst()
            .orElseThrow();
    fabric.cable(fast).slow(0.7);

    assertThat(fabric.simulation().run().suspects()).containsExactly(fast);
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 6})
  void portsThatNeedMoreQueuePairsGetTheGainAndNoBlame(int nodes) {
    Verdict verdict =
        passed(
            new Simulation("{}", cluster(nodes, 2))
                .slowing(flow -> flow.workload().queuePairs() == 4, 0.6)
                .run());

    assertThat(finding(verdict, "FasterWithOtherSettings").message())
        .contains("231.3 Gb/s", "385.6 Gb/s (16 queue pairs", 2 * nodes + " ports");
  }

  @Test
  void aPortThatIsFastFromTheOtherNumaNodeGetsTheGainAndNoBlame() {
    Platform platform =
        Json.read(
            "{\"numaNodes\": [0, 1], \"governors\": [], \"modules\": {}, \"idleAdapters\": []}",
            Platform.class);
    List<Host> hosts =
        cluster(5, 1).stream()
            .map(
                host ->
                    new Host(
                        host.node(),
                        host.ports(),
                        null,
                        Map.of(),
                        List.of(),
                        platform,
                        null,
                        null,
                        null))
            .toList();
    Predicate<Simulation.Flow> isMoved =
        flow ->
            flow.context().retest()
                && Map.of("n2", 1).equals(flow.context().experiment().numaNodes());

    Verdict verdict =
        passed(
            new Simulation("{}", hosts)
                .slowing(flow -> flow.touches("n2/") && !isMoved.test(flow), 0.6)
                .run());

    assertThat(finding(verdict, "FasterWithOtherSettings"))
        .satisfies(
            gain ->
                assertThat(gain.message()).contains("231.3 Gb/s", "385.6 Gb/s (n2 on NUMA node 1"))
        .extracting(Finding::node)
        .isEqualTo("n2");
  }

  @Test
  void aLowFigureOnPlainSettingsFailsIfSettingsThatCanFillTheLinkAreNoFaster() {
    Verdict verdict = new Simulation("tests: [{}]", cluster(2, 1)).over(_ -> 52).run();

    assertThat(onlyFailure(verdict).message())
        .contains("(1 MiB, 4 queue pairs)", "52 Gb/s", "85% of the ceiling");
    assertThat(verdict.tests().getFirst().queuePairs()).isOne();
  }

  @Test
  void andPassesWithTheGainIfTheyAre() {
    Verdict verdict =
        passed(
            new Simulation("tests: [{}]", cluster(2, 1))
                .slowing(flow -> flow.workload().queuePairs() == 1, 0.25)
                .run());

    assertThat(finding(verdict, "CannotFillLink").message())
        .contains("gave 96.39 Gb/s", "gave 385.6 Gb/s (1 MiB on 4 queue pairs");
  }

  @ParameterizedTest
  @CsvSource({"220, PcieLinkDowngraded", "44, ''"})
  void aNarrowSlotIsTheCauseOnlyOfALossOfItsOwnSize(double gbps, String cause) {
    List<Host> hosts =
        MadeUp.names(5).stream()
            .map(
                node ->
                    MadeUp.host(
                        node,
                        MadeUp.infiniBand(0)
                            .with(port -> port.trainedLanes = node.equals("n1") ? 8 : 16)))
            .toList();

    Finding failure =
        onlyFailure(
            new Simulation("{}", hosts)
                .slowing(flow -> flow.touches("n1/"), gbps / Simulation.HEALTHY_GBPS)
                .run());

    assertThat(failure.likelyCauses().stream().map(Finding.LikelyCause::reason).collect(joining()))
        .isEqualTo(cause);
  }

  @Test
  void aLenientExpectationDoesNotClearASharedCableForAnotherTest() {
    var fabric =
        new ModelFabric(new Shape(6, 2).with(shape -> shape.build = NodeBuild.SOCKET_DIRECT), 1);
    fabric.cable("n2/mlx5_0").slow(0.7);
    String spec =
        """
        tests:
        - {name: lenient, operation: Write, messageSizes: [1Mi], queuePairs: [4], expect: [{minBandwidth: 10Gb/s}]}
        - {name: usual, operation: Read, messageSizes: [1Mi], queuePairs: [4]}
        """;

    assertThat(fabric.simulation(spec).run().suspects()).containsExactly("n2/mlx5_0", "n2/mlx5_1");
  }
}
