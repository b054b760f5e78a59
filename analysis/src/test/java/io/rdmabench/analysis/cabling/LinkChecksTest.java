package io.rdmabench.analysis.cabling;

import static io.rdmabench.analysis.cabling.DraftCabling.NDR;
import static io.rdmabench.analysis.cabling.DraftCabling.leafSpine;
import static io.rdmabench.analysis.cabling.DraftCabling.places;
import static io.rdmabench.analysis.cabling.DraftCabling.railOptimised;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Finding.Hardware;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.host.PortLink.Speed;
import io.rdmabench.model.topology.LinkRate;
import io.rdmabench.model.topology.Topology;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The rates, the states and the counters of links. */
class LinkChecksTest {
  private final DraftCabling fabric = leafSpine(4, 4, 16);

  @Test
  void aHealthyFabricHasNoFinding() {
    assertThat(fabric.enabled(NDR).findings()).isEmpty();
    assertThat(fabric.enabled(new LinkRate(12, Speed.NDR)).findings()).isEmpty();
  }

  @Test
  void aNarrowUplinkIsNamedAtItsLeafWithItsFarEnd() {
    Finding finding = fabric.rate(2, Speed.NDR, "spine2", 3).findings().getFirst();

    assertThat(fabric.places()).containsExactly("LinkDegraded leaf3[34]");
    assertThat(finding.hardware()).isEqualTo(Hardware.ofFarEnd("spine2", "3"));
    assertThat(finding.message()).contains("2X NDR (200 Gb/s)", "4X NDR on 15 links");
  }

  @Test
  void aSlowHostLinkNamesTheHostAndTheDevice() {
    Finding finding = fabric.rate(4, Speed.EDR, "leaf2", 5).findings().getFirst();

    assertThat(fabric.places()).containsExactly("LinkDegraded leaf2[5]");
    assertThat(Subject.labelOf(finding)).isEqualTo("gpu21/mlx5_0");
  }

  @Test
  void oneLaneFailsEvenWhereThePortIsSetToIt() {
    var small =
        leafSpine(2, 1, 1)
            .enabled(NDR)
            .rate(1, Speed.NDR, "leaf1", 33)
            .enabled(new LinkRate(1, Speed.NDR), "leaf1", 33);

    assertThat(small.places()).containsExactly("LinkDegraded leaf1[33]");
  }

  @Test
  void aLinkBelowWhatBothEndsAllowFailsWithNoOtherToCompare() {
    assertThat(leafSpine(1, 0, 1).enabled(NDR).rate(4, Speed.EDR, "leaf1", 1).places())
        .containsExactly("LinkDegraded leaf1[1]");
  }

  @Test
  void aLinkThatHasAllThatOneEndAllowsOnlyWarns() {
    fabric
        .enabled(NDR)
        .rate(4, Speed.HDR, "leaf1", 1)
        .enabled(new LinkRate(4, Speed.HDR), "leaf1", 1);

    assertThat(fabric.places()).containsExactly("LinkSlower leaf1[1]");
  }

  @Test
  void aLesserChipIsOfAnotherKind() {
    assertThat(fabric.rate(4, Speed.EDR, "leaf1", 1).chip("gpu1 mlx5_0", 2).findings()).isEmpty();
  }

  @Test
  void aClassOfHostsAtHalfTheRateIsOneNote() {
    fabric.rate(2, Speed.NDR, "leaf4", IntStream.rangeClosed(1, 16).toArray());

    assertThat(fabric.places()).containsExactly("UnevenFabric leaf4[1]");
    // Such a card offers four lanes too, at a lower speed.
    assertThat(fabric.enabled(NDR).places()).containsExactly("UnevenFabric leaf4[1]");
  }

  @Test
  void aFewStorageHostsAtHalfTheRateAreOneNote() {
    fabric.host("oss1 mlx5_0", "leaf1", 20).host("oss2 mlx5_0", "leaf2", 20);

    assertThat(fabric.rate(2, Speed.NDR, "leaf1", 20).rate(2, Speed.NDR, "leaf2", 20).places())
        .containsExactly("UnevenFabric leaf1[20]");
  }

  @Test
  void theHalvesOfASplitPortAreNoFaultButTwoOtherNeighboursAre() {
    fabric.withSplitPorts().rate(2, Speed.NDR, "leaf1", 1, 2);
    assertThat(fabric.places()).containsExactly("UnevenFabric leaf1[1]");

    assertThat(leafSpine(4, 4, 16).withSplitPorts().rate(2, Speed.NDR, "leaf1", 2, 3).places())
        .containsExactly("LinkSlower leaf1[2]", "LinkSlower leaf1[3]");
  }

  @Test
  void aFallbackFailsWithNoOtherLinkOfItsKind() {
    assertThat(leafSpine(1, 0, 1).rate(1, Speed.SDR, "leaf1", 1).places())
        .containsExactly("LinkDegraded leaf1[1]");
    assertThat(fabric.chip("gpu1 mlx5_0", 2).rate(4, Speed.SDR, "leaf1", 1).places())
        .containsExactly("LinkDegraded leaf1[1]");
  }

  @Test
  void oneLaneFailsThoughMostLinksHaveItAndAFabricOfSdrPasses() {
    var small = leafSpine(1, 0, 6).rate(4, Speed.SDR, "leaf1", 1, 2, 3, 4, 5, 6);
    assertThat(small.findings()).isEmpty();

    assertThat(small.rate(1, Speed.SDR, "leaf1", 1, 2, 3, 4, 5).findings())
        .hasSize(5)
        .allMatch(finding -> finding.reason().equals("LinkDegraded"));
  }

  @Test
  void aHostThatMayHaveALesserCardOnlyWarns() {
    fabric.rate(2, Speed.NDR, "leaf1", 1).rate(4, Speed.HDR, "leaf1", 2);
    assertThat(fabric.places()).containsExactly("LinkSlower leaf1[1]", "LinkSlower leaf1[2]");
    assertThat(fabric.enabled(NDR).places())
        .containsExactly("LinkSlower leaf1[1]", "LinkSlower leaf1[2]");

    assertThat(leafSpine(1, 0, 8).withoutChips().rate(4, Speed.FDR, "leaf1", 1).places())
        .containsExactly("LinkSlower leaf1[1]");
  }

  @Test
  void onePortBelowTheOthersOfItsHostFailsAndManyWarn() {
    var rails = railOptimised(1, 2, 8);
    assertThat(rails.rate(2, Speed.NDR, "leaf1", 1).places())
        .containsExactly("LinkDegraded leaf1[1]");
    assertThat(rails.rate(2, Speed.NDR, "leaf1", 2, 3, 4, 5, 6).places())
        .containsExactly("LinkSlower leaf1[1]");
  }

  @Test
  void aSlowerDeviceLooksMeantOnlyIfMostLikeHostsHaveOne() {
    var rails = railOptimised(3, 2, 4).rate(2, Speed.NDR, "leaf2", 1, 2, 3, 4);
    IntStream.rangeClosed(1, 4)
        .forEach(
            host -> rails.describe("gpu%d mlx5_1".formatted(host), "gpu%d mlx5_5".formatted(host)));
    assertThat(rails.places()).hasSize(4).allMatch(place -> place.startsWith("LinkSlower leaf2"));

    assertThat(railOptimised(1, 2, 4).rate(2, Speed.NDR, "leaf2", 1, 2, 3, 4).places())
        .containsExactly("UnevenFabric leaf2[1]");
  }

  @Test
  void aClassOfHostsAtLessThanHalfTheRateWarns() {
    fabric.rate(4, Speed.QDR, "leaf4", IntStream.rangeClosed(1, 16).toArray());

    assertThat(fabric.places()).containsExactly("LinkSlower leaf4[1]");
  }

  @Test
  void aSplitDoesNotExplainALowSpeed() {
    assertThat(fabric.withSplitPorts().rate(2, Speed.QDR, "leaf1", 1, 2).places())
        .containsExactly("LinkDegraded leaf1[1]", "LinkDegraded leaf1[2]");
  }

  @Test
  void withNoChipsTheModelTellsASlowLeafFromAnOlderOne() {
    var small =
        leafSpine(4, 1, 1)
            .withoutChips()
            .rate(4, Speed.HDR, "leaf1", 1, 33)
            .describe("leaf2", "MF0;b:MQM9700/U1");

    assertThat(small.describe("leaf1", "MF0;a:MQM8700/U1").findings()).isEmpty();
    assertThat(small.describe("leaf1", "MF0;a:MQM9700/U1").places())
        .containsExactly("LinkDegraded a[33]", "LinkSlower a[1]");
  }

  @Test
  void manySlowUplinksAreOneWarning() {
    fabric
        .enabled(NDR)
        .rate(4, Speed.HDR, "spine1", 1, 2, 3, 4)
        .rate(4, Speed.HDR, "spine2", 1, 2, 3, 4);

    assertThat(fabric.findings())
        .singleElement()
        .satisfies(
            finding -> {
              assertThat(finding.reason()).isEqualTo("LinkSlower");
              assertThat(finding.message()).contains("Likewise 7 more", "leaf4[34] ↔ spine2[4]");
            });
  }

  @Test
  void failuresBeyondSixteenShareAFindingOnlyBetweenSwitches() {
    int[] ports = IntStream.rangeClosed(1, 19).toArray();
    List<Finding> ofUplinks = leafSpine(19, 2, 1).rate(1, Speed.NDR, "spine1", ports).findings();

    assertThat(ofUplinks).hasSize(17);
    assertThat(ofUplinks.getLast().message()).contains("leaf17[33]", "leaf18[33]", "leaf19[33]");
    assertThat(leafSpine(1, 0, 20).rate(1, Speed.NDR, "leaf1", ports).findings()).hasSize(19);
  }

  @Test
  void aLinkThatIsNotActiveFails() {
    assertThat(fabric.state(Port.State.Initializing, "leaf2", 35).places())
        .containsExactly("LinkNotActive leaf2[35]");
  }

  @Test
  void withNoSubnetManagerNoLinkIsBlamed() {
    var small = leafSpine(1, 0, 4).state(Port.State.Initializing, "leaf1", 1, 2, 3, 4);

    assertThat(small.places()).containsExactly("LinkNotActive");
    assertThat(small.findings().getFirst().message()).contains("no subnet manager");
  }

  @Test
  void aLinkToANodeThatDoesNotAnswerWarns() {
    assertThat(fabric.silence("leaf1", 7).places()).containsExactly("NodeSilent leaf1[7]");
  }

  @Test
  void risingErrorsFailByTheirRate() {
    Topology topology = fabric.rise("spine1", 2, "symbol_error", 50).topology();

    List<Finding> inSeconds = CablingChecks.of(topology, _ -> true, Duration.ofSeconds(2));
    assertThat(places(inSeconds)).containsExactly("CableErrors leaf2[33]");
    assertThat(inSeconds.getFirst().message()).contains("symbol_error +50 at spine1[2]");
    assertThat(places(CablingChecks.of(topology, _ -> true, Duration.ofMinutes(1))))
        .containsExactly("SwitchErrorsRising leaf2[33]");
  }

  @Test
  void aFlapFailsAndDamageWarns() {
    fabric.rise("leaf1", 1, "link_downed", 1).rise("leaf1", 2, "port_rcv_errors", 5000);

    assertThat(fabric.places())
        .containsExactly("CableErrors leaf1[1]", "SwitchErrorsRising leaf1[2]");
  }

  @Test
  void waitsDiscardsRebootsAndDamageFromElsewhereAreNoFaultOfTheCable() {
    fabric
        .rise("leaf1", 1, "port_xmit_wait", 1_000_000)
        .rise("leaf1", 2, "port_xmit_discards", 900)
        .rise("leaf1", 3, "port_rcv_remote_physical_errors", 900)
        .total("leaf1", 4, "link_downed", 30);

    assertThat(fabric.findings()).isEmpty();
  }

  @Test
  void totalsWarnIfLargeOrFullAndAreOtherwiseOneNote() {
    fabric
        .total("leaf1", 6, "symbol_error", 1234)
        .total("leaf2", 33, "local_link_integrity_errors", 15)
        .total("leaf3", 1, "symbol_error", 7)
        .total("leaf3", 33, "link_downed", 2);

    assertThat(fabric.places())
        .containsExactly(
            "SwitchPortErrors leaf1[6]", "SwitchPortErrors leaf2[33]", "PastSwitchErrors leaf3[1]");
    assertThat(fabric.findings().get(1).message()).contains("15 or more", "shows no new errors");
  }

  @Test
  void onlyCablesThatMatterGetFindings() {
    fabric
        .rate(1, Speed.NDR, "leaf1", 33)
        .rate(1, Speed.NDR, "leaf2", 33)
        .pull("leaf1", 34)
        .pull("leaf3", 34)
        .total("leaf4", 1, "symbol_error", 1234)
        .state(Port.State.Armed, "leaf4", 2)
        .silence("leaf4", 3);

    assertThat(
            places(
                CablingChecks.of(
                    fabric.topology(),
                    cable -> cable.near().nodeName().equals("leaf1"),
                    Duration.ofMinutes(1))))
        .containsExactly("LinkDegraded leaf1[33]", "UplinkMissing leaf1[34]");
  }
}
