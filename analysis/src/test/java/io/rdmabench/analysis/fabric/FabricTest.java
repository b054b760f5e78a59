package io.rdmabench.analysis.fabric;

import static io.rdmabench.analysis.simulation.MadeUp.cards;
import static io.rdmabench.analysis.simulation.MadeUp.host;
import static io.rdmabench.analysis.simulation.MadeUp.infiniBand;
import static io.rdmabench.analysis.simulation.MadeUp.roce;
import static io.rdmabench.analysis.simulation.Verdicts.finding;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.analysis.judge.Verdict;
import io.rdmabench.analysis.plan.Policy;
import io.rdmabench.analysis.simulation.MadeUp;
import io.rdmabench.analysis.simulation.MadeUp.PortDraft;
import io.rdmabench.analysis.simulation.Simulation;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Finding.Severity;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.crds.units.Sizes;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.Platform;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.workload.Endpoint;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which ports and addresses are chosen, and what is found before any traffic. */
public class FabricTest {
  public static Fabric fabric(String spec, Host... hosts) {
    return Fabric.of(MadeUp.plan(spec), List.of(hosts), MadeUp.selection(List.of(hosts)));
  }

  public static List<String> rail(Fabric fabric, String name) {
    return fabric.ports().values().stream()
        .map(FabricPort::endpoint)
        .filter(end -> end.rail().equals(name))
        .map(Endpoint::label)
        .toList();
  }

  private static List<String> gids(Fabric fabric) {
    return fabric.ports().values().stream()
        .map(port -> port.endpoint().gid())
        .map(gid -> gid.index() + " " + gid.type() + " " + gid.value())
        .toList();
  }

  public static List<String> failures(Fabric fabric) {
    return fabric.findings().stream()
        .filter(finding -> finding.severity() == Severity.Failure)
        .map(finding -> finding.reason() + " " + finding.node())
        .toList();
  }

  public static PortDraft down(PortDraft port) {
    return port.with(draft -> draft.state = Port.State.Down);
  }

  @Test
  void eightCardsMakeEightRailsAndTheBondIsLeftOut() {
    Function<String, Host> node =
        name ->
            host(
                name,
                Stream.concat(
                        Stream.of(cards(8)),
                        Stream.of(
                            roce(9, "10.0.0.1/24")
                                .with(
                                    bond -> {
                                      bond.device = "mlx5_bond_0";
                                      bond.rateGbps = 200;
                                    })))
                    .toArray(PortDraft[]::new));
    Fabric fabric = fabric("{}", node.apply("a"), node.apply("b"));

    assertThat(fabric.rails()).hasSize(8);
    assertThat(finding(fabric.findings(), "PortsLeftOut").message())
        .contains("mlx5_bond_0 (Ethernet, 200 Gb/s) on 2 nodes");
    assertThat(failures(fabric)).isEmpty();
  }

  @Test
  void portsFindTheirRailBySubnetWhateverTheirNames() {
    Fabric fabric =
        fabric(
            "{}",
            host("a", roce(0, "10.1.0.1/24"), roce(1, "10.2.0.1/24")),
            host("b", roce(4, "10.2.0.2/24"), roce(5, "10.1.0.2/24")));

    assertThat(rail(fabric, "rail0")).containsExactly("a/mlx5_0", "b/mlx5_5");
    assertThat(rail(fabric, "rail1")).containsExactly("a/mlx5_1", "b/mlx5_4");
  }

  @Test
  void aCardThatIsGoneShiftsTheNamesButNotTheRails() {
    Host lacking = host("c", infiniBand(0), infiniBand(2).with(port -> port.device = "mlx5_1"));
    Fabric fabric = fabric("{}", host("a", cards(3)), host("b", cards(3)), lacking);

    assertThat(rail(fabric, "rail2")).containsExactly("a/mlx5_2", "b/mlx5_2", "c/mlx5_1");
    assertThat(failures(fabric)).containsExactly("RailMissing c");
  }

  @Test
  void aSparePortThatIsDownEverywhereIsNoFailureButOneThatIsDownOnOneNodeIs() {
    Function<String, Host> withSpare = name -> host(name, infiniBand(0), down(infiniBand(1)));

    assertThat(
            failures(
                fabric("{}", withSpare.apply("a"), withSpare.apply("b"), withSpare.apply("c"))))
        .isEmpty();
    assertThat(
            failures(fabric("{}", host("a", cards(2)), host("b", cards(2)), withSpare.apply("c"))))
        .containsExactly("PortDown c");
    assertThat(
            failures(
                fabric(
                    "rails: [{match: {device: mlx5_1}}]",
                    withSpare.apply("a"),
                    withSpare.apply("b"))))
        .containsExactly("PortDown a", "PortDown b");
  }

  @Test
  void aPortThatOnlyOneNodeHasNeitherPassesNorBlamesTheOthers() {
    Verdict verdict =
        new Simulation("{}", List.of(host("a", cards(2)), host("b", cards(1)), host("c", cards(1))))
            .run();

    assertThat(verdict.phase()).isEqualTo(Phase.Error);
    assertThat(verdict.message()).contains("a/mlx5_1", "Declare the rails");
  }

  @Test
  void aNodeWithOnlyItsManagementCardLeftIsNotMeasuredOnThat() {
    Supplier<PortDraft> management =
        () ->
            roce(9, "10.0.0.1/24")
                .with(
                    port -> {
                      port.model = "2c9:1015";
                      port.rateGbps = 25;
                    });

    assertThat(
            failures(
                fabric(
                    "{}",
                    host("a", infiniBand(0), management.get()),
                    host("b", infiniBand(0), management.get()),
                    host("c", management.get()))))
        .containsExactly("RailMissing c");
  }

  @Test
  void theActivePortIsUsedAndNamingTheOneThatIsDownListsIt() {
    Host a = host("a", down(infiniBand(0)), infiniBand(1));

    assertThat(rail(fabric("{}", a, host("b", cards(1))), "rail0"))
        .containsExactly("a/mlx5_1", "b/mlx5_0");
    assertThat(
            finding(
                    fabric("rails: [{match: {device: mlx5_0}}]", a, host("b", cards(1))).findings(),
                    "PortDown")
                .message())
        .contains("a/mlx5_0 is Down", "active ports: mlx5_1");
  }

  @Test
  void anUnknownDeviceIsBadInputAndListsTheKnownOnes() {
    Finding unknown =
        finding(
            fabric("rails: [{match: {device: mlx9_0}}]", host("a", cards(2)), host("b", cards(2)))
                .findings(),
            "UnknownDevice");

    assertThat(unknown.message()).contains("mlx9_0", "mlx5_0 (Active", "mlx5_1");
  }

  @Test
  void railsMatchByPciAddressAndBySubnet() {
    Host a = host("a", roce(0, "10.1.0.1/24"), roce(1, "10.2.0.1/24", "fd00:2::1/64"));
    Fabric fabric =
        fabric(
            "rails: [{name: v6, match: {subnet: 'fd00:2::/48'}}, {name: pci, match: {pciAddress:"
                + " '10:00.0'}}]",
            a);

    assertThat(gids(fabric)).containsExactly("3 RoceV2 fd00:2::1", "1 RoceV2 10.1.0.1");
  }

  @Test
  void bothEndsChooseVersionTwoInOneFamily() {
    assertThat(
            gids(
                fabric(
                    "{}",
                    host("a", roce(0, "fe80::1/64", "10.0.0.1/24")),
                    host("b", roce(0, "10.0.0.2/24", "fe80::2/64")))))
        .containsExactly("3 RoceV2 10.0.0.1", "1 RoceV2 10.0.0.2");
    assertThat(
            gids(
                fabric(
                    "{}",
                    host("a", roce(0, "10.0.0.1/24", "fd00::1/64")),
                    host("b", roce(0, "fe80::2/64", "fd00::2/64")))))
        .containsExactly("3 RoceV2 fd00::1", "3 RoceV2 fd00::2");
  }

  @Test
  void ofSeveralAddressesTheOneInThePeersSubnetWins() {
    assertThat(
            gids(
                fabric(
                    "{}",
                    host("a", roce(0, "192.168.9.1/24", "10.0.0.1/24")),
                    host("b", roce(0, "10.0.0.2/24")))))
        .containsExactly("3 RoceV2 10.0.0.1", "1 RoceV2 10.0.0.2");
  }

  @Test
  void oneNodeThatLostItsAddressDoesNotDragTheOthersDown() {
    Fabric fabric =
        fabric(
            "{}",
            host("a", roce(0, "fe80::1/64", "10.0.0.1/24")),
            host("b", roce(0, "fe80::2/64", "10.0.0.2/24")),
            host("c", roce(0, "fe80::3/64")));

    assertThat(gids(fabric)).containsExactly("3 RoceV2 10.0.0.1", "3 RoceV2 10.0.0.2");
    assertThat(failures(fabric)).containsExactly("AddressMissing c");
  }

  @Test
  void gidsThatThePodDoesNotOwnAreNotUsable() {
    Function<String, Host> inOwnNetwork =
        name -> host(name, roce(0, "10.0.0.1/24").with(port -> port.addresses.clear()));
    Finding none =
        finding(
            fabric("{}", inOwnNetwork.apply("a"), inOwnNetwork.apply("b")).findings(),
            "NoUsableGid");

    assertThat(none.message()).startsWith("No usable GID");
    assertThat(none.remedy()).contains("host's network", "attachment");
  }

  @Test
  void aPinnedSlotThatIsEmptyListsTheUsableOnes() {
    assertThat(
            finding(
                    fabric("rails: [{gidIndex: 7}]", host("a", roce(0, "10.0.0.1/24"))).findings(),
                    "NoUsableGid")
                .message())
        .contains("Slot 7", "1 (RoceV2, 10.0.0.1)");
  }

  @Test
  void onlyTheGrantedFunctionIsUsed() {
    Host seen = host("a", cards(4));
    var granted =
        new Host(
            "a",
            seen.ports(),
            null,
            Map.of("PCIDEVICE_NVIDIA_COM_RAIL-0", List.of("0000:12:00.0")),
            List.of());

    assertThat(rail(fabric("rails: [{resourceName: nvidia.com/rail-0}]", granted), "rail0"))
        .containsExactly("a/mlx5_2");
    var policy =
        new Policy(
            Duration.ofMinutes(1),
            Duration.ofMinutes(1),
            "nvidia.com/rail-0",
            List.of(),
            Policy.DEFAULT.tolerance(),
            Policy.DEFAULT.gpuResources(),
            Policy.DEFAULT.placement());
    assertThat(
            Fabric.of(
                    MadeUp.plan("{}", policy), List.of(granted), MadeUp.selection(List.of(granted)))
                .ports()
                .values())
        .map(port -> port.endpoint().label())
        .containsExactly("a/mlx5_2");
  }

  @Test
  void anAttachmentPicksThePortBehindItsInterface() {
    Host pod = host("a", roce(0), roce(1, "10.2.0.9/24/rdma1"), roce(2, "10.1.0.9/24/rdma0"));
    Fabric fabric = fabric("rails: [{attachment: netops/first}, {attachment: netops/second}]", pod);

    assertThat(List.of(rail(fabric, "rail0"), rail(fabric, "rail1")))
        .containsExactly(List.of("a/mlx5_2"), List.of("a/mlx5_1"));
  }

  @Test
  void aClaimPicksThePortWhoseInterfaceWasMovedIn() {
    assertThat(
            rail(
                fabric(
                    "rails: [{claimTemplate: nic}]",
                    host("a", roce(0), roce(1, "10.2.0.9/24"), roce(2))),
                "rail0"))
        .containsExactly("a/mlx5_1");
  }

  @Test
  void iwarpGoesByAddressAndRefusesDirectConnections() {
    Host host = host("a", roce(0, "fe80::1/64", "10.0.0.1/24").with(port -> port.iwarp = true));

    assertThat(fabric("{}", host).ports().firstEntry().getValue().endpoint())
        .extracting(Endpoint::gid, Endpoint::address)
        .containsExactly(null, "10.0.0.1");
    assertThat(
            finding(fabric("tests: [{connection: Direct}]", host).findings(), "NotSupported")
                .message())
        .contains("iWARP", "RdmaCm");
  }

  @Test
  void aPortSlowerThanComparablePortsIsAFailureWithBothRates() {
    Fabric fabric =
        fabric(
            "{}",
            host("a", infiniBand(0).with(port -> port.rateGbps = 100)),
            host("b", infiniBand(0).with(port -> port.rateGbps = 200)));

    assertThat(failures(fabric)).containsExactly("LinkRateLow a");
    assertThat(fabric.findings().getFirst().message()).contains("a/mlx5_0", "100 Gb/s", "200 Gb/s");
  }

  @Test
  void theSmallerMtuIsUsedWithAWarningUnlessTheRailDeclaresMore() {
    Host small = host("a", infiniBand(0).with(port -> port.mtuBytes = 1024));
    var run = new Simulation("{}", List.of(small, host("b", cards(1))));

    assertThat(finding(run.run(), "MtuDiffers").node()).isEqualTo("a");
    assertThat(run.measurements())
        .isNotEmpty()
        .allMatch(measured -> measured.route().mtuBytes() == 1024);
    assertThat(
            new Simulation(
                    "rails: [{mtu: 4096}]",
                    List.of(small, host("b", infiniBand(0).with(port -> port.mtuBytes = 1024))))
                .run()
                .phase())
        .isEqualTo(Phase.Failed);
  }

  @Test
  void tooLittleLockableMemoryIsFoundBeforehandWithBothNumbers() {
    var limited = new Host("a", host("a", cards(1)).ports(), 8 * Sizes.MIB, Map.of(), List.of());
    var run =
        new Simulation("tests: [{messageSizes: [64Mi]}]", List.of(limited, host("b", cards(1))));
    Verdict verdict = run.run();

    assertThat(verdict.phase()).isEqualTo(Phase.Error);
    assertThat(verdict.message()).contains("8 MiB", "64 MiB", "ulimit -l");
    assertThat(run.outcomes).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "tests: [{operation: Read, outstandingReads: 32}]|16 outstanding reads",
        "tests: [{connection: RdmaCm}]|needs an IP address",
        "rails: [{dscp: 26}]|InfiniBand has no DSCP",
        "rails: [{partitionKey: 0x8001}]|not in partition 0x8001"
      })
  void anUnsupportedWorkloadIsRefusedBeforeAnyTraffic(String spec, String words) {
    Fabric fabric = fabric(spec, host("a", cards(1)));

    assertThat(fabric.ports()).isEmpty();
    assertThat(fabric.findings().getFirst().message()).contains(words);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          1 | completion: Poll                           | Error
          2 | completion: Poll                           | Passed
          1 | completion: Event                          | Passed
          2 | pattern: {type: Loopback}                  | Passed
          3 | pattern: {type: Loopback}, operation: Send | Error
          """)
  void portsAreNotMeasuredFromFewerCpusThanPollThem(int cpus, String test, Phase phase) {
    var platform =
        new Platform(
            null,
            null,
            List.of(),
            null,
            null,
            cpus,
            List.of(),
            null,
            new TreeMap<>(),
            List.of(),
            false,
            new TreeMap<>(),
            null);
    var confined =
        new Host(
            "a",
            host("a", cards(2)).ports(),
            null,
            Map.of(),
            List.of(),
            platform,
            null,
            null,
            null);

    Verdict verdict =
        new Simulation("tests: [{%s}]".formatted(test), List.of(confined, host("b", cards(2))))
            .run();

    assertThat(verdict.phase()).as(verdict.message()).isEqualTo(phase);
    assertThat(verdict.message().contains("is confined to " + cpus))
        .isEqualTo(phase == Phase.Error);
  }
}
