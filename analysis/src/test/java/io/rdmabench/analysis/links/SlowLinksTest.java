package io.rdmabench.analysis.links;

import static io.rdmabench.analysis.simulation.ModelSwitches.leaf;
import static io.rdmabench.analysis.simulation.ModelSwitches.spineAddress;
import static io.rdmabench.analysis.simulation.ModelSwitches.uplinkPort;
import static io.rdmabench.analysis.simulation.Verdicts.failures;
import static io.rdmabench.analysis.simulation.Verdicts.onlyFailure;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.analysis.judge.Verdict;
import io.rdmabench.analysis.simulation.Link;
import io.rdmabench.analysis.simulation.ModelFabric;
import io.rdmabench.analysis.simulation.ModelFabric.Shape;
import io.rdmabench.analysis.simulation.Simulation;
import io.rdmabench.analysis.switches.SeenTopology;
import io.rdmabench.analysis.switches.TracedRoutes;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.topology.Cable;
import io.rdmabench.model.topology.Topology;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Faults between the switches of fabrics that can be seen. Nodes are named in the order of their
 * leaves.
 */
class SlowLinksTest {
  private static final String WRITES =
      "tests: [{operation: Write, messageSizes: [1Mi], queuePairs: [4]}]";

  private static ModelFabric fabric(int leaves, int nodesEach, int uplinks, boolean roce) {
    return new ModelFabric(
        new Shape(leaves * nodesEach, 1)
            .leafSpine(nodesEach, uplinks)
            .with(
                shape -> {
                  shape.roce = roce;
                  shape.mapped = true;
                  shape.namesFollowRacks = true;
                }),
        1);
  }

  @ParameterizedTest
  @CsvSource({"both, Write", "up, Write", "down, Write", "up, Read", "down, Read"})
  void anInfiniBandUplinkIsNamedByTheSwitchAndPortOfBothEnds(String way, String operation) {
    ModelFabric fabric = fabric(4, 4, 4, false);
    slow(fabric.uplink(0, 2, 1), way);

    Verdict verdict = fabric.simulation(WRITES.replace("Write", operation)).run();

    Finding failure = onlyFailure(verdict);
    assertThat(List.of(failure.reason(), failure.switchName(), failure.switchPort()))
        .containsExactly("SlowPath", leaf(0, 2), uplinkPort(1));
    assertThat(failure.hardware()).isEqualTo(Finding.Hardware.ofFarEnd("spine0-1", "3"));
    assertThat(failure.message()).contains("Alone across it: ", "Around it: ");
    assertThat(verdict.suspects()).containsExactly("leaf0-2[102]");
  }

  @ParameterizedTest
  @ValueSource(strings = {"both", "up", "down"})
  void aRoceUplinkIsNamedByItsLeafAndAnAddressOfItsSpine(String way) {
    ModelFabric fabric = fabric(4, 4, 4, true);
    slow(fabric.uplink(0, 2, 1), way);

    Finding failure = onlyFailure(fabric.simulation().run());

    assertThat(failure.switchName()).isEqualTo(leaf(0, 2));
    assertThat(failure.switchPort()).isNull();
    assertThat(failure.hardware().peerSwitch())
        .matches(
            way.equals("down")
                ? spineAddress(0, 9, 1).replace("9", "[013]")
                : spineAddress(0, 2, 1));
  }

  private static void slow(Link.Duplex cable, String way) {
    cable.up().gbps *= way.equals("down") ? 1 : 0.2;
    cable.down().gbps *= way.equals("up") ? 1 : 0.2;
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void twoBadUplinksOfOneSpineAreBothNamedAndNoThird(boolean roce) {
    ModelFabric fabric = fabric(5, 4, 4, roce);
    fabric.uplink(0, 1, 2).slow(0.2);
    fabric.uplink(0, 3, 2).slow(0.2);

    Verdict verdict = fabric.simulation().run();

    assertThat(verdict.suspects())
        .map(name -> name.replace("[103]", ""))
        .containsExactlyInAnyOrder(leaf(0, 1), leaf(0, 3));
  }

  @Test
  void betweenTwoRoceLeavesBothCablesOfTheSpineAreGivenAndNeitherIsBlamed() {
    ModelFabric fabric = fabric(2, 4, 4, true);
    slow(fabric.uplink(0, 0, 2), "up");

    Verdict verdict = fabric.simulation().run();

    assertThat(onlyFailure(verdict).message())
        .startsWith(
            "One of the links from leaf0-0 to %1$s, from %1$s to leaf0-1 is slow"
                .formatted(spineAddress(0, 0, 2)));
    assertThat(verdict.suspects()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void betweenTwoInfiniBandLeavesTheWaitsTellTheCablesApart(int leaf) {
    ModelFabric fabric = fabric(2, 4, 4, false);
    fabric.uplink(0, leaf, 2).slow(0.3);

    Finding failure = onlyFailure(fabric.simulation().run());

    assertThat(failure.switchName()).isEqualTo(leaf(0, leaf));
    assertThat(failure.message()).contains("port_xmit_wait");
  }

  @Test
  void waitsDoNotBlameALinkThatOnlyTheLastOfARouteCouldExplain() {
    ModelFabric fabric = fabric(2, 4, 4, false);
    slow(fabric.uplink(0, 1, 2), "down");

    Verdict verdict = fabric.simulation().run();

    assertThat(verdict.phase()).isEqualTo(Phase.Failed);
    assertThat(verdict.suspects()).isSubsetOf("leaf0-1[103]");
  }

  @Test
  void aLeafWhoseUplinksAreAllSlowIsNamedWithItsNodesAndNoSingleLink() {
    ModelFabric fabric = fabric(4, 4, 2, false);
    IntStream.range(0, 2).forEach(spine -> fabric.uplink(0, 1, spine).slow(0.3));

    Verdict verdict = fabric.simulation().run();

    assertThat(onlyFailure(verdict))
        .extracting(Finding::reason, Finding::group, Finding::switchName, Finding::switchPort)
        .containsExactly("SlowGroup", leaf(0, 1), leaf(0, 1), null);
    assertThat(verdict.clearedNodes()).hasSize(12).doesNotContain("n4", "n5", "n6", "n7");
  }

  @Test
  void aPortThatHasItsLeafToItselfIsNotBlamedForTheLinkThatFeedsIt() {
    ModelFabric fabric = fabric(6, 1, 3, false);
    fabric.uplink(0, 4, 4 % 3).slow(0.3);

    Verdict verdict = fabric.simulation().run();

    assertThat(failures(verdict)).isNotEmpty().allMatch(failure -> failure.peer() != null);
    assertThat(verdict.suspects()).isSubsetOf("leaf0-4[102]");
    assertThat(verdict.clearedNodes()).doesNotContain("n4");
  }

  @Test
  void aPortThatHasItsLeafToItselfIsBlamedIfItIsSlowOverSeveralLinks() {
    ModelFabric fabric = fabric(6, 1, 3, false);
    fabric.cable("n4/mlx5_0").slow(0.3);

    assertThat(onlyFailure(fabric.simulation().run()))
        .extracting(Finding::reason, Finding::node, Finding::switchName, Finding::switchPort)
        .containsExactly("SlowPort", "n4", leaf(0, 4), "1");
  }

  @Test
  void aDeadPathSaysHowFarProbesGet() {
    ModelFabric fabric = fabric(3, 4, 4, true);
    fabric.uplink(0, 1, 2).slow(0);

    Verdict verdict = fabric.simulation().run();

    assertThat(failures(verdict))
        .anyMatch(
            failure ->
                failure
                    .message()
                    .contains(
                        "Probes on that path reach leaf0-1, and the next router does not answer."));
    assertThat(verdict.suspects()).isEmpty();
  }

  @Test
  void underAdaptiveRoutingNoRouteIsClaimed() {
    ModelFabric fabric = fabric(4, 4, 4, false);
    fabric.switches.adaptive = true;
    fabric.uplink(0, 2, 1).slow(0.2);
    Simulation run = fabric.simulation();

    Verdict verdict = run.run();

    assertThat(failures(verdict))
        .isNotEmpty()
        .allMatch(failure -> failure.switchName() == null && !failure.message().contains("spine0"));
    assertThat(run.outcomes).noneMatch(TracedRoutes::isTraced);
  }

  @Test
  void theReportShowsTheRoutersThatProbesFound() {
    ModelFabric fabric = fabric(3, 4, 4, true);
    fabric.uplink(0, 2, 1).slow(0.2);
    Simulation run = fabric.simulation();
    run.run();

    Topology seen = SeenTopology.withRouters(fabric.hosts(), List.of(), run.outcomes);

    assertThat(
            seen.cables()
                .filter(Cable::joinsSwitches)
                .map(cable -> cable.near().nodeName() + " " + cable.far().nodeName()))
        .contains(leaf(0, 2) + " " + spineAddress(0, 2, 1));
    assertThat(seen.nodes()).filteredOn(node -> node.host() != null).hasSize(12);
  }

  @Test
  void anInfiniBandCableThatDropsEverythingIsNamedOnce() {
    ModelFabric fabric = fabric(4, 4, 4, false);
    fabric.uplink(0, 2, 1).slow(0);

    Verdict verdict = fabric.simulation("pattern: {type: AllPairs}\n" + WRITES).run();

    assertThat(onlyFailure(verdict).message())
        .startsWith("The cable between leaf0-2[102] and spine0-1[3] drops what it gets");
    assertThat(verdict.suspects()).containsExactly("leaf0-2[102]");
  }

  @Test
  void leavesThatShareASubnetAreNotTakenForTheRouter() {
    var fabric =
        new ModelFabric(
            new Shape(16, 1)
                .leafSpine(4, 4)
                .with(shape -> shape.roce = shape.mapped = shape.bridged = true),
            1);
    fabric.uplink(0, 2, 1).slow(0.2);

    assertThat(fabric.simulation().run().suspects()).containsExactly("10.0.2.254");
  }

  @Test
  void aNodeThatHasItsLeafToItselfIsStillComparedWithTheOthers() {
    var fabric =
        new ModelFabric(
            new Shape(9, 1)
                .leafSpine(8, 2)
                .with(shape -> shape.mapped = shape.roce = shape.namesFollowRacks = true),
            1);
    fabric.cable("n8/mlx5_0").slow(0.5);

    Verdict verdict =
        fabric
            .simulation("tests: [{operation: Write, messageSizes: [4Ki], queuePairs: [4]}]")
            .run();

    assertThat(verdict.suspects()).containsExactly("n8/mlx5_0");
  }

  @ParameterizedTest
  @CsvSource({"2, 1, 'n2/mlx5_0 n3/mlx5_0'", "4, 1, leaf0-1", "4, 2, 'n4 n5 n6 n7'"})
  void aLeafStandsForItsSlowPortsOnlyIfTheyAreManyAndTheirNodesAreOtherwiseSound(
      int nodesEach, int rails, String suspects) {
    var fabric =
        new ModelFabric(
            new Shape(4 * nodesEach, rails)
                .leafSpine(nodesEach, 4)
                .with(shape -> shape.mapped = shape.namesFollowRacks = true),
            1);
    fabric
        .ports()
        .subList(nodesEach * rails, 2 * nodesEach * rails)
        .forEach(port -> fabric.cable(port).slow(0.5));

    assertThat(fabric.simulation().run().suspects()).containsExactlyInAnyOrder(suspects.split(" "));
  }
}
