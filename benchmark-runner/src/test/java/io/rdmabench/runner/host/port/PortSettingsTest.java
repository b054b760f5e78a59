package io.rdmabench.runner.host.port;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.model.host.Card;
import io.rdmabench.model.host.Counters;
import io.rdmabench.model.host.IpAddress;
import io.rdmabench.runner.ffm.Libc;
import io.rdmabench.runner.ffm.NativeScope;
import io.rdmabench.runner.ffm.linux.StandardError;
import io.rdmabench.runner.host.system.FakeSysfs;
import io.rdmabench.runner.host.system.SystemFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What is read about a port beside its RDMA device. */
class PortSettingsTest {
  private static final String FUNCTION = "sys/devices/0000:1a:00.0";

  @TempDir Path root;

  private FakeSysfs card(String driver) throws IOException {
    return new FakeSysfs(root)
        .card("dev0", "0000:1a:00.0", 0)
        .with(FUNCTION + "/uevent", "DRIVER=" + driver)
        .with("sys/class/infiniband/dev0/ports/1/link_layer", "Ethernet")
        .link("sys/class/net/eth0", FUNCTION + "/net/eth0")
        .with("sys/class/net/eth0/statistics/tx_bytes", "5")
        .with("sys/class/net/eth0/statistics/rx_bytes", "6");
  }

  private static List<Counters.Traffic> traffic(FakeSysfs tree, String uplink) {
    Map<String, Long> ethtool = Map.of("tx_bytes_phy", 70L, "rx_bytes_phy", 80L);
    Counters counters =
        new EthernetTraffic(
                new SysfsPort(tree.files(), "dev0", 1),
                name -> name.equals(uplink) ? ethtool : Map.of())
            .addTo(new Counters(null, null, new TreeMap<>(), new TreeMap<>()));
    return Arrays.asList(counters.interfaceBytes(), counters.physicalBytes());
  }

  @Test
  void onlyAnMlx5InterfaceOutsideSwitchdevModeIsKnownToLeaveRdmaOut() throws IOException {
    FakeSysfs tree = card("mlx5_core");
    var own = new Counters.Traffic(5, 6);
    var physical = new Counters.Traffic(70, 80);

    assertThat(traffic(tree, "eth0")).containsExactly(own, physical);
    assertThat(traffic(tree.with(FUNCTION + "/net/rep/phys_port_name", "pf0vf0"), "eth0"))
        .containsExactly(null, physical);
    assertThat(traffic(tree.with(FUNCTION + "/uevent", "DRIVER=ionic"), "eth0"))
        .containsExactly(null, own);
    assertThat(traffic(tree.with(FUNCTION + "/uevent", ""), "eth0")).containsExactly(null, null);
  }

  @Test
  void aVirtualFunctionReadsItsPhysicalPortFromTheUplink() throws IOException {
    FakeSysfs tree =
        card("mlx5_core")
            .link(FUNCTION + "/physfn", "sys/devices/0000:19:00.0")
            .with(FUNCTION + "/physfn/net/rep/phys_port_name", "pf0vf0")
            .with(FUNCTION + "/physfn/net/up/phys_port_name", "p0");

    assertThat(traffic(tree, "up"))
        .containsExactly(new Counters.Traffic(5, 6), new Counters.Traffic(70, 80));
  }

  @Test
  void aBondGetsTheSumOfTheEthtoolEventsThatAllItsMembersHave() throws IOException {
    FakeSysfs tree =
        card("mlx5_core")
            .with("sys/class/infiniband/dev0/ports/1/gid_attrs/ndevs/0", "bond0")
            .link("sys/class/net/bond0/lower_eth0", "sys/class/net/eth0")
            .link("sys/class/net/bond0/lower_eth1", "sys/class/net/eth1");
    Map<String, Map<String, Long>> ethtool =
        Map.of(
            "eth0", Map.of("rx_prio3_pause", 5L, "fec_uncorrectable_blocks", 9L),
            "eth1", Map.of("rx_prio3_pause", 7L));
    var rdma = new Counters(null, null, new TreeMap<>(Map.of("np_cnp_sent", 1L)), new TreeMap<>());

    Counters all =
        new EthernetEvents(new SysfsPort(tree.files(), "dev0", 1), ethtool::get).addTo(rdma);

    assertThat(all.events()).isEqualTo(Map.of("np_cnp_sent", 1L, "rx_prio3_pause", 12L));
  }

  @Test
  void thePortGuidIsTheLowerHalfOfTheFirstGid() throws IOException {
    FakeSysfs tree =
        new FakeSysfs(root)
            .with(
                "sys/class/infiniband/dev0/ports/1/gids/0",
                "fe80:0000:0000:0000:e09d:7303:007a:4bd8");

    assertThat(new SysfsPort(tree.files(), "dev0", 1).properties().portGuid())
        .contains("e09d7303007a4bd8");
  }

  @Test
  void aMeasurementGetsTheRiseOfItsInterface() throws IOException {
    FakeSysfs tree = card("mlx5_core");
    var tracker = new CounterTracker(tree.files(), "dev0", 1);
    tracker.beforeTimedPass();
    tree.with("sys/class/net/eth0/statistics/tx_bytes", "1005");

    assertThat(tracker.deltas().orElseThrow().interfaceBytes())
        .isEqualTo(new Counters.Traffic(1000, 0));
  }

  @ParameterizedTest
  @CsvSource({
    "0, 0, 10.0.0.2, , true",
    "1, 0, 10.0.0.2, , false",
    "0, 2, 10.0.0.2, , false",
    "0, 0, 10.0.0.1, , false",
    "0, 0, 10.0.0.2, vrf, false"
  })
  void arpIsRestrictedBySettingsARuleOrAVrf(
      String all, String own, String rule, String master, boolean unrestricted) throws IOException {
    FakeSysfs tree =
        new FakeSysfs(root)
            .with("proc/sys/net/ipv4/conf/all/arp_ignore", all)
            .with("proc/sys/net/ipv4/conf/eth0/arp_ignore", own)
            .with("sys/class/net/eth0/master/uevent", "DEVTYPE=" + master);

    assertThat(
            new ArpSettings(tree.files())
                .areUnrestricted(
                    List.of(new IpAddress("10.0.0.1", 24, "eth0")),
                    () -> Optional.of(List.of(new IpAddress(rule, 32, "")))))
        .isEqualTo(unrestricted);
  }

  @Test
  void aProviderThatRejectsTheAbiIsNotMissing() throws IOException {
    byte[] warning =
        "libibverbs: Warning: Driver bnxt_re does not support the kernel ABI of 8 (supports 1 to 1) for device /sys/class/infiniband/dev0\n"
            .getBytes(UTF_8);
    String printed;
    try (var scope = new NativeScope()) {
      printed =
          StandardError.during(
              () -> Libc.LIBRARY.call("write", 2, scope.copyOf(warning), warning.length));
    }
    SystemFiles files = card("bnxt_en").files();

    assertThat(new DeviceReader(files, "dev0").providerObstacle(printed).detail())
        .isEqualTo("the kernel's driver has ABI version 8, and the provider bnxt_re takes only 1");
    assertThat(new DeviceReader(files, "dev").providerObstacle(printed).kind())
        .isEqualTo(Card.Obstacle.Kind.Provider);
  }
}
