package io.rdmabench.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Finding.Severity;
import io.rdmabench.crds.status.Phase;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each rule on cards and their host, from a host's files to its finding. */
class InspectCardsTest {
  private static final String CPU = "sys/devices/system/cpu/cpu0";

  @TempDir Path root;

  private HostTree host(int cards) {
    return HostTree.of(root, cards);
  }

  /** AER first and ACS after it, as on a real switch. */
  private static byte[] configWithAcs(int control) {
    return ByteBuffer.allocate(4096)
        .order(ByteOrder.LITTLE_ENDIAN)
        .putInt(0x100, 0x1480_0001)
        .putInt(0x148, 0x000d)
        .putShort(0x14e, (short) control)
        .array();
  }

  @Test
  void aCardThatTrainedDownSaysWhatIsLeft() {
    Finding finding =
        host(1)
            .pcieLink("max", 0, 0, "8.0", 4)
            .pcieLink("current", 0, 0, "5.0", 1)
            .finds(
                "PcieLinkDowngraded",
                "trained at 5 GT/s x1",
                "can do 8 GT/s x4",
                "3.7 Gb/s",
                "Reseat");
    assertThat(List.of(finding.severity(), finding.node(), finding.device()))
        .containsExactly(Severity.Warning, "gpu-1", "mlx5_0");
  }

  @Test
  void aSwitchsUplinkCountsUnlessAHypervisorMadeItUp() {
    HostTree host =
        host(1).pcieLink("current", 0, 2, "32.0", 4).pcieLink("current", 0, 3, "32.0", 4);
    host.finds(
        "PcieLinkDowngraded", "switch 0000:02:00.0", "32 GT/s x4", "115.2 Gb/s to host memory");
    host.with("proc/cpuinfo", "flags\t: fpu hypervisor sse")
        .with("sys/class/dmi/id/sys_vendor", "QEMU")
        .finds("VirtualMachine", "(QEMU)");
  }

  @Test
  void anArmGuestIsKnownByItsProduct() {
    host(1)
        .files(
            "sys/class/dmi/id", "sys_vendor=Microsoft Corporation", "product_name=Virtual Machine")
        .finds("VirtualMachine", "(Microsoft Corporation)");
  }

  @Test
  void aNarrowCardInAWideSlotIsFineUntilItsPortsNeedMore() {
    HostTree host =
        host(1)
            .pcieLink("max", 0, 0, "32.0", 8)
            .pcieLink("current", 0, 0, "32.0", 8)
            .pcieLink("current", 0, 1, "32.0", 8)
            .with(HostTree.port(0) + "/rate", "200 Gb/sec (4X HDR)");
    assertThat(host.findings()).isEmpty();
    host.files(HostTree.card(0) + "/ports/2", "state=4: ACTIVE", "rate=200 Gb/sec (4X HDR)")
        .finds("PcieSlotTooSmall", "32 GT/s x8", "230.5 Gb/s", "400 Gb/s of active ports");
  }

  @Test
  void aSlowerSlotMattersOnlyIfThePortsNeedMore() {
    HostTree host = host(1).pcieLink("max", 0, 1, "16.0", 16).pcieLink("current", 0, 0, "16.0", 16);
    host.finds("PcieLinkDowngraded", "all that its slot can do", "Move the card");
    assertThat(host.with(HostTree.port(0) + "/rate", "200 Gb/sec (4X HDR)").findings()).isEmpty();
  }

  @Test
  void acsAndTheIommuMatterOnlyBesideGpus() {
    HostTree host =
        host(1)
            .with(HostTree.pci(0, 1) + "/config", configWithAcs(0x1d))
            .with(HostTree.pci(0, 3) + "/config", configWithAcs(0x1d));
    assertThat(host.findings()).isEmpty();
    host.function("sys/devices/pci0000:80/0000:81:00.0", "0x030200", "0x10de", "nvidia")
        .finds("AcsEnabled", "switch port 0000:03:00.0,");
    host.with(HostTree.pci(0, 1) + "/config", configWithAcs(0x1))
        .link(HostTree.pci(0, 0) + "/iommu_group", "sys/kernel/iommu_groups/7")
        .with("sys/kernel/iommu_groups/7/type", "DMA-FQ")
        .finds("IommuTranslates", "DMA-FQ", "iommu=pt");
    assertThat(host.with("sys/kernel/iommu_groups/7/type", "identity").findings()).isEmpty();
  }

  @Test
  void theOddFirmwareOfABoardIsNamed() {
    assertThat(
            host(3)
                .with(HostTree.card(2) + "/fw_ver", "28.41.1000")
                .finds("FirmwareDiffers", "28.41.1000", "2 other cards", "28.39.1002")
                .device())
        .isEqualTo("mlx5_2");
  }

  @Test
  void anAdapterWithNoDeviceNamesItsModuleButHalfABondIsFine() {
    HostTree host =
        host(1)
            .function(HostTree.pci(0, 1) + "/0000:04:00.1", "0x020000", "0x15b3", "mlx5_core")
            .function("sys/devices/pci0000:80/0000:82:00.0", "0x020000", "0x8086", "igb");
    assertThat(host.findings()).isEmpty();
    host.function("sys/devices/pci0000:80/0000:81:00.0", "0x028000", "0x15b3", "mlx4_core")
        .finds("AdapterWithoutDevice", "0000:81:00.0", "modprobe mlx4_ib");
  }

  @Test
  void anInfiniBandFunctionIsNotExcusedByItsSibling() {
    host(1)
        .function(HostTree.pci(0, 1) + "/0000:04:00.1", "0x020700", "0x15b3", "mlx5_core")
        .finds("AdapterWithoutDevice", "0000:04:00.1");
  }

  @Test
  void anAdapterOfAnyMakeShouldHaveADeviceIfItsTwinHas() {
    HostTree host =
        host(1).function("sys/devices/pci0000:80/0000:82:00.0", "0x020000", "0x14e4", "bnxt_en");
    assertThat(host.findings()).isEmpty();
    host.files(HostTree.pci(0, 0), "class=0x020000", "vendor=0x14e4")
        .finds("AdapterWithoutDevice", "0000:82:00.0", "modprobe bnxt_re");
  }

  @Test
  void acsAndTheIommuAreUnknownUntilTheyAreRead() {
    HostTree host = host(1);
    assertThat(host.run().out()).contains("Unknown: ACS, IOMMU, MTU");
    host.with(HostTree.pci(0, 1) + "/config", configWithAcs(0))
        .with("sys/kernel/iommu_groups/7/type", "DMA");
    assertThat(host.run().out()).contains("Unknown: MTU");
    host.link(HostTree.pci(0, 0) + "/iommu_group", "sys/kernel/iommu_groups/8");
    assertThat(host.run().out()).contains("Unknown: IOMMU, MTU");
  }

  @Test
  void everyKernelLineIsCountedThoughFewAreKept() {
    host(1)
        .with(
            "dev/kmsg",
            IntStream.range(0, 50).mapToObj(i -> "NVRM: Xid " + i).collect(joining("\n")))
        .finds("PastKernelError", "Xid 49", "and 49 more");
  }

  @Test
  void aMissingModuleOrDeviceFileIsNamed() {
    HostTree host = host(2).with("proc/modules", "ib_uverbs 1 0");
    host.finds("ModuleMissing", "modprobe rdma_ucm");
    host.with("sys/class/misc/rdma_cm/dev", "built in")
        .without("dev/infiniband/uverbs1")
        .finds("DeviceFileMissing", "gpu-1/mlx5_1", "/dev/infiniband/uverbs1");
    assertThat(host.without("dev/infiniband/uverbs0").inspect().phase()).isEqualTo(Phase.Error);
  }

  @Test
  void anOnLoadCardIsKnownByItsDriver() {
    host(1).with(HostTree.pci(0, 0) + "/uevent", "DRIVER=ib_qib").finds("OnLoadCard", "PSM");
  }

  @Test
  void cpusAndInterruptsAwayFromTheCard() {
    HostTree host =
        host(1).with("proc/self/status", "Cpus_allowed_list:\t2-3\nMems_allowed_list:\t0-1");
    host.finds("FarFromCard", "NUMA node 0", "only node 1");
    host.without("proc/self/status")
        .files("proc/irq", "0/smp_affinity_list=2-3", "1/smp_affinity_list=3")
        .finds("InterruptsFar", "0 of its 4");
  }

  @Test
  void powerSettings() {
    HostTree host = host(1).with(CPU + "/cpuidle/state2/disable", "0");
    host.finds("DeepIdleStates", "C6", "170 µs");
    host.with("dev/cpu_dma_latency", new byte[] {2, 0, 0, 0})
        .with(CPU + "/cpufreq/scaling_governor", "powersave")
        .finds("CpuGovernor", "powersave");
  }

  @Test
  void limitsOnTheProcess() {
    HostTree host =
        host(2)
            .with("proc/self/cgroup", "0::/pod")
            .with("sys/fs/cgroup/pod/cpu.max", "150000 100000");
    host.finds("CpuLimited", "1.5 CPUs", "needs 2");
    host.with("sys/fs/cgroup/pod/cpu.max", "max 100000")
        .with("proc/self/limits", "Max locked memory  8388608  8388608  bytes")
        .finds("LockedMemoryLimited", "8 MiB", "ulimit -l");
  }

  @Test
  void theLastDaysKernelErrorsAreQuoted() {
    host(1)
        .with(
            "dev/kmsg",
            "3,1,5000000,-;NVRM: Xid (PCI:0000:81:00): 79, long ago\n"
                + "3,2,99940000000,-;mlx5_core 0000:04:00.0: poll_health: device's health"
                + " compromised\n"
                + "6,3,99950000000,-;mlx5_core 0000:04:00.0: Link up")
        .finds("PastKernelError", "RDMA driver's error 1m ago", "health compromised\".");
  }

  @Test
  void whatHoldsForManyCardsIsSaidOnce() {
    HostTree host = host(5);
    IntStream.range(0, 5).forEach(card -> host.pcieLink("current", card, 0, "32.0", 8));
    assertThat(
            host.finds(
                    "PcieLinkDowngraded",
                    "gpu-1/mlx5_0",
                    "same holds for mlx5_1, mlx5_2, mlx5_3, mlx5_4.")
                .node())
        .isEqualTo("gpu-1");
  }

  @Test
  void aRecordingReadsJustAsItsHostDoes(@TempDir Path elsewhere) throws Exception {
    HostTree host =
        host(2)
            .pcieLink("current", 1, 2, "8.0", 16)
            .with(HostTree.pci(0, 1) + "/config", configWithAcs(0x1d))
            .function("sys/devices/pci0000:80/0000:81:00.0", "0x030200", "0x10de", "nvidia")
            .function("sys/devices/pci0000:80/0000:82:00.0", "0x020700", "0x15b3", "")
            .link(HostTree.pci(0, 0) + "/iommu_group", "sys/kernel/iommu_groups/7")
            .with("sys/kernel/iommu_groups/7/type", "DMA")
            .link(HostTree.pci(1, 0) + "/physfn", HostTree.pci(0, 0))
            .files(
                HostTree.port(1),
                "link_layer=Ethernet",
                "gid_attrs/ndevs/0=vlan7",
                "gid_attrs/types/0=RoCE v2")
            .link("sys/class/net/eth1", HostTree.pci(1, 0) + "/net/eth1")
            .files(
                "sys/class/net/eth1",
                "carrier_down_count=3",
                "statistics/rx_crc_errors=4",
                "speed=200000")
            .files(
                "sys/class/net/eth2",
                "carrier_down_count=1",
                "statistics/rx_crc_errors=5",
                "bonding_slave/mii_status=down")
            .link("sys/class/net/vlan7/lower_bond0", "sys/class/net/bond0")
            .link("sys/class/net/bond0/lower_eth1", HostTree.pci(1, 0) + "/net/eth1")
            .link("sys/class/net/bond0/lower_eth2", "sys/class/net/eth2")
            .with(CPU + "/cpuidle/state2/disable", "0")
            .with("proc/self/cgroup", "0::/pod")
            .with("sys/fs/cgroup/pod/cpu.max", "50000 100000")
            .with("dev/kmsg", "[99999.1] DMAR: DRHD: handling fault status reg 2")
            .with(HostTree.pci(0, 0) + "/vpd", "\220\011\0SN\6MT2340x".getBytes(ISO_8859_1))
            .with("sys/bus/pci/slots/28/address", "0000:03:00")
            .with("etc/shadow", "secret");
    Files.createSymbolicLink(root.resolve("sys/class/infiniband/gone0"), Path.of("nowhere"));
    Path archive = elsewhere.resolve("a host's.tar.gz");

    Invocation recorded = host.run("--record", archive.toString(), "-o", "json");

    assertThat(recorded.err()).startsWith("Saved " + archive).hasLineCount(1);
    assertThat(unpack(archive, elsewhere).run("-o", "json").out())
        .isEqualTo(recorded.out())
        .contains(
            "AcsEnabled",
            "IommuTranslates",
            "AdapterWithoutDevice",
            "rx_crc_errors 9",
            "BondMemberDown",
            "CpuLimited",
            "PastKernelError",
            "MT2340",
            "slotName",
            "gone0");
    assertThat(elsewhere.resolve("rdmabench-host/report.json")).exists();
    assertThat(elsewhere.resolve("rdmabench-host/etc")).doesNotExist();
    host.run("--record", archive.toString()).isRefused("exists");
  }

  static HostTree unpack(Path archive, Path folder) throws Exception {
    assertThat(
            new ProcessBuilder(
                    "tar",
                    "-xzf",
                    archive.toString(),
                    "-C",
                    Files.createDirectories(folder).toString())
                .start()
                .waitFor())
        .isZero();
    return new HostTree(folder);
  }
}
