package io.rdmabench.analysis.cabling;

import static io.rdmabench.analysis.cabling.DraftCabling.leafSpine;
import static io.rdmabench.analysis.cabling.DraftCabling.places;
import static io.rdmabench.analysis.cabling.DraftCabling.railOptimised;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Finding.Hardware;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.input.InvalidInputException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class PlanComparisonTest {
  private final DraftCabling fabric = leafSpine(4, 2, 4);
  private final List<PlannedCable> plan = new ArrayList<>();

  PlanComparisonTest() {
    fabric
        .topology()
        .cables()
        .forEach(
            cable ->
                add(
                    cable.far().nodeName(),
                    cable.far().port().name(),
                    cable.near().nodeName(),
                    cable.near().port().name()));
  }

  @Test
  void aFabricAsPlannedHasNoDifference() {
    assertThat(differences()).isEmpty();
    assertThat(findings().getLast().message()).contains("24 of the 24 cables");
  }

  @Test
  void aMissingUplinkIsNamedOnceAtBothEnds() {
    fabric.pull("leaf2", 34);

    assertThat(differences()).containsExactly("CableMissing leaf2[34]");
    assertThat(findings().getFirst().hardware()).isEqualTo(Hardware.ofFarEnd("spine2", "2"));
  }

  @Test
  void aCableInTheWrongPortIsOneDifferenceAtEitherEnd() {
    fabric
        .move("leaf1", 2, "leaf1", 9)
        .move("leaf3", 33, "leaf3", 40)
        .move("spine2", 4, "spine2", 9);

    assertThat(differences())
        .containsExactly(
            "CableMisplaced leaf1[9]", "CableMisplaced leaf3[40]", "CableMisplaced leaf4[34]");
    assertThat(findings().getFirst().message())
        .contains("the plan has gpu2 mlx5_0[1] ↔ leaf1[2] (line 5)");
  }

  @Test
  void twoSwappedCablesAreOneDifference() {
    fabric.swap("leaf1", 1, "leaf2", 1).swap("leaf3", 33, "leaf3", 34);

    assertThat(differences()).hasSize(2);
    assertThat(findings().subList(0, 2))
        .allSatisfy(finding -> assertThat(finding.message()).contains("are swapped"));
  }

  @Test
  void aHostInTheFreePortOfOneThatIsOffIsMisplacedAndTheOtherMissing() {
    fabric.pull("leaf1", 1).move("leaf1", 2, "leaf1", 1);

    assertThat(differences()).containsExactly("CableMisplaced leaf1[1]", "CableMissing leaf1[1]");
  }

  @Test
  void aSwitchThatIsOffIsOneDifference() {
    fabric.pull("spine1", 1, 2, 3, 4);

    assertThat(differences()).hasSize(1);
    assertThat(findings().getFirst().message())
        .startsWith("spine1 is not seen, and the plan gives it 4 cables");
  }

  @Test
  void theHostsOfALeafThatIsOffAreNotBlamed() {
    fabric.pull("leaf1", 1, 2, 3, 4, 33, 34);

    assertThat(differences()).hasSize(1);
    assertThat(findings().getFirst().message()).startsWith("leaf1 is not seen");
  }

  @Test
  void anUnplannedCableWarnsOnlyWhereThePlanCoversItsSwitch() {
    plan.removeIf(cable -> !cable.one().node().equals("leaf1"));
    fabric.host("extra mlx5_0", "leaf1", 9).host("other mlx5_0", "leaf2", 9);

    assertThat(differences()).containsExactly("CableUnplanned leaf1[9]");
    assertThat(findings().getLast().message()).contains("5 of the 26 cables");
  }

  @Test
  void anAdapterWithNoNameCannotBeCalledWrong() {
    fabric.describe("gpu1 mlx5_0", "MT4129 ConnectX7 Mellanox Technologies");
    plan.clear();
    add("leaf1", "1", "GPU1/mlx5_0:ib", "");

    assertThat(differences()).containsExactly("CableUnverified leaf1[1]");
  }

  @Test
  void namesAndPortsMayBeWrittenInManyWays() {
    fabric
        .describe("leaf1", "MF0;rack-a:MQM9700/U1")
        .describe("gpu4 mlx5_0", "gpu4.example.org mlx5_0");
    plan.clear();
    add("RACK-A", "01", "gpu1/mlx5_0", "");
    add("MF0;rack-a:MQM9700/U1", "2.0", "gpu2", "mlx5_0");
    add("gpu3", "", "rack-a", "P3");
    add("rack-a", "3", "gpu3", "1");
    add("rack-a", "", "gpu4", "");

    assertThat(differences()).isEmpty();
    assertThat(findings().getLast().message()).contains("4 of the 24 cables");
  }

  @Test
  void aDeviceIsLeftOpenOnlyIfItsHostNamesThemInAnotherWay() {
    plan.clear();
    add("leaf1", "1", "gpu1", "ib0");
    add("leaf1", "2", "gpu2", "mlx5_7");

    assertThat(differences()).containsExactly("CableMisplaced leaf1[2]");
  }

  @Test
  void aHostMayHaveItsDomainADeviceItsPortAndACardANumber() {
    fabric.host("gpu4 mlx5_1", "leaf2", 9);
    plan.clear();
    add("leaf1.example.com", "1", "gpu1.example.com", "mlx5_0");
    add("leaf1", "2", "gpu2", "mlx5_0/1");
    add("leaf1", "3", "gpu3.example.com mlx5_0:1", "");
    add("leaf1", "4", "gpu4", "1");
    add("leaf2", "9", "gpu4", "2");
    assertThat(differences()).isEmpty();

    add("leaf3", "1", "gpu9", "mlx5_0/2");
    assertThat(differences()).containsExactly("CableMisplaced leaf3[1]");
  }

  @Test
  void aPlanThatLeavesDevicesOpenDoesNotHideASwap() {
    plan.clear();
    add("leaf1", "2", "gpu2", "ib0");
    add("leaf2", "2", "gpu2", "ib1");
    var swapped = railOptimised(1, 2, 4).swap("leaf1", 2, "leaf2", 2);

    assertThat(places(CablingChecks.against(plan, swapped.topology(), null)))
        .containsExactly("CablesSwapped leaf2[2]", "PlanCoverage");
  }

  @Test
  void parallelCablesWithNoPortsAreCounted() {
    plan.clear();
    add("leaf1", "", "spine1", "");
    add("leaf1", "", "spine1", "");

    assertThat(differences()).containsExactly("CableMissing leaf1");
    assertThat(findings().getLast().message()).contains("No switch port is given in 2 rows");
  }

  @Test
  void aPlanOfAnotherFabricOrWithPanelLabelsIsRefused() {
    add("leaf1", "1/3/2", "gpu1", "");
    assertThatThrownBy(this::findings)
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContainingAll("Line 26", "1/3/2");

    plan.clear();
    add("sw9", "1", "node9", "1");
    assertThatThrownBy(this::findings).hasMessageContainingAll("names no node", "sw9");
  }

  private void add(String node, String port, String peer, String peerPort) {
    plan.add(
        new PlannedCable(
            plan.size() + 2,
            new PlannedCable.End(node, "", "", port),
            new PlannedCable.End(peer, "", "", peerPort)));
  }

  private List<Finding> findings() {
    return CablingChecks.against(plan, fabric.topology(), null);
  }

  private List<String> differences() {
    return places(
        findings().stream().filter(finding -> Reason.of(finding) != Reason.PlanCoverage).toList());
  }
}
