package io.rdmabench.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.host.PortLink;
import io.rdmabench.model.results.Report;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Devices that are not what they seem, from a host's files to its report. */
class InspectDevicesTest {
  private static final String NO_GID = "gids/0=0000:0000:0000:0000:0000:0000:0000:0000";
  private static final String ROCE_GID = "gids/0=0000:0000:0000:0000:0000:ffff:c000:0207";

  @TempDir Path root;
  @TempDir Path elsewhere;

  /** A recording must give the same. */
  private List<Port> ports(HostTree host) throws Exception {
    Path folder = Files.createTempDirectory(elsewhere, "recording");
    Report report = host.inspect();
    host.run("--record", folder.resolve("host.tar.gz").toString());
    assertThat(InspectCardsTest.unpack(folder.resolve("host.tar.gz"), folder).inspect())
        .isEqualTo(report);
    return report.hosts().getFirst().ports();
  }

  private HostTree withTwoNarrowCards() {
    HostTree host = HostTree.of(root, 3);
    for (int card = 1; card < 3; card++) {
      host.pcieLink("max", card, 0, "8.0", 2)
          .pcieLink("current", card, 0, "8.0", 2)
          .files(HostTree.port(card), "rate=100 Gb/sec (4X EDR)", "state=2: INIT");
    }
    return host;
  }

  private static HostTree addDevice(HostTree host, String name, String parent) {
    String folder = parent + "/infiniband/" + name;
    return host.link("sys/class/infiniband/" + name, folder).link(folder + "/device", parent);
  }

  @Test
  void anNvSwitchsFunctionIsKnownByItsMark() throws Exception {
    HostTree host =
        HostTree.of(root, 2)
            .with(HostTree.pci(1, 0) + "/vpd", "\220\020\0VA\rSMDL=SW_MNG \0x".getBytes(ISO_8859_1))
            .with(HostTree.port(1) + "/rate", "100 Gb/sec (4X EDR)");

    assertThat(ports(host)).map(Port::role).containsExactly(null, Port.Role.NvSwitchManagement);
    assertThat(host.findings()).isEmpty();
    assertThat(host.run().out()).containsPattern("mlx5_1 +Active +InfiniBand +NVSwitch management");
  }

  @Test
  void withoutRootTheyAreKnownByTheirLinksButCardsThatTrainedDownAreNot() throws Exception {
    HostTree host = withTwoNarrowCards();
    assertThat(ports(host)).map(Port::carriesUserTraffic).containsExactly(true, false, false);
    assertThat(host.findings()).isEmpty();

    host.pcieLink("max", 1, 0, "32.0", 16).pcieLink("max", 2, 0, "32.0", 16);
    assertThat(ports(host)).allMatch(Port::carriesUserTraffic);
  }

  @Test
  void productDataWithoutTheMarkOverrulesANarrowLink() throws Exception {
    HostTree host =
        withTwoNarrowCards()
            .with(HostTree.pci(1, 0) + "/vpd", "ConnectX-7")
            .with(HostTree.pci(2, 0) + "/vpd", "ConnectX-7");

    assertThat(ports(host)).allMatch(Port::carriesUserTraffic);
  }

  @Test
  void thePlanesOfAnSmiDeviceDoNotAddToItsCard() throws Exception {
    HostTree host = addDevice(HostTree.of(root, 1), "planes0", HostTree.pci(0, 0));
    for (int port = 1; port <= 4; port++) {
      host.files(
          "sys/class/infiniband/planes0/ports/" + port,
          "state=4: ACTIVE",
          "rate=400 Gb/sec (4X NDR)");
    }

    assertThat(ports(host))
        .filteredOn(port -> port.role() == Port.Role.SubnetManagement)
        .hasSize(4);
    assertThat(host.findings()).isEmpty();
  }

  @Test
  void representorsArePassedOverButAnUplinkWithNoGidAndNoStandInIsNot() throws Exception {
    HostTree host =
        HostTree.of(root, 1)
            .files(
                HostTree.pci(0, 0) + "/net", "p0/phys_port_name=p0", "rep/phys_port_name=pf0sf1");
    for (int port = 1; port <= 2; port++) {
      host.files(
          HostTree.card(0) + "/ports/" + port, "state=4: ACTIVE", "link_layer=Ethernet", NO_GID);
    }
    host.finds("PortWithoutGid", "gpu-1/mlx5_0 has no usable GID");

    addDevice(host, "mlx5_2", HostTree.pci(0, 0) + "/mlx5_core.sf.1")
        .files(
            "sys/class/infiniband/mlx5_2/ports/1",
            "state=4: ACTIVE",
            "link_layer=Ethernet",
            ROCE_GID,
            "gid_attrs/types/0=RoCE v2",
            "hw_counters/packet_seq_err=0");
    assertThat(ports(host))
        .map(Port::role)
        .containsExactly(Port.Role.Representor, Port.Role.Representor, null);
    assertThat(host.findings()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "efa, 7: unspecified, Unknown, EFA",
    "enic, 6: usNIC UDP, Ethernet, usNIC",
    "new, 7: <unknown>, Unknown, Unspecified"
  })
  void anUnsupportedDeviceIsNamedAndNoLesserPortPassesInItsPlace(
      String driver, String nodeType, String layer, String name) {
    HostTree host =
        HostTree.of(root, 2)
            .with(HostTree.pci(0, 0) + "/uevent", "DRIVER=" + driver)
            .with(HostTree.card(0) + "/node_type", nodeType)
            .with(HostTree.port(0) + "/link_layer", layer)
            .with(HostTree.port(1) + "/rate", "100 Gb/sec (4X EDR)");

    assertThat(host.run().out()).containsPattern("mlx5_0 +Active +" + name);
    assertThat(host.inspect().phase()).isEqualTo(Phase.Error);
    assertThat(host.inspect().message())
        .contains(name + " devices, such as mlx5_0", "does not support");
    assertThat(host.findings()).map(Finding::reason).contains("DeviceUnsupported");
  }

  @Test
  void anOldInfiniBandDriverNamesNoLinkLayer() throws Exception {
    assertThat(ports(HostTree.of(root, 1).with(HostTree.port(0) + "/link_layer", "Unknown")))
        .allMatch(Port::isInfiniBand);
  }

  @Test
  void zerosAreNoFirmwareReleaseEvenOnMostCards() {
    HostTree host =
        HostTree.of(root, 3)
            .with(HostTree.card(0) + "/fw_ver", "0.0.0")
            .with(HostTree.card(1) + "/fw_ver", "0.0.0");

    assertThat(host.findings())
        .map(each -> each.reason() + " " + each.device())
        .containsExactly("FirmwareUnknown mlx5_0", "FirmwareUnknown mlx5_1");
  }

  @Test
  void settingsAreReadAndRecorded() throws Exception {
    HostTree host =
        HostTree.of(root, 3)
            .files("sys/module/mlx5_core/parameters", "prof_sel=2", "debug_mask=1")
            .with("sys/module/mlx5_ib/parameters/dc_cnak_qp_depth", "1024")
            .with(HostTree.card(0) + "/sys_image_guid", "a088:c203:0000:0001")
            .with(HostTree.card(1) + "/sys_image_guid", "0000:0000:0000:0000");
    for (int card = 0; card < 3; card++) {
      // Power management comes first, and PCI Express after it.
      ByteBuffer config = ByteBuffer.allocate(256).order(ByteOrder.LITTLE_ENDIAN);
      config.put(0x34, (byte) 0x40).putShort(0x40, (short) 0x6001).putShort(0x60, (short) 0x10);
      host.with(
          HostTree.pci(card, 0) + "/config",
          config.putShort(0x68, (short) (card == 1 ? 0x5010 : 0x5050)).array());
    }

    assertThat(ports(host))
        .map(port -> port.card().systemImageGuid())
        .containsExactly("a088:c203:0000:0001", null, null);
    host.finds(
        "PcieSettingsDiffer",
        "mlx5_1 has a PCIe MaxPayload of 128 bytes, where like cards have 512");
    assertThat(host.inspect().hosts().getFirst().platform().moduleOptions())
        .isEqualTo(Map.of("mlx5_core.prof_sel", "2", "mlx5_ib.dc_cnak_qp_depth", "1024"));
  }

  @Test
  void aBondsMemberOnStandbyStillCountsAsUp() throws Exception {
    HostTree host =
        HostTree.of(root, 1)
            .files(HostTree.port(0), "link_layer=Ethernet", "gid_attrs/ndevs/0=bond0");
    Map.of("eth0", "up active", "eth1", "up backup", "eth2", "down backup")
        .forEach(
            (member, state) ->
                host.files(
                        "sys/class/net/" + member + "/bonding_slave",
                        "mii_status=" + state.split(" ", 2)[0],
                        "state=" + state.split(" ", 2)[1])
                    .link("sys/class/net/bond0/lower_" + member, "sys/class/net/" + member));

    assertThat(ports(host).getFirst().bond())
        .contains(new PortLink.Bond(List.of("eth0", "eth1"), List.of("eth2"), List.of("eth1")));
  }
}
