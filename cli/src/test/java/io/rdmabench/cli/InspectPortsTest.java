package io.rdmabench.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Finding.Severity;
import io.rdmabench.model.host.Counters;
import io.rdmabench.model.host.Gid;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.Port;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each rule on ports and counters, from a host's files to its finding. */
class InspectPortsTest {
  @TempDir Path root;

  private HostTree host(int cards) {
    return HostTree.of(root, cards);
  }

  /** Its last card is a management bond of another model. */
  private HostTree withBond(int computeCards) {
    return host(computeCards + 1)
        .files(HostTree.card(computeCards), "hca_type=MT41692", "board_id=MT_2")
        .files(
            HostTree.port(computeCards),
            "link_layer=Ethernet",
            "rate=200 Gb/sec (2X NDR)",
            "gids/0=0000:0000:0000:0000:0000:ffff:c000:0207",
            "gid_attrs/types/0=RoCE v2");
  }

  private HostTree roce() {
    return host(1)
        .files(
            HostTree.port(0),
            "link_layer=Ethernet",
            "gids/0=0000:0000:0000:0000:0000:0000:0000:0000",
            "gids/1=fe80:0000:0000:0000:0000:0000:0000:0000",
            "gids/2=garbage",
            "gids/3/unreadable=");
  }

  @Test
  void aHealthyHostPassesAndHasNothingToSay() {
    HostTree host = host(2);
    assertThat(host.findings()).isEmpty();
    assertThat(host.run().exitCode()).isZero();
    assertThat(host.run().out())
        .containsPattern(
            "mlx5_1 +Active +InfiniBand +400 Gb/s \\(4X NDR\\) +MT4129 +28.39.1002 +0001:04:00.0"
                + " +32 GT/s x16 +0")
        .contains("Unknown: ACS, IOMMU, MTU, queue pairs in use.", "Passed: 2 ports");
    assertThat(host.run("-o", "json").out()).doesNotContain("mtuBytes", "null");
  }

  @ParameterizedTest
  @CsvSource({
    "1: DOWN, 2: Polling, Down (Polling), cable",
    "1: DOWN, 3: Disabled, Down (Disabled), ibportstate"
  })
  void aSparePortThatIsNotActiveIsAWarningAndTheOnlyOneAFailure(
      String state, String physical, String said, String remedy) {
    HostTree host = host(2).files(HostTree.port(1), "state=" + state, "phys_state=" + physical);
    assertThat(host.finds("PortInactive", "gpu-1/mlx5_1", said, remedy).severity())
        .isEqualTo(Severity.Warning);

    host.files(HostTree.port(0), "state=" + state, "phys_state=" + physical);
    assertThat(host.findings()).map(Finding::reason).containsExactly("PortDown", "PortDown");
    assertThat(host.run().exitCode()).isEqualTo(1);
  }

  @Test
  void aPortAtHalfTheRateOfComparablePortsFailsWithBothRates() {
    HostTree host =
        host(3)
            .with(HostTree.port(0) + "/rate", "200 Gb/sec (4X HDR)")
            .with(HostTree.port(1) + "/rate", "100 Gb/sec (2X HDR)")
            .with(HostTree.port(2) + "/rate", "200 Gb/sec (4X HDR)");
    Finding slow = host.finds("LinkRateLow", "100 Gb/s (2X HDR)", "200 Gb/s (4X HDR)");
    assertThat(List.of(slow.severity(), slow.device(), slow.port()))
        .containsExactly(Severity.Failure, "mlx5_1", 1);
  }

  @ParameterizedTest
  @CsvSource({"1, 2: INIT, subnet manager", "4, 3: ARMED, subnet manager", "2, 1: DOWN, cable"})
  void aManagementBondDoesNotPassForAFabricThatIsDown(int cards, String state, String remedy) {
    HostTree host = withBond(cards);
    IntStream.range(0, cards).forEach(card -> host.files(HostTree.port(card), "state=" + state));
    assertThat(host.findings())
        .hasSize(cards)
        .allMatch(
            finding -> finding.reason().equals("PortDown") && finding.remedy().contains(remedy));
    assertThat(host.run().exitCode()).isEqualTo(1);
  }

  @Test
  void aCabledPortWithNoSubnetManagerIsNoSpare() {
    host(2).files(HostTree.port(1), "state=2: INIT").finds("PortDown", "mlx5_1 is Initializing");
  }

  @Test
  void uncabledEthernetPortsBesideAWorkingFabricAreSpares() {
    HostTree host =
        withBond(1)
            .files(HostTree.port(1), "state=1: DOWN")
            .files(HostTree.card(1) + "/ports/2", "state=1: DOWN", "link_layer=Ethernet");
    assertThat(host.findings())
        .map(Finding::reason)
        .containsExactly("PortInactive", "PortInactive");
  }

  @Test
  void whereMostPortsAreSlowTheFastestStillShowsIt() {
    HostTree host =
        host(3)
            .with(HostTree.port(0) + "/rate", "200 Gb/sec (4X HDR)")
            .with(HostTree.port(1) + "/rate", "200 Gb/sec (4X HDR)");
    assertThat(host.findings())
        .map(Finding::reason, Finding::device)
        .containsExactly(tuple("LinkRateDiffers", "mlx5_0"), tuple("LinkRateDiffers", "mlx5_1"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void theTwoConnectorsOfACardMayServeDifferentNetworks(boolean twoFunctions) {
    HostTree host = host(1).with(HostTree.port(0) + "/rate", "200 Gb/sec (4X HDR)");
    String function = HostTree.pci(0, 1) + "/0000:04:00.1";
    String second = function + "/infiniband/mlx5_1";
    if (twoFunctions) {
      host.link("sys/class/infiniband/mlx5_1", second)
          .link(second + "/device", function)
          .files(second, "board_id=MT_0000000838", "hca_type=MT4129");
    }
    host.files(
        twoFunctions ? second + "/ports/1" : HostTree.card(0) + "/ports/2",
        "state=4: ACTIVE",
        "rate=100 Gb/sec (4X EDR)");
    assertThat(
            host.finds("LinkRateDiffers", "100 Gb/s", "mlx5_0 of the same board runs at 200 Gb/s")
                .severity())
        .isEqualTo(Severity.Warning);
  }

  @ParameterizedTest
  @CsvSource({"400000, 400", "50000, 50", "-1, 100", "4294967295, 100"})
  void anEthernetPortHasTheSpeedOfItsOwnInterfaceAndNotOfItsBond(String speed, double gbps) {
    HostTree host =
        roce()
            .files(HostTree.port(0), "rate=100 Gb/sec (4X EDR)", "gid_attrs/ndevs/0=bond0")
            .files("sys/class/net/bond0", "speed=800000")
            .files(HostTree.pci(0, 0) + "/net/eth1", "dev_port=1", "speed=" + speed);
    assertThat(host.inspect().hosts().getFirst().ports().getFirst().dataRateGbps()).isEqualTo(gbps);
  }

  @ParameterizedTest
  @CsvSource({"down, up", "going down, up", "up, down", "up, lowerlayerdown"})
  void aBondsMemberWithNoLinkIsNamed(String asTheBondSeesIt, String operstate) {
    HostTree host = withBond(0).files(HostTree.port(0), "gid_attrs/ndevs/0=bond0");
    for (String member : List.of("eth1", "eth2")) {
      host.files("sys/class/net/" + member, "bonding_slave/mii_status=up", "operstate=up")
          .link("sys/class/net/bond0/lower_" + member, "sys/class/net/" + member);
    }
    assertThat(host.findings()).isEmpty();

    host.files(
        "sys/class/net/eth2",
        "bonding_slave/mii_status=" + asTheBondSeesIt,
        "operstate=" + operstate);
    assertThat(host.finds("BondMemberDown", "no working link on eth2, and").severity())
        .isEqualTo(Severity.Warning);

    // A bridge has interfaces below it too.
    assertThat(host.without("sys/class/net/eth2/bonding_slave/mii_status").findings()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"802.3ad 4, true", "active-backup 1, false"})
  void aBackupMemberIsLostOnlyUnderLacp(String mode, boolean isLost) {
    HostTree host =
        withBond(0)
            .files(HostTree.port(0), "gid_attrs/ndevs/0=bond0")
            .files("sys/class/net/bond0", "bonding/mode=" + mode);
    for (String member : List.of("eth1", "eth2")) {
      host.files("sys/class/net/" + member, "bonding_slave/mii_status=up", "operstate=up")
          .link("sys/class/net/bond0/lower_" + member, "sys/class/net/" + member)
          .link("sys/class/net/" + member + "/master", "sys/class/net/bond0");
    }
    host.files("sys/class/net/eth2", "bonding_slave/state=backup");

    assertThat(host.inspect().hosts().getFirst().ports().getFirst().bondMembersDown())
        .isEqualTo(isLost ? List.of("eth2") : List.of());
  }

  @Test
  void aRocePortThatCountsNoLossSaysSo() {
    HostTree host = withBond(0).without(HostTree.port(0) + "/hw_counters/packet_seq_err");
    host.finds("CounterUnknown", "packet_loss (missing)");
    assertThat(host.run().out()).contains("pause, PFC");
    host.files(HostTree.port(0) + "/hw_counters", "req_rx_pkt_seq_err=0", "tx_rdma_retx_pkts=4")
        .finds("PastErrors", "tx_rdma_retx_pkts 4");
  }

  @Test
  void aCardOfAnotherBoardIsNotComparable() {
    assertThat(
            host(3)
                .with(HostTree.port(1) + "/rate", "200 Gb/sec (4X HDR)")
                .with(HostTree.card(1) + "/board_id", "MT_1")
                .findings())
        .isEmpty();
  }

  @Test
  void aLinkBelowItsCardOrOnOneLaneIsAWarning() {
    HostTree host = host(1).with(HostTree.port(0) + "/rate", "40 Gb/sec (4X QDR)");
    assertThat(host.finds("LinkBelowCard", "4X QDR, 32 Gb/s", "can do FDR or better.").severity())
        .isEqualTo(Severity.Warning);
    assertThat(host.with(HostTree.port(0) + "/cap_mask", "0x02590868").findings()).isEmpty();
    host.with(HostTree.port(0) + "/rate", "2.5 Gb/sec (1X)")
        .finds("LinkBelowCard", "1X SDR", "one lane");
  }

  @Test
  void aGoodGidIsFoundBehindEmptyAndUnreadableSlots() {
    HostTree host =
        roce()
            .files(
                HostTree.port(0),
                "gids/4=0000:0000:0000:0000:0000:ffff:c000:0207",
                "gid_attrs/types/4=RoCE v2");
    assertThat(host.inspect().hosts().getFirst().ports().getFirst().gids())
        .containsExactly(new Gid(4, Gid.Type.RoceV2, "192.0.2.7"));
    assertThat(host.findings()).isEmpty();
    host.with(HostTree.port(0) + "/gid_attrs/types/4", "IB/RoCE v1")
        .finds("RoceV1", "only RoCE v1");
  }

  @Test
  void aRocePortNeedsAGidOfAnAddress() {
    HostTree host = roce();
    host.finds("PortWithoutGid", "table is empty");
    host.files(
            HostTree.port(0),
            "gids/4=fe80:0000:0000:0000:0000:0000:0000:0001",
            "gid_attrs/types/4=RoCE v2")
        .finds("PortWithoutGid", "link-local");
  }

  @Test
  void textInACounterAndAMissingBoardAreUnknownAndAllElseIsRead() {
    HostTree host =
        host(1)
            .with(HostTree.port(0) + "/counters/symbol_error", "N/A (no PMA)")
            .without(HostTree.card(0) + "/board_id");
    host.finds("CounterUnknown", "symbol_error (unreadable)");
    Port port = host.inspect().hosts().getFirst().ports().getFirst();
    assertThat(port.card().boardId()).isNull();
    assertThat(port.card().firmware()).isEqualTo("28.39.1002");
    assertThat(port.counters().bytes()).isEqualTo(new Counters.Traffic(4000, 8000));
  }

  @Test
  void oldCountsNeverFail() {
    HostTree host =
        host(1)
            .files(HostTree.port(0) + "/counters", "link_downed=12", "symbol_error=60000")
            .with(HostTree.pci(0, 3) + "/aer_dev_correctable", "TOTAL_ERR_COR 7");
    assertThat(
            host.finds(
                    "PastErrors", "link_downed 12", "symbol_error 60000", "aer_dev_correctable 7")
                .severity())
        .isEqualTo(Severity.Info);
    assertThat(host.run().exitCode()).isZero();
  }

  @Test
  void anOddDeviceNeverHidesTheOthers() throws Exception {
    HostTree host =
        host(2)
            .files(
                HostTree.port(1),
                "rate=(99X \033[2J)",
                "state=",
                "lid=0xffffffffffffffffff",
                "phys_state=4: ACTIVE")
            .with(HostTree.card(1) + "/fw_ver", "\033[31m")
            .with(HostTree.card(1) + "/ports/x/state", "");
    Files.createSymbolicLink(root.resolve("sys/class/infiniband/gone0"), Path.of("nowhere"));
    Files.createSymbolicLink(root.resolve("sys/class/infiniband/loop0"), Path.of("loop0"));
    host.without("proc/sys/kernel/hostname").without("proc/uptime");
    Files.createSymbolicLink(
        root.resolve("proc/sys/kernel/hostname"), Path.of("/proc/sys/kernel/hostname"));
    assertThat(
            new ProcessBuilder("mkfifo", root.resolve("proc/uptime").toString()).start().waitFor())
        .isZero();

    Host read = host.inspect().hosts().getFirst();

    assertThat(read.node()).isEqualTo(root.getFileName().toString());
    assertThat(read.ports())
        .map(Port::device, Port::state, Port::dataRateGbps)
        .containsExactly(
            tuple("mlx5_0", Port.State.Active, 400.0), tuple("mlx5_1", Port.State.Unknown, null));
    assertThat(read.unreadable()).hasSize(2);
    assertThat(host.run().out()).doesNotContain("\033");
  }

  @Test
  void aRootThatIsNoHostIsRefused() throws IOException {
    new HostTree(root).run().isRefused("holds no recorded host", "sys/");
    new HostTree(root.resolve("typo")).run().isRefused("typo does not exist");
    new HostTree(Files.createFile(root.resolve("host.tar.gz")))
        .run()
        .isRefused("is a file", "tar -xzf");
  }

  @Test
  void whateverItsFilesHoldAHostIsReadAndNeverACrash() throws IOException {
    HostTree host =
        host(2)
            .files(
                HostTree.port(1),
                "link_layer=Ethernet",
                "gid_attrs/types/0=RoCE v2",
                "gid_attrs/ndevs/0=eth0")
            .with("proc/self/cgroup", "0::/")
            .with("sys/fs/cgroup/cpu.max", "1 1")
            .with(HostTree.pci(0, 1) + "/config", new byte[4096]);
    List<Path> files;
    try (Stream<Path> all = Files.walk(root)) {
      files = all.filter(Files::isRegularFile).sorted().toList();
    }
    List<String> junk =
        List.of(
            "",
            "-1",
            "0",
            "0x",
            "0xffffffffffffff",
            "999999999999999999",
            "1e999",
            "9".repeat(400),
            "4: ",
            "(0X NDR)",
            "(99X XDR)",
            "9-2,70000-99999",
            "0 0",
            "a\0b",
            "../..",
            "%s",
            "\u00ff".repeat(4096),
            "0::a\0",
            "DRIVER=");
    var random = new Random(3);
    for (int round = 0; round < 150; round++) {
      var spoilt = new HashMap<Path, byte[]>();
      for (Path file : random.ints(8, 0, files.size()).distinct().mapToObj(files::get).toList()) {
        spoilt.put(file, Files.readAllBytes(file));
        Files.writeString(file, junk.get(random.nextInt(junk.size())));
      }
      assertThat(host.inspect().hosts().getFirst().ports()).hasSize(2);
      assertThat(host.run().err()).isEmpty();
      for (var file : spoilt.entrySet()) {
        Files.write(file.getKey(), file.getValue());
      }
    }
  }
}
