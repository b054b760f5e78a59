package io.rdmabench.analysis.cabling;

import static io.rdmabench.analysis.cabling.DraftCabling.railOptimised;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.topology.Topology;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Ports on the wrong rail, and ports that are missing. */
class HostCablingTest {
  /** Hosts 1 to 8 are on leaves 1 to 4, and hosts 9 to 16 on leaves 5 to 8. */
  private final DraftCabling fabric = railOptimised(2, 4, 8).withSpines(8, 2, 1);

  @Test
  void twoSwappedCablesAreOneFinding() {
    Finding finding = fabric.swap("leaf2", 3, "leaf3", 3).findings().getFirst();

    assertThat(fabric.places()).containsExactly("CablesSwapped leaf3[3]");
    assertThat(Subject.labelOf(finding)).isEqualTo("gpu3/mlx5_1");
    assertThat(finding.message()).contains("gpu3 mlx5_2 on leaf2[3]");
    assertThat(finding.likewise())
        .containsExactly(new Finding.Place("gpu3", "mlx5_2", 1, "leaf2", "3"));
  }

  @Test
  void cablesOfTwoHostsMayBeSwapped() {
    assertThat(fabric.swap("leaf1", 1, "leaf8", 8).places())
        .containsExactly("CablesSwapped leaf8[8]");
  }

  @Test
  void aSwapShowsAmongFourHostsOfTwoRails() {
    assertThat(railOptimised(1, 2, 4).swap("leaf1", 2, "leaf2", 2).places())
        .containsExactly("CablesSwapped leaf2[2]");
  }

  @Test
  void manySwappedHostsDoNotMakeASecondRail() {
    var large = railOptimised(1, 4, 16);
    IntStream.rangeClosed(1, 6).forEach(port -> large.swap("leaf1", port, "leaf2", port));

    assertThat(large.places()).containsExactly("CablesSwapped leaf2[1]");
    assertThat(large.findings().getFirst().likewise()).hasSize(11);
  }

  @Test
  void aPortOnAnotherRailsLeafIsToldWhereItBelongs() {
    fabric.move("leaf6", 2, "leaf5", 20);

    assertThat(fabric.places()).containsExactly("WrongRail leaf5[20]");
    assertThat(fabric.findings().getFirst().message()).contains("They have mlx5_1 on leaf6");
  }

  @Test
  void hostsMayNameTheirCardsInTwoWaysOnOneLeaf() {
    for (int host = 1; host <= 4; host++) {
      for (int rail = 0; rail < 4; rail++) {
        fabric.describe(
            "gpu%d mlx5_%d".formatted(host, rail), "gpu%d HCA-%d".formatted(host, rail + 1));
      }
    }
    assertThat(fabric.findings()).isEmpty();

    assertThat(fabric.swap("leaf1", 1, "leaf2", 1).places())
        .containsExactly("CablesSwapped leaf2[1]");
  }

  @Test
  void aHostThatNumbersItsCardsOtherwiseIsNotMiscabled() {
    fabric
        .describe("gpu2 mlx5_1", "gpu2 mlx5_2")
        .describe("gpu2 mlx5_2", "gpu2 mlx5_3")
        .describe("gpu2 mlx5_3", "gpu2 mlx5_4");

    assertThat(fabric.findings()).isEmpty();
  }

  @Test
  void aManagementHostMayBeCabledAnywhere() {
    assertThat(fabric.host("ufm mlx5_0", "leaf4", 20).host("ufm mlx5_1", "leaf3", 20).findings())
        .isEmpty();
  }

  @Test
  void namesThatManyHostsShareAreNoHost() {
    for (int rail = 0; rail < 4; rail++) {
      fabric.describe("gpu1 mlx5_" + rail, "localhost mlx5_" + rail);
      fabric
          .describe("gpu2 mlx5_" + rail, "image mlx5_" + rail)
          .describe("gpu3 mlx5_" + rail, "image mlx5_" + rail);
    }

    assertThat(fabric.swap("leaf1", 1, "leaf2", 1).swap("leaf1", 2, "leaf2", 2).findings())
        .isEmpty();
  }

  @Test
  void aKnownHostCountsBeforeItsDescription() {
    Topology described = fabric.swap("leaf2", 3, "leaf3", 3).topology();
    var known =
        new Topology(
            described.nodes().stream()
                .map(
                    node ->
                        node.isSwitch()
                            ? node
                            : node.inHost(
                                "k8s-" + node.id().split(" ", -1)[0], node.id().split(" ", -1)[1]))
                .toList());

    assertThat(CablingChecks.of(known, _ -> true, Duration.ofMinutes(1)))
        .extracting(Finding::node)
        .containsExactly("k8s-gpu3");
  }

  @Test
  void aFabricWithNoRailsHasNoWrongRail() {
    for (int seed = 0; seed < 200; seed++) {
      var random = new Random(seed);
      int devices = 2 << random.nextInt(3);
      int leaves = 2 + random.nextInt(15);
      var shuffled = new DraftCabling();
      var slots = new ArrayList<>(IntStream.range(0, 32 * devices).boxed().toList());
      if (random.nextBoolean()) {
        Collections.shuffle(slots, random);
      }
      int perLeaf = Math.ceilDiv(slots.size(), leaves);
      for (int port = 0; port < slots.size(); port++) {
        shuffled.host(
            "gpu%d mlx5_%d".formatted(port / devices, port % devices),
            "leaf" + slots.get(port) / perLeaf,
            slots.get(port) % perLeaf + 1);
      }

      assertThat(shuffled.findings()).as("seed " + seed).isEmpty();
    }
  }

  @Test
  void aMissingPortIsNamedWithItsProbableSwitchPort() {
    fabric.pull("leaf7", 5);

    assertThat(fabric.places()).containsExactly("HostPortMissing leaf7[5]");
    assertThat(Subject.labelOf(fabric.findings().getFirst())).isEqualTo("gpu13/mlx5_2");
  }

  @Test
  void aLostCardIsFoundByItsLeafThoughTheNextTookItsName() {
    fabric
        .pull("leaf2", 1)
        .describe("gpu1 mlx5_2", "gpu1 mlx5_1")
        .describe("gpu1 mlx5_3", "gpu1 mlx5_2");

    assertThat(fabric.places()).containsExactly("HostPortMissing leaf2[1]");
  }

  @Test
  void aMissingPortIsFoundWhereAHostHasOneLeaf() {
    var topOfRack = new DraftCabling();
    IntStream.range(0, 32)
        .forEach(
            port ->
                topOfRack.host("gpu%d mlx5_%d".formatted(port / 4, port % 4), "leaf1", port + 1));

    assertThat(topOfRack.pull("leaf1", 11).places()).containsExactly("HostPortMissing leaf1[11]");
  }

  @Test
  void aCardThatHasNotBeenNamedIsNotMissing() {
    assertThat(fabric.describe("gpu5 mlx5_1", "MT4129 ConnectX7 Mellanox Technologies").findings())
        .isEmpty();
  }

  @Test
  void aMissingLeafIsOneFinding() {
    fabric.pull("leaf3", 1, 2, 3, 4, 5, 6, 7, 8, 33, 34);

    assertThat(fabric.places()).containsExactly("HostPortMissing");
    assertThat(fabric.findings().getFirst().message())
        .contains("gpu8", "No host on their leaves has mlx5_2");
  }

  @Test
  void aMissingLeafOfTwoRailsWarns() {
    assertThat(railOptimised(2, 2, 4).pull("leaf2", 1, 2, 3, 4).places())
        .containsExactly("HostPortMissing");
  }

  @Test
  void aHostThatHasLostMostOfItsPortsWarns() {
    var wide = railOptimised(1, 8, 4);
    IntStream.rangeClosed(2, 6).forEach(leaf -> wide.pull("leaf" + leaf, 3));

    assertThat(wide.places()).containsExactly("HostPortMissing leaf2[3]");
  }

  @Test
  void aClassOfHostsWithFewerCardsIsOneNote() {
    IntStream.rangeClosed(20, 26)
        .forEach(host -> fabric.host("gpu%d mlx5_0".formatted(host), "leaf1", host));

    assertThat(fabric.places()).containsExactly("UnevenFabric");
  }

  @Test
  void aRunOnOneRailHearsNothingOfTheOthers() {
    Topology topology = fabric.pull("leaf7", 5).swap("leaf2", 3, "leaf3", 3).topology();

    assertThat(
            CablingChecks.of(
                topology,
                cable -> cable.near().nodeName().endsWith("mlx5_0"),
                Duration.ofMinutes(1)))
        .isEmpty();
  }
}
