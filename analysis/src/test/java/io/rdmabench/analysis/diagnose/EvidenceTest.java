package io.rdmabench.analysis.diagnose;

import static io.rdmabench.analysis.simulation.MadeUp.infiniBand;
import static io.rdmabench.analysis.simulation.MadeUp.roce;
import static io.rdmabench.analysis.simulation.Verdicts.finding;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.analysis.fabric.Fabric;
import io.rdmabench.analysis.fabric.FabricTest;
import io.rdmabench.analysis.judge.Verdict;
import io.rdmabench.analysis.simulation.MadeUp;
import io.rdmabench.analysis.simulation.MadeUp.PortDraft;
import io.rdmabench.analysis.simulation.Simulation;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.host.Counters;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.KernelLine;
import io.rdmabench.model.host.Pci;
import io.rdmabench.model.host.Platform;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.measurement.Observations;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What counts as evidence against a port, and which remedy its machine gets. */
class EvidenceTest {
  private static final String WRITES = "tests: [{messageSizes: [1Mi], queuePairs: [4]}]";

  private static List<Host> cluster(IntFunction<List<PortDraft>> ports) {
    return IntStream.range(0, 4)
        .mapToObj(i -> MadeUp.host("n" + i, ports.apply(i).toArray(PortDraft[]::new)))
        .toList();
  }

  private static PortDraft ethernet(int node, int rail) {
    return roce(rail, "10.%d.0.%d/24".formatted(rail, node + 1));
  }

  private static Host on(Host host, String hypervisor, Boolean inPod, Map<String, String> options) {
    var platform =
        new Platform(
            null,
            hypervisor,
            List.of(),
            null,
            null,
            null,
            List.of(),
            null,
            new TreeMap<>(),
            List.of(),
            false,
            new TreeMap<>(options),
            inPod);
    return new Host(
        host.node(), host.ports(), null, Map.of(), List.of(), platform, null, null, null);
  }

  private static List<Finding> inspect(List<Host> hosts) {
    return new Simulation("mode: Inspect", hosts)
        .run().findings().stream()
            .filter(finding -> finding.severity() != Finding.Severity.Info)
            .toList();
  }

  /** Over the two seconds of a simulated measurement. */
  private static Counters.Traffic sent(Double gbps) {
    return gbps == null ? null : new Counters.Traffic((long) (gbps * 2e9 / 8), 0);
  }

  private static Verdict unreachable(List<Host> hosts, Map<String, Long> rises, String... lines) {
    var simulation = new Simulation(WRITES, hosts);
    var seen =
        new Observations(
            new Counters(null, null, new TreeMap<>(rises), new TreeMap<>()),
            Stream.of(lines)
                .map(text -> new KernelLine(KernelLine.Kind.Pcie, text, 1, null, 0))
                .toList());
    simulation.observations = (end, _) -> end.label().equals("n2/mlx5_0") ? seen : null;
    return simulation.slowing(flow -> flow.touches("n2/mlx5_0"), 0).run();
  }

  @ParameterizedTest
  @CsvSource({
    "alone,         0, 0.1, 204, false",
    "alone,         0, 180,    , true",
    "alone,       900, 180,    , true",
    "alone,         0, 0.1, 395, true",
    "alone,       900, 0.1, 395, true",
    "two ports,     0, 0.1, 395, true",
    "Socket Direct, 0, 0.1, 395, false",
    "Socket Direct, 0, 180, 395, true",
    "two functions, 0, 0.1, 395, false"
  })
  void trafficBesideRdmaIsForeignUnlessItMayBeOurOwn(
      String shape, long lost, Double interfaceGbps, Double physicalGbps, boolean foreign) {
    IntFunction<List<PortDraft>> ports =
        node -> {
          PortDraft first = ethernet(node, 0).with(port -> port.systemImageGuid = "card" + node);
          PortDraft second =
              ethernet(node, 1)
                  .with(
                      port -> port.systemImageGuid = shape.equals("alone") ? null : "card" + node);
          second.pciAddress = shape.startsWith("two") ? "0000:10:00.1" : second.pciAddress;
          second.physicalFunction = shape.equals("two functions") ? first.pciAddress : null;
          return List.of(first, second);
        };
    var simulation =
        new Simulation(
            WRITES + "\nrails: [{match: {device: mlx5_0}}, {match: {device: mlx5_1}}]",
            cluster(ports));
    var rises = new TreeMap<>(Map.of("packet_seq_err", lost));
    var counters =
        new Counters(
            sent(204.0), null, rises, new TreeMap<>(), sent(interfaceGbps), sent(physicalGbps));
    simulation.observations =
        (_, _) ->
            simulation.rounds.getLast().getFirst().context().retest()
                ? null
                : new Observations(counters, List.of());

    assertThat(
            simulation.over(_ -> 200).run().findings().stream()
                .map(Finding::reason)
                .anyMatch("ForeignTraffic"::equals))
        .isEqualTo(foreign);
  }

  @Test
  void aPortThatMayShareItsCableIsNotBlamedForTrafficThatShowsWhileItRunsAlone() {
    IntFunction<List<PortDraft>> dualPort =
        node ->
            Stream.of(
                    ethernet(node, 0),
                    ethernet(node, 1).with(port -> port.pciAddress = "0000:10:00.1"))
                .map(
                    each ->
                        each.with(port -> port.driver = "ice").with(port -> port.rateGbps = 200))
                .toList();
    var simulation = new Simulation(WRITES, cluster(dualPort));
    var busy = new Counters(sent(60.0), null, new TreeMap<>(), new TreeMap<>(), null, sent(197.0));
    simulation.observations =
        (end, _) -> end.label().equals("n2/mlx5_0") ? new Observations(busy, List.of()) : null;

    Verdict verdict = simulation.over(flow -> flow.touches("n2/mlx5_0") ? 60 : 190).run();

    assertThat(verdict.phase()).as(verdict.message()).isEqualTo(Phase.Error);
    assertThat(finding(verdict, "ForeignTraffic").node()).isEqualTo("n2");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          mlx5_core 0000:10:00.0: PCIe Bus Error                                | mlx5_0 | true
          pcieport 0000:02:00.0: PCIe Bus Error                                 | mlx5_0 | true
          DMAR: Request device [10:00.0] fault addr 0x7f00                      | mlx5_0 | true
          infiniband mlx5_0: dump_cqe: WC error                                 | mlx5_0 | true
          mlx5_core: eth0: TX timeout                                           | mlx5_0 | true
          mlx5_core 0000:11:00.0: PCIe Bus Error                                | mlx5_1 | false
          infiniband mlx5_01: WC error                                          |        | false
          nvme 0000:5e:00.0: PCIe Bus Error                                     |        | false
          nvme 0001:10:00.0: PCIe Bus Error                                     |        | false
          pcieport 0000:02:00.0: AER: Corrected error received: 0000:5e:00.0    |        | false
          pcieport 0000:02:00.0: AER: Corrected error received: 0000:10:00.0    | mlx5_0 | false
          """)
  void aKernelLineIsACauseOnlyOnThePortsOwnPath(String line, String device, boolean isCause) {
    List<Host> hosts =
        cluster(
            i ->
                List.of(
                    ethernet(i, 0).with(port -> port.uplink = new Pci.Link(32, 16)),
                    ethernet(i, 1)));
    Verdict verdict = unreachable(hosts, Map.of(), line);

    assertThat(finding(verdict, "KernelError").device()).isEqualTo(device);
    assertThat(finding(verdict, "Unreachable").likelyCauses()).hasSize(isCause ? 1 : 0);
  }

  @Test
  void theGravestLineIsQuotedAndNotTheLast() {
    Verdict verdict =
        unreachable(
            MadeUp.cluster(4, 1),
            Map.of(),
            "0000:10:00.0: severity=Uncorrected (Fatal)",
            "0000:10:00.0: severity=Corrected");

    assertThat(finding(verdict, "KernelError").message()).contains("Uncorrected (Fatal)");
  }

  @ParameterizedTest
  @CsvSource({"packet_seq_err, true", "port_xmit_discards, true", "local_ack_timeout_err, false"})
  void countersThatProveALossExplainAFailedMeasurement(String counter, boolean proves) {
    assertThat(
            finding(unreachable(MadeUp.cluster(4, 1), Map.of(counter, 7L)), "Unreachable")
                .likelyCauses())
        .map(Finding.LikelyCause::reason)
        .isEqualTo(proves ? List.of("PacketLoss") : List.of());
  }

  private static String fitted(Reason reason, Host host) {
    Fabric fabric = FabricTest.fabric("{}", host);
    List<Finding> once =
        Remedies.fit(List.of(reason.about(Subject.node(host.node()), "Seen.")), fabric);
    assertThat(Remedies.fit(once, fabric)).isEqualTo(once);
    return once.getFirst().remedy();
  }

  @Test
  void aRemedySuitsTheLinkLayerOfTheRails() {
    Host withManagement =
        MadeUp.host("a", infiniBand(0), ethernet(0, 1).with(port -> port.rateGbps = 25));

    assertThat(fitted(Reason.Unreachable, withManagement))
        .contains("partition")
        .doesNotContain("4791");
    assertThat(fitted(Reason.Unreachable, MadeUp.host("a", ethernet(0, 0))))
        .contains("4791")
        .doesNotContain("partition");
    assertThat(
            finding(unreachable(MadeUp.cluster(4, 1), Map.of("packet_seq_err", 7L)), "Unreachable")
                .remedy())
        .contains("look for drops")
        .doesNotContain("PFC");
  }

  @Test
  void aRemedySuitsAPodABareHostAndAGuest() {
    Host host = MadeUp.host("a", infiniBand(0));

    assertThat(fitted(Reason.ProviderMismatch, on(host, null, true, Map.of())))
        .contains("runner.hostVerbs")
        .doesNotContain("install");
    assertThat(fitted(Reason.ProviderMismatch, on(host, null, false, Map.of())))
        .contains("install")
        .doesNotContain("chart");
    assertThat(fitted(Reason.ProviderMismatch, host)).isEqualTo(Reason.ProviderMismatch.remedy());
    assertThat(fitted(Reason.LinkRateLow, on(host, "QEMU", false, Map.of())))
        .endsWith("whoever runs its host.");
    assertThat(fitted(Reason.LinkRateLow, on(host, null, false, Map.of())))
        .isEqualTo(Reason.LinkRateLow.remedy());
  }

  @Test
  void aGuestIsNotToldToStartASubnetManager() {
    Host waiting =
        MadeUp.host("a", infiniBand(0).with(port -> port.state = Port.State.Initializing));

    assertThat(finding(Diagnosis.ofSingleHost(waiting), "PortDown").remedy()).contains("opensm");
    assertThat(
            finding(Diagnosis.ofSingleHost(on(waiting, "Microsoft", false, Map.of())), "PortDown")
                .remedy())
        .contains("whoever runs its host")
        .doesNotContain("opensm");
  }

  @ParameterizedTest
  @ValueSource(strings = {"Down", "Initializing"})
  void aVirtualFunctionUnderAnActivePortLacksAGuidAndNotACable(Port.State state) {
    PortDraft virtual = infiniBand(1).with(port -> port.physicalFunction = "0000:10:00.0");
    virtual.state = state;

    assertThat(
            finding(
                    Diagnosis.ofSingleHost(MadeUp.host("a", infiniBand(0), virtual)),
                    "PortInactive")
                .remedy())
        .contains("port_guid")
        .doesNotContain("cable", "opensm");
  }

  @ParameterizedTest
  @CsvSource({"0, true, 1", "0, false, 0", "1, true, 0"})
  void portsInOneSubnetWithDefaultArpAreAWarning(
      int secondSubnet, boolean unrestricted, int warnings) {
    Host host =
        MadeUp.host(
            "a",
            roce(0, "10.0.0.1/24").with(port -> port.unrestrictedArp = unrestricted),
            roce(1, "10.%d.0.2/24".formatted(secondSubnet))
                .with(port -> port.unrestrictedArp = unrestricted));

    assertThat(inspect(List.of(host)))
        .hasSize(warnings)
        .allMatch(each -> each.message().startsWith("a has mlx5_0, mlx5_1 in one subnet"));
  }

  @Test
  void aPcieSettingIsComparedWithTheSameSlotOnOtherHosts() {
    List<Host> hosts =
        cluster(
            node ->
                List.of(
                    infiniBand(0)
                        .with(
                            port ->
                                port.transfers = new Pci.Transfers(512, node == 2 ? 256 : 4096)),
                    infiniBand(1).with(port -> port.transfers = new Pci.Transfers(256, 4096))));

    assertThat(inspect(hosts))
        .map(Finding::message)
        .singleElement()
        .asString()
        .startsWith("n2/mlx5_0 has a PCIe MaxReadReq of 256 bytes, where like cards have 4096.");
  }

  @Test
  void theHostWhoseModuleOptionsDifferIsNamed() {
    List<Host> hosts =
        MadeUp.cluster(3, 2).stream()
            .map(
                host ->
                    on(
                        host,
                        null,
                        false,
                        Map.of(
                            "mlx5_core.prof_sel",
                            host.node().equals("n1") ? "0" : "2",
                            "bnxt_en.other",
                            host.node())))
            .toList();

    assertThat(inspect(hosts))
        .map(Finding::message)
        .containsExactly("n1 has the module option mlx5_core.prof_sel=0, where n0 has 2.");
  }
}
