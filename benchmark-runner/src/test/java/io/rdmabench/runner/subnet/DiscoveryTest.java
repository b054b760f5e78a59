package io.rdmabench.runner.subnet;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.runner.subnet.FakeNode.FakePort;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DiscoveryTest {
  private final FakeSubnets fabric = FakeSubnets.leafSpine();

  @Test
  void everyCableAddressAndRouteIsFound() {
    Surveyed found = Surveyed.of(fabric);

    assertThat(found.obstacle()).isNull();
    assertThat(found.cables())
        .containsExactlyInAnyOrder(
            "host1 ↔ leaf1[1]",
            "host2 ↔ leaf1[2]",
            "host3 ↔ leaf2[1]",
            "host4 ↔ leaf2[2]",
            "leaf1[3] ↔ spine1[1]",
            "leaf1[4] ↔ spine2[1]",
            "leaf2[3] ↔ spine1[2]",
            "leaf2[4] ↔ spine2[2]");
    assertThat(found.node("leaf2").lid()).isEqualTo(2);
    assertThat(found.port("host4", 1).lid()).isEqualTo(8);
    assertThat(found.port("host4", 1).guid()).isEqualTo("0000000000000801");
    assertThat(found.route("host1", "host4"))
        .contains(List.of("host1", "leaf1[4]", "spine2[2]", "leaf2[2]"));
    assertThat(fabric.openAgents).isZero();
  }

  @Test
  void anIdlePortHasItsStatesAndNoRate() {
    fabric.port("leaf1", 6).isDisabled = true;

    Surveyed found = Surveyed.of(fabric);

    assertThat(found.node("leaf1").ports())
        .map(port -> port.state() + " " + port.physicalState() + " " + (port.link() != null))
        .endsWith("null null true", "Down Polling false", "Down Disabled false");
  }

  @ParameterizedTest
  @CsvSource({
    "0x0000, 0x0000, 1, 1, 8, 0, false, 1X SDR",
    "0x0000, 0x0000, 4, 2, 0, 0, false, 8X DDR",
    "0x4000, 0x0000, 8, 4, 0, 0, false, 12X QDR",
    "0x4000, 0x0000, 2, 4, 0, 0, true, 4X FDR10",
    "0x4000, 0x0000, 2, 4, 1, 0, false, 4X FDR",
    "0x4000, 0x0000, 2, 4, 2, 0, false, 4X EDR",
    "0xc000, 0x0030, 16, 4, 4, 0, false, 2X HDR",
    "0xc000, 0x0430, 2, 4, 8, 1, false, 4X NDR",
    "0x4000, 0x1c30, 2, 4, 8, 1, false, 4X NDR",
    "0xc000, 0x1c30, 2, 4, 8, 1, false, 4X XDR",
    "0xc000, 0x1c30, 1, 0, 0, 1, false, 1X XDR"
  })
  void aSpeedCountsOnlyIfPortZeroDeclaresItsField(
      int capabilities,
      int capabilities2,
      int width,
      int speed,
      int extended,
      int extended2,
      boolean isFdr10,
      String expected) {
    FakePort port = fabric.port("leaf2", 1);
    port.node.capabilities = capabilities;
    port.node.capabilities2 = capabilities2;
    port.width = width;
    port.speed = speed;
    port.extendedSpeed = extended;
    port.extendedSpeed2 = extended2;
    port.isFdr10 = isFdr10;

    assertThat(Surveyed.of(fabric).port("leaf2", 1).link().label()).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({"0x13, 15, 4X NDR", "0x11, 7, 2X HDR", "0x03, 30, 4X QDR", "0x01, 0, 1X QDR"})
  void theEnabledRateIsTheWidestAndFastest(int widths, int extendedSpeeds, String expected) {
    fabric.port("host2", 1).enabledWidths = widths;
    fabric.port("host2", 1).enabledExtendedSpeeds = extendedSpeeds;

    assertThat(Surveyed.of(fabric).port("host2", 1).enabled().label()).isEqualTo(expected);
  }

  @Test
  void routersAndAggregationNodesAreEndsOfTheSubnet() {
    FakeNode router = fabric.add(FakeNode.ROUTER, "router", 2);
    fabric.connect(router.port(1), fabric.port("spine1", 5));
    fabric.connect(router.port(2), fabric.addSwitch("foreign", 4).port(1));
    fabric.connect(
        fabric.addAdapter("Mellanox Technologies Aggregation Node"), fabric.port("spine1", 6));

    Surveyed found = Surveyed.of(fabric);

    assertThat(found.obstacle()).isNull();
    assertThat(found.topology().cablesOf(found.node("spine1")))
        .map(cable -> cable.far().node().kind().name())
        .containsExactly("Switch", "Switch", "Router", "AggregationNode");
    assertThat(found.topology().switches()).hasSize(4);
  }

  @Test
  void adaptersBackToBackAreASubnet() {
    var pair = new FakeSubnets();
    pair.connect(pair.addAdapter("left"), pair.addAdapter("right"));
    pair.own("mlx5_0", pair.port("left", 1), 1);

    Surveyed found = Surveyed.of(pair);

    assertThat(found.obstacle()).isNull();
    assertThat(found.cables()).containsExactly("left ↔ right");
    assertThat(found.port("right", 1).counters()).isNotNull();
  }

  @Test
  void aSecondPortInTheSameSubnetAsksNothing() {
    Surveyed.of(fabric);
    int queriesOfOnePort = fabric.sent.size();
    fabric.own("mlx5_1", fabric.port("host3", 1), 1);

    assertThat(Surveyed.of(fabric).surveys()).hasSize(1);
    assertThat(fabric.sent).hasSize(2 * queriesOfOnePort);
  }

  @Test
  void anAdapterWithAPortInEachOfTwoSubnetsKeepsBoth() {
    FakeNode storage = fabric.addSwitch("storage", 4);
    FakeNode dual = fabric.add(FakeNode.ADAPTER, "dual", 2);
    fabric.connect(dual.port(1), fabric.port("leaf2", 5));
    fabric.connect(dual.port(2), storage.port(1));
    fabric.connect(fabric.addAdapter("second"), storage.port(2));
    fabric.own("mlx5_1", fabric.port("second", 1), 2);

    Surveyed found = Surveyed.of(fabric);

    assertThat(found.surveys())
        .map(survey -> survey.device() + " " + survey.nodes().size() + " " + survey.obstacle())
        .containsExactly("mlx5_0 9 null", "mlx5_1 3 null");
    assertThat(found.cables()).contains("dual[1] ↔ leaf2[5]", "dual[2] ↔ storage[1]");
  }

  @Test
  void bothPortsOfAnAdapterInOneSubnetAndACableWithinASwitchAreFound() {
    FakeNode dual = fabric.add(FakeNode.ADAPTER, "dual", 2);
    fabric.connect(dual.port(1), fabric.port("leaf1", 5));
    fabric.connect(dual.port(2), fabric.port("leaf2", 5));
    fabric.connect(fabric.port("spine1", 5), fabric.port("spine1", 6));

    Surveyed found = Surveyed.of(fabric);

    assertThat(found.obstacle()).isNull();
    assertThat(found.cables())
        .contains("dual[1] ↔ leaf1[5]", "dual[2] ↔ leaf2[5]", "spine1[5] ↔ spine1[6]");
    assertThat(found.port("dual", 2).lid()).isEqualTo(dual.port(2).lid);
  }

  @ParameterizedTest
  @CsvSource({"host2, host4", "spine1, spine2", "leaf1, host3"})
  void aSecondNodeWithOneGuidIsReportedAndGivesNoFalseCable(String first, String second) {
    List<String> real = Surveyed.of(fabric).cables();
    fabric.node(second).guid = fabric.node(first).guid;

    Surveyed found = Surveyed.of(fabric);

    assertThat(found.obstacle())
        .startsWith("More than one node has the GUID %016x".formatted(fabric.node(first).guid));
    assertThat(found.cables()).contains("host1 ↔ leaf1[1]").isSubsetOf(real);
  }

  @Test
  void aPortOfSeveralPlanesIsAskedThroughItsSmiDeviceAndClaimsNoRoute() {
    fabric.splitIntoPlanes("mlx5_0", "smi0");

    Surveyed found = Surveyed.of(fabric);

    assertThat(found.surveys()).map(survey -> survey.device()).containsExactly("mlx5_0");
    assertThat(found.cables()).hasSize(8);
    assertThat(found.obstacle()).contains("several planes");
    assertThat(found.route("host1", "host4")).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "0x02c9, 0x10c000, 0x0e, false, true",
    "0x02c9, 0x10c000, 0x0f, true, false",
    "0x02c9, 0x10c000, , false, false",
    "0x1175, 0x10c000, 0x0e, false, false",
    "0x02c9, 0x00c000, , false, true",
    "0x1175, 0x00c000, 0x0f, false, true"
  })
  void aRouteIsClaimedOnlyWhereAdaptiveRoutingIsRuledOut(
      int vendorId, int capabilities, Integer info, boolean isAdaptive, boolean hasRoute) {
    FakeNode spine = fabric.node("spine2");
    spine.vendorId = vendorId;
    spine.capabilities = capabilities;
    spine.adaptiveRoutingInfo = info;

    Surveyed found = Surveyed.of(fabric);

    assertThat(found.obstacle()).isNull();
    assertThat(found.node("spine2").adaptiveRouting()).isEqualTo(isAdaptive);
    assertThat(found.route("host1", "host4").isPresent()).isEqualTo(hasRoute);
    assertThat(found.route("host1", "host3")).isPresent();
  }
}
