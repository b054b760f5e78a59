package io.rdmabench.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.results.Report;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A recorded host of our own making, laid out as the kernel does. It starts healthy, for a test to
 * spoil.
 */
public record HostTree(Path root) {
  /**
   * Two NUMA nodes, and 400 Gb/s InfiniBand cards mlx5_0, mlx5_1 and so on, each behind a PCIe
   * switch.
   */
  public static HostTree of(Path root, int cards) {
    var tree =
        new HostTree(root)
            .with("proc/sys/kernel/hostname", "gpu-1")
            .with("proc/modules", "ib_uverbs 1 0\nrdma_ucm 1 0")
            .with("proc/uptime", "100000.5 1.0")
            .with("dev/null", "")
            .with("dev/kmsg", "")
            .with("proc/self/status", "Cpus_allowed_list:\t0-3\nMems_allowed_list:\t0-1")
            .with("sys/devices/system/node/node0/cpulist", "0-1")
            .with("sys/devices/system/node/node1/cpulist", "2-3")
            .link("sys/devices/system/cpu/cpu0/cpufreq", "sys/devices/system/cpu/cpufreq/policy0")
            .with("sys/devices/system/cpu/cpu0/cpufreq/scaling_governor", "performance");
    tree.files("sys/devices/system/cpu/cpu0/cpuidle/state1", "name=C1", "latency=2", "disable=0");
    tree.files("sys/devices/system/cpu/cpu0/cpuidle/state2", "name=C6", "latency=170", "disable=1");
    IntStream.range(0, cards).forEach(tree::addCard);
    return tree;
  }

  /**
   * The folder of a card's function at hop 0, of the switch's two ports at 1 and 2, and of the root
   * port at 3.
   */
  static String pci(int card, int hop) {
    return IntStream.iterate(3, at -> at >= hop, at -> at - 1)
        .mapToObj(at -> "/%04x:%02x:00.0".formatted(card, 4 - at))
        .collect(joining("", "sys/devices/pci%04x:00".formatted(card), ""));
  }

  static String card(int card) {
    return pci(card, 0) + "/infiniband/mlx5_" + card;
  }

  static String port(int card) {
    return card(card) + "/ports/1";
  }

  HostTree with(String file, String text) {
    return with(file, (text + "\n").getBytes(UTF_8));
  }

  HostTree with(String file, byte[] bytes) {
    return change(
        () -> {
          Files.createDirectories(root.resolve(file).getParent());
          return Files.write(root.resolve(file), bytes);
        });
  }

  /** Each is NAME=TEXT. */
  HostTree files(String folder, String... files) {
    Stream.of(files)
        .map(file -> file.split("=", 2))
        .forEach(file -> with(folder + "/" + file[0], file[1]));
    return this;
  }

  HostTree without(String file) {
    return change(
        () -> {
          Files.delete(root.resolve(file));
          return root;
        });
  }

  HostTree link(String name, String folder) {
    return change(
        () -> {
          Path parent = Files.createDirectories(root.resolve(name).getParent());
          return Files.createSymbolicLink(
              root.resolve(name), parent.relativize(Files.createDirectories(root.resolve(folder))));
        });
  }

  HostTree pcieLink(String prefix, int card, int hop, String speed, int lanes) {
    return files(
        pci(card, hop),
        prefix + "_link_speed=" + speed + " GT/s PCIe",
        prefix + "_link_width=" + lanes);
  }

  HostTree function(String folder, String classCode, String vendor, String driver) {
    return files(
            folder,
            "class=" + classCode,
            "vendor=" + vendor,
            "device=0x1021",
            "uevent=" + (driver.isEmpty() ? "" : "DRIVER=" + driver))
        .link("sys/bus/pci/devices/" + folder.substring(folder.lastIndexOf('/') + 1), folder);
  }

  Invocation run(String... more) {
    return Invocation.of(
        Stream.concat(Stream.of("inspect", "--root", root.toString()), Stream.of(more))
            .toArray(String[]::new));
  }

  Report inspect() {
    Invocation run = run("-o", "json");
    assertThat(run.out()).as(run.err()).startsWith("{");
    return Json.read(run.out(), Report.class);
  }

  /** All but those that only say which ports make the rails. */
  List<Finding> findings() {
    return inspect().findings().stream()
        .filter(finding -> !Set.of("RailsFound", "PortsLeftOut").contains(finding.reason()))
        .toList();
  }

  /** The one finding, which must have this reason and say these things. */
  Finding finds(String reason, String... words) {
    List<Finding> findings = findings();
    assertThat(findings).as(findings::toString).map(Finding::reason).containsExactly(reason);
    assertThat(findings.getFirst().message() + " " + findings.getFirst().remedy()).contains(words);
    return findings.getFirst();
  }

  private void addCard(int number) {
    for (int hop = 0; hop < 4; hop++) {
      pcieLink("current", number, hop, "32.0", 16)
          .pcieLink("max", number, hop, "32.0", 16)
          .with(pci(number, hop) + "/aer_dev_correctable", "BadTLP 0\nTOTAL_ERR_COR 0");
    }
    function(pci(number, 0), "0x020700", "0x15b3", "mlx5_core")
        .with(pci(number, 0) + "/numa_node", "0");
    for (int irq = 64 * number; irq < 64 * number + 4; irq++) {
      with(pci(number, 0) + "/msi_irqs/" + irq, "msix")
          .with("proc/irq/" + irq + "/smp_affinity_list", String.valueOf(irq % 4));
    }
    link("sys/class/infiniband/mlx5_" + number, card(number))
        .link(card(number) + "/device", pci(number, 0))
        .files(
            card(number),
            "board_id=MT_0000000838",
            "fw_ver=28.39.1002",
            "hca_type=MT4129",
            "node_type=1: CA");
    link(
            "sys/class/infiniband_verbs/uverbs" + number,
            pci(number, 0) + "/infiniband_verbs/uverbs" + number)
        .with("sys/class/infiniband_verbs/uverbs" + number + "/ibdev", "mlx5_" + number)
        .with("dev/infiniband/uverbs" + number, "");
    files(
        port(number),
        "state=4: ACTIVE",
        "phys_state=5: LinkUp",
        "rate=400 Gb/sec (4X NDR)",
        "link_layer=InfiniBand",
        "lid=0x1f",
        "cap_mask=0xa751e848",
        "gids/0=fe80:0000:0000:0000:a088:c203:0000:%04x".formatted(number + 1),
        "pkeys/0=0xffff",
        "pkeys/1=0x0000");
    files(
            port(number) + "/counters",
            "symbol_error=0",
            "link_downed=0",
            "port_xmit_wait=0",
            "port_xmit_data=1000",
            "port_rcv_data=2000")
        .files(port(number) + "/hw_counters", "packet_seq_err=0", "lifespan=10");
  }

  private HostTree change(Callable<Path> change) {
    try {
      change.call();
      return this;
    } catch (Exception e) {
      throw new AssertionError(e);
    }
  }
}
