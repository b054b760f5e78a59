package io.rdmabench.analysis.cabling;

import static io.rdmabench.analysis.cabling.DraftCabling.leafSpine;
import static io.rdmabench.analysis.cabling.DraftCabling.railOptimised;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.topology.Topology;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Missing uplinks, and the tiers that they depend on. */
class UplinkChecksTest {
  @Test
  void aPulledUplinkOfTwoIsNamedByItsPortAndItsSpine() {
    var fabric = leafSpine(4, 2, 4).pull("leaf3", 34);

    assertThat(fabric.places()).containsExactly("UplinkMissing leaf3[34]");
    assertThat(fabric.findings().getFirst().hardware().peerSwitch()).isEqualTo("spine2");
  }

  @Test
  void oneOtherLeafIsEnoughToCompare() {
    assertThat(railOptimised(2, 1, 4).withSpines(2, 1, 2).pull("leaf1", 33).places())
        .containsExactly("UplinkMissing leaf1[33]");
  }

  @Test
  void whereLeavesUseOtherPortsTheCountOfLostLinksNamesIt() {
    var fabric =
        leafSpine(4, 2, 4)
            .move("leaf1", 34, "leaf1", 41)
            .move("leaf2", 34, "leaf2", 42)
            .move("leaf4", 34, "leaf4", 44)
            .pull("leaf3", 34);
    assertThat(fabric.places()).containsExactly("UplinkMissing leaf3");

    assertThat(fabric.total("leaf3", 43, "link_downed", 1).places())
        .containsExactly("UplinkMissing leaf3[43]");
  }

  @Test
  void manyLeavesThatLackUplinksShareAFindingAtTheWorst() {
    var fabric = leafSpine(16, 4, 4).pull("spine1", 1, 2, 3, 4, 5, 6).pull("leaf5", 35);

    assertThat(fabric.places()).containsExactly("UplinkMissing leaf5[33]");
    assertThat(fabric.findings().getFirst().message()).contains("ports 33, 35", "leaf6[33] (3)");
    assertThat(fabric.findings().getFirst().likewise())
        .extracting(Finding.Place::switchName)
        .containsExactly("leaf1", "leaf2", "leaf3", "leaf4", "leaf6");
  }

  @Test
  void aLeafWithFewerCablesToEachSpineLooksMeant() {
    assertThat(railOptimised(4, 1, 4).withSpines(4, 4, 2).pull("leaf4", 34, 36, 38, 40).places())
        .containsExactly("UnevenFabric leaf4");
  }

  @Test
  void twoUplinksFewerLookMeantOnlyWithFewerHosts() {
    var fabric = railOptimised(4, 1, 4).withSpines(4, 2, 2).pull("leaf4", 34, 36);

    assertThat(fabric.places()).containsExactly("UplinkMissing leaf4[34]");
    assertThat(fabric.pull("leaf4", 3, 4).places()).containsExactly("UnevenFabric leaf4");
  }

  @Test
  void aSmallLeafOnSomeOfTheSpinesLooksMeant() {
    var fabric = leafSpine(4, 8, 8).pull("leaf4", 5, 6, 7, 8, 35, 36, 37, 38, 39, 40);

    assertThat(fabric.places()).containsExactly("UnevenFabric leaf4");
  }

  @Test
  void uplinksAreMissedThoughMostLeavesHaveLostOne() {
    var fabric =
        railOptimised(4, 1, 4)
            .withSpines(4, 3, 2)
            .pull("leaf1", 33)
            .pull("leaf2", 35)
            .pull("leaf3", 37);

    assertThat(fabric.places())
        .containsExactly(
            "UplinkMissing leaf1[33]", "UplinkMissing leaf2[35]", "UplinkMissing leaf3[37]");
  }

  @Test
  void aLeafWithMoreUplinksIsNoMeasureForTheOthers() {
    var fabric = leafSpine(4, 2, 4).cable("leaf1", 40, "spine1", 9).cable("leaf1", 41, "spine2", 9);

    assertThat(fabric.findings()).isEmpty();
  }

  @Test
  void cablesLostAtOneSpineAreOneFindingUnlessTheUplinksDoNotDivide() {
    var fabric = railOptimised(4, 1, 4).withSpines(4, 3, 3).pull("spine2", 1, 4, 7);
    assertThat(fabric.places()).containsExactly("UplinkMissing spine2");
    assertThat(fabric.pull("spine2", 10).places()).containsExactly("UnevenFabric spine2");

    assertThat(fabric.pull("spine2", 2, 5, 8, 11).pull("leaf1", 33).places())
        .containsExactlyInAnyOrder("UplinkMissing spine2", "UplinkMissing leaf1[33]");
  }

  @Test
  void uplinksSwappedBetweenLeavesShowAtBoth() {
    var fabric = leafSpine(6, 3, 4).swap("leaf1", 33, "leaf2", 34);

    assertThat(fabric.places()).containsExactly("UplinkMissing leaf1", "UplinkMissing leaf2");
    assertThat(fabric.findings().getFirst().message())
        .contains("fewer to spine1 and more to spine2");
  }

  @Test
  void theGlobalLinksOfADragonflyPlusAreItsSpinesUplinks() {
    var fabric = railOptimised(5, 1, 4);
    for (int one = 1; one <= 5; one++) {
      fabric.cable("leaf" + one, 33, "spine" + one, 1);
      for (int other = 1; other < one; other++) {
        fabric.cable("spine" + one, 40 + other, "spine" + other, 40 + one);
      }
    }
    assertThat(fabric.findings()).isEmpty();

    assertThat(fabric.pull("spine1", 42).places())
        .containsExactly("UplinkMissing spine1", "UplinkMissing spine2");
    assertThat(fabric.findings().getFirst().hardware().peerSwitch()).isEqualTo("spine2");
  }

  @Test
  void leavesOfAnotherSubnetAreNotCompared() {
    var fabric =
        leafSpine(4, 4, 2)
            .cable("leafA", 33, "spineA", 1)
            .cable("leafB", 33, "spineA", 2)
            .host("a1 mlx5_0", "leafA", 1)
            .host("a2 mlx5_0", "leafB", 1);

    assertThat(fabric.findings()).isEmpty();
  }

  @Test
  void aLeafWithNoHostUpIsALeaf() {
    var fabric = leafSpine(4, 2, 2).pull("leaf2", 1, 2);

    assertThat(tiers(fabric, "leaf1", "leaf2", "spine1")).containsExactly(1, 1, 2);
    assertThat(fabric.findings()).isEmpty();
  }

  @Test
  void spinesWithManagementHostsAreSpines() {
    var fabric =
        leafSpine(4, 2, 8)
            .host("ufm1 mlx5_0", "spine1", 60)
            .host("ufm2 mlx5_0", "spine2", 60)
            .host("login1 mlx5_0", "spine2", 61)
            .pull("leaf1", 2, 3, 4, 5, 6, 7, 8);

    assertThat(tiers(fabric, "leaf1", "leaf2", "spine1", "spine2")).containsExactly(1, 1, 2, 2);
    assertThat(fabric.findings()).isEmpty();
  }

  @Test
  void inThreeTiersASpineMayLackAnUplinkAndACoreMayHaveAHost() {
    var fabric = railOptimised(6, 1, 4);
    for (int pod = 0; pod < 3; pod++) {
      for (int each = 0; each < 4; each++) {
        String spine = "spine" + (2 * pod + each / 2 + 1);
        fabric.cable("leaf" + (2 * pod + each % 2 + 1), 33 + each / 2, spine, each % 2 + 1);
        fabric.cable(spine, 33 + each % 2, "core" + (each + 1), pod + 1);
      }
    }
    fabric.host("ufm1 mlx5_0", "core1", 60).pull("spine4", 34);

    assertThat(tiers(fabric, "leaf1", "spine1", "core1", "core2", "core4"))
        .containsExactly(1, 2, 3, 3, 3);
    assertThat(fabric.places()).containsExactly("UplinkMissing spine4[34]");
  }

  @Test
  void allSwitchesOfAMeshAreLeaves() {
    var fabric = railOptimised(5, 1, 8).pull("leaf1", 2, 3, 4, 5, 6, 7, 8);
    for (int one = 1; one <= 5; one++) {
      for (int other = one + 1; other <= 5; other++) {
        fabric.cable("leaf" + one, 40 + other, "leaf" + other, 40 + one);
      }
    }

    assertThat(tiers(fabric, "leaf1", "leaf2", "leaf5")).containsOnly(1);
    assertThat(fabric.findings()).isEmpty();
  }

  @Test
  void theModulesOfADirectorHaveNamesOfTheirOwn() {
    var fabric =
        leafSpine(2, 2, 2)
            .describe("leaf1", "MF0;ib1:CS7500/L01/U1")
            .describe("leaf2", "MF0;ib1:CS7500/L01/U2")
            .describe("spine1", "MF0;ib1:CS7500/S01/U1")
            .describe("spine2", "MF0;ib1:CS7500/S02/U1")
            .pull("leaf2", 34);

    assertThat(fabric.places()).containsExactly("UplinkMissing ib1/L01/U2[34]");
    assertThat(fabric.findings().getFirst().hardware().peerSwitch()).isEqualTo("ib1/S02");
  }

  private static List<Integer> tiers(DraftCabling fabric, String... ids) {
    Topology topology = fabric.topology();
    return Stream.of(ids)
        .flatMap(id -> topology.switches().filter(node -> node.id().equals(id)))
        .map(topology::tierOf)
        .toList();
  }
}
