package io.rdmabench.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.within;

import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Finding.Severity;
import io.rdmabench.model.host.Counters;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.results.Report;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Public captures of real hosts, from the folder that RDMABENCH_TEST_HOSTS names. */
@org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable(
    named = "RDMABENCH_TEST_HOSTS",
    matches = ".+")
class CapturedHostsTest {
  @TempDir Path folder;

  private static Path capture(String file) {
    return Path.of(System.getenv("RDMABENCH_TEST_HOSTS"), file);
  }

  /** None has a failure, and each reads the same from a recording of it. */
  private Report inspect(String name) throws Exception {
    HostTree host =
        InspectCardsTest.unpack(capture(name + ".tar.gz"), folder.resolve(name))
            .with("proc/sys/kernel/hostname", "host");
    Report report = host.inspect();
    assertThat(report.findings()).map(Finding::severity).doesNotContain(Severity.Failure);
    host.run("--record", folder.resolve("again.tar.gz").toString());
    assertThat(
            InspectCardsTest.unpack(folder.resolve("again.tar.gz"), folder.resolve("again"))
                .inspect())
        .isEqualTo(report);
    return report;
  }

  private static List<String> warnings(Report report) {
    return report.findings().stream()
        .filter(finding -> finding.severity() == Severity.Warning)
        .map(finding -> finding.reason() + " " + finding.device())
        .toList();
  }

  private static String said(Report report, String reason) {
    return report.findings().stream()
        .filter(finding -> finding.reason().equals(reason))
        .map(Finding::message)
        .collect(joining(" "));
  }

  @Test
  void eightInfiniBandCardsMakeEightRailsAndTheBondIsLeftOut() throws Exception {
    Report report = inspect("gpud-h100-mlx5");
    List<Port> ports = report.hosts().getFirst().ports();
    assertThat(ports)
        .map(Port::dataRateGbps)
        .containsExactly(400.0, 400.0, 400.0, 400.0, 400.0, 400.0, 400.0, 400.0, 200.0);
    assertThat(said(report, "RailsFound")).startsWith("Found 8 rails");
    assertThat(said(report, "PortsLeftOut")).contains("mlx5_bond_0 (Ethernet, 200 Gb/s)");
    assertThat(ports.get(1).counters().unknown())
        .containsEntry("link_downed", Counters.UnknownCause.Saturated);
    assertThat(ports.get(0).counters().unknown()).doesNotContainKey("link_downed");
    assertThat(warnings(report)).isEmpty();
  }

  @Test
  void aHostOf2013WithADanglingDevice() throws Exception {
    Report report = inspect("hwloc-mlx4-fdr");
    Port port = report.hosts().getFirst().ports().getFirst();
    assertThat(port.dataRateGbps()).isCloseTo(54.55, within(0.01));
    assertThat(
            List.of(
                port.lid(),
                port.gids().size(),
                port.card().pci().numaNode(),
                port.card().pci().address()))
        .containsExactly(0x3a4, 1, 1, "0000:82:00.0");
    assertThat(said(report, "DeviceUnreadable")).contains("scif0");
    assertThat(said(report, "DeepIdleStates")).contains("93 µs");
    assertThat(warnings(report)).containsExactly("DeviceUnreadable null");
  }

  @Test
  void aQdrCableOnAnFdrCardBesideAPortThatPolls() throws Exception {
    Report report = inspect("pcp-mlx4-port-down");
    assertThat(report.hosts().getFirst().ports())
        .map(Port::state, Port::dataRateGbps)
        .containsExactly(tuple(Port.State.Active, 32.0), tuple(Port.State.Down, null));
    assertThat(said(report, "DeepIdleStates")).contains("C6", "133 µs");
    assertThat(warnings(report)).containsExactly("PortInactive mlx4_0", "LinkBelowCard mlx4_0");
  }

  @Test
  void threeMakesOfCardOneOfThemOnLoad() throws Exception {
    Report report = inspect("procfs-hfi1-mlx4-mlx5");
    assertThat(report.hosts().getFirst().ports())
        .map(Port::label, Port::dataRateGbps, port -> port.link().physicalState())
        .containsExactly(
            tuple("hfi1_0", 100.0, "LinkUp"),
            tuple("mlx4_0", 32.0, "LinkUp"),
            tuple("mlx4_0:2", 32.0, "LinkUp"),
            tuple("mlx5_0", 25.0, null));
    assertThat(said(report, "PastErrors"))
        .contains("local_ack_timeout_err 131", "roce_adp_retrans 99");
    assertThat(warnings(report)).containsExactly("LinkBelowCard mlx5_0", "OnLoadCard hfi1_0");
  }

  @Test
  void aHealthyBootLogHasNoErrorsAndPeerMemorysAreCounted() throws IOException {
    HostTree host = HostTree.of(folder, 1).without("proc/uptime");
    assertThat(
            host.with("dev/kmsg", Files.readAllBytes(capture("text/dmesg.decode.iso.log.1")))
                .findings())
        .isEmpty();
    host.with("dev/kmsg", Files.readAllBytes(capture("text/kmsg.2.peermem.log")))
        .finds("PastKernelError", "a GPU's error", "invalid context", "and 6 more");
  }

  @Test
  void mountsAreOnRdmaWhateverTheirMountProtocol() throws Exception {
    assertThat(said(inspect("pcp-nfs-rdma"), "MountTransports"))
        .contains("On RDMA: ", "/storage/home")
        .doesNotContain("Not on RDMA");
  }
}
