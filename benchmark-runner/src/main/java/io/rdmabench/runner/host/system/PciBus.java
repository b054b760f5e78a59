package io.rdmabench.runner.host.system;

import io.rdmabench.model.host.Pci;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a card's PCI address and links up to the root. */
public record PciBus(SystemFiles files) {

  static final Predicate<String> IS_ADDRESS =
      Pattern.compile("\\p{XDigit}{4,}:\\p{XDigit}{2}:\\p{XDigit}{2}\\.[0-7]").asMatchPredicate();

  /** Returns a device's PCI address and links, if it is on the bus. */
  public Optional<Pci> pciOf(String device) {
    String function = functionOf(device);
    Optional<Path> folder = files.resolved(function).filter(PciBus::isFunction);
    if (folder.isEmpty()) {
      return Optional.empty();
    }
    Optional<Integer> numaNode = numaNodeOf(device);
    List<String> folders = foldersToRoot(device);
    List<Pci.Hop> hops =
        IntStream.range(0, folders.size())
            .mapToObj(i -> hop(folders.get(i), Pci.isSwitchPort(i, folders.size())))
            .toList();
    return Optional.of(
        new Pci(
            addressOf(folder.get().toString()),
            numaNode.orElse(null),
            hops,
            iommuMode(function).orElse(null),
            numaNode.map(node -> interrupts(function, node)).orElse(null),
            files
                .bytes(physicalFunctionOf(device) + "/config", PcieConfig.STANDARD_BYTES)
                .flatMap(PcieConfig::transfers)
                .orElse(null),
            /* serialNumber= */ null,
            new PciSlots(files).nameOf(folders).orElse(null)));
  }

  public Optional<Integer> numaNodeOf(String device) {
    return files.count(functionOf(device) + "/numa_node").map(Long::intValue);
  }

  public Optional<String> driverOf(String device) {
    return driverAt(functionOf(device));
  }

  /** Returns a device's PCI vendor and device IDs. */
  public Optional<String> idOf(String device) {
    return idAt(functionOf(device));
  }

  /**
   * Returns the sysfs directories of a device's physical function and of each bridge above it. A
   * virtual function has no link of its own.
   */
  public List<String> foldersToRoot(String device) {
    return files.resolved(physicalFunctionOf(device)).stream()
        .flatMap(start -> Stream.iterate(start, PciBus::isFunction, Path::getParent))
        .map(path -> files.root().relativize(path).toString())
        .toList();
  }

  /** Returns the sysfs directory of a device's physical function. */
  public String physicalFunctionOf(String device) {
    String function = functionOf(device);
    return files.exists(function + "/physfn") ? function + "/physfn" : function;
  }

  /**
   * Returns the IOMMU mode. A kernel with IOMMU support has /sys/kernel/iommu_groups even when the
   * IOMMU is off.
   */
  private Optional<String> iommuMode(String function) {
    return files.exists(function + "/iommu_group")
        ? files.text(function + "/iommu_group/type")
        : Optional.of("off").filter(_ -> files.exists("sys/kernel/iommu_groups"));
  }

  private Pci.Hop hop(String folder, boolean isSwitchPort) {
    Optional<byte[]> config =
        isSwitchPort ? files.bytes(folder + "/config", PcieConfig.CONFIG_BYTES) : Optional.empty();
    return new Pci.Hop(
        addressOf(folder),
        link(folder + "/current"),
        link(folder + "/max"),
        config.flatMap(PcieConfig::redirectsPeerTraffic).orElse(null));
  }

  private Pci.@Nullable Link link(String prefix) {
    long lanes = files.count(prefix + "_link_width").orElse(0L);
    double speed = files.number(prefix + "_link_speed").orElse(0.0);
    return lanes >= 1 && lanes <= 32 && speed > 0 ? new Pci.Link(speed, (int) lanes) : null;
  }

  /** Counts a function's interrupts, and those that a CPU of its NUMA node may handle. */
  private Pci.@Nullable Interrupts interrupts(String function, int numaNode) {
    BitSet localCpus = new Numa(files).cpusOf(numaNode);
    List<BitSet> targets =
        files.list(function + "/msi_irqs").stream()
            .flatMap(irq -> files.text("proc/irq/" + irq + "/smp_affinity_list").stream())
            .map(Numa::parseList)
            .toList();
    int local = (int) targets.stream().filter(localCpus::intersects).count();
    return targets.isEmpty() || localCpus.isEmpty()
        ? null
        : new Pci.Interrupts(targets.size(), local);
  }

  Optional<String> driverAt(String folder) {
    return files.field(folder + "/uevent", "DRIVER=");
  }

  Optional<String> idAt(String folder) {
    Optional<Long> vendor = files.count(folder + "/vendor");
    Optional<Long> device = files.count(folder + "/device");
    return vendor.flatMap(v -> device.map(d -> "%04x:%04x".formatted(v, d)));
  }

  private static boolean isFunction(Path path) {
    return IS_ADDRESS.test(addressOf(path.toString()));
  }

  static String addressOf(String folder) {
    return folder.substring(folder.lastIndexOf('/') + 1);
  }

  /** A subfunction has no PCI address, and lies in the directory of its physical function. */
  private String functionOf(String device) {
    String parent = SystemFiles.RDMA_DEVICES + device + "/device";
    boolean isSubfunction =
        files
            .resolved(parent)
            .filter(path -> addressOf(path.toString()).contains(".sf."))
            .isPresent();
    return isSubfunction ? parent + "/.." : parent;
  }
}
