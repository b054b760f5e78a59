package io.rdmabench.report.text;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.analysis.SampleReports;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.host.PortLink;
import io.rdmabench.model.results.Report;
import io.rdmabench.model.topology.LinkRate;
import io.rdmabench.report.Rendered;
import io.rdmabench.report.SampleFabric;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class FabricTextTest {
  @Test
  void switchesThatAreAlikeShareARow() {
    SampleFabric fabric =
        SampleFabric.medium()
            .unplug("leaf7", "20")
            .unplug("leaf9", "1")
            .unplug("leaf8", "17")
            .cable("leaf8", "17", "spine1", "8", new LinkRate(2, PortLink.Speed.NDR));

    assertThat(text(fabric))
        .startsWith(
            """
            Subnet of leaf1: 31 leaves, 9 spines, 495 host ports. Links: 772 at 4X NDR, 1 at 2X NDR.
              COUNT  TIER   HOST PORTS  DOWNLINKS  UPLINKS  UP Gb/s  OVERSUBSCRIPTION  WHICH
                 29  leaf        15–16                   9     3600     1.67:1–1.78:1  leaf1, leaf2 and 27 more
                  1  leaf           16                   8     3200               2:1  leaf7
                  1  leaf           16                   9     3400            1.88:1  leaf8
                  9  spine                  30–31                                      spine1, spine2 and 7 more
            """);
  }

  @Test
  void subnetsThatAreAlikeShareATable() {
    assertThat(text(SampleFabric.railsApart().unplug("r5-leaf2", "33")).lines())
        .hasSize(12)
        .containsSubsequence(
            "Each of 7 subnets: 32 leaves, 16 spines, 1024 host ports. Links: 1536 at 4X NDR.",
            "Subnet of r5-leaf1: 32 leaves, 16 spines, 1024 host ports. Links: 1535 at 4X NDR.");
  }

  @Test
  void aSmallEthernetListsEachPortWithItsSwitchPort() {
    assertThat(text(SampleFabric.ethernet(2, 2, 2)))
        .startsWith(
            """
            Ethernet: 2 leaves, 4 router addresses, 4 host ports. Only what LLDP and probes showed is known.
              COUNT  TIER            HOST PORTS  WHICH
                  2  leaf                     2  leaf1, leaf2
                  4  router address              10.1.1.1, 10.1.2.1 and 2 more

            HOST PORT     FAR END
            gpu-1/mlx5_0  leaf1[swp1]
            gpu-2/mlx5_0  leaf1[swp2]
            gpu-3/mlx5_0  leaf2[swp1]
            gpu-4/mlx5_0  leaf2[swp2]
            """);
  }

  @Test
  void subnetsOfOneSwitchAreShownTogether() {
    assertThat(text(new SampleFabric().addPod("a-", 1, 20, 0, 0).addPod("b-", 1, 20, 0, 1)))
        .startsWith("2 subnets of one switch: 2 leaves, 40 host ports. Links: 40 at 4X NDR.");
  }

  @Test
  void aFabricInWhichNothingIsAlikeStillFitsTwoScreens() {
    var fabric = new SampleFabric();
    for (int subnet = 1; subnet <= 12; subnet++) {
      fabric.addPod("s" + subnet + "-", 20 + subnet, 1, 20, subnet);
      for (int leaf = 2; leaf <= 20; leaf++) {
        for (int port = 3; port <= leaf + 1; port++) {
          fabric.unplug("s%d-leaf%d".formatted(subnet, leaf), "" + port);
        }
      }
    }

    assertThat(text(fabric).lines())
        .hasSizeLessThan(100)
        .anyMatch(line -> line.startsWith("The rest has "));
  }

  @Test
  void aBenchmarkGivesTheFabricOneLine() {
    Report run = SampleReports.healthy("{}", 4);

    assertThat(Rendered.text(SampleFabric.small().under(run)).lines())
        .filteredOn(line -> !Rendered.text(run).contains(line))
        .containsExactly("Fabric: 2 leaves, 2 spines, 4 host ports.");
  }

  @Test
  void findingsBeyondTheFifthAreStillNamedBySwitchAndPort() {
    SampleFabric fabric = SampleFabric.medium();
    IntStream.rangeClosed(1, 7)
        .forEach(leaf -> fabric.atSwitch(Reason.LinkErrors, "leaf" + leaf, "17", null));

    assertThat(text(fabric)).contains("Warning (LinkErrors): 2 more, on leaf6[17], leaf7[17].");
  }

  private static String text(SampleFabric fabric) {
    return Rendered.text(fabric.alone()).strip();
  }
}
