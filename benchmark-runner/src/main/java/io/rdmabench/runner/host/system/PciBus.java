package io.rdmabench.runner.host.system;

import static java.util.stream.Collectors.toSet;

import io.rdmabench.model.host.Pci;
import io.rdmabench.model.host.Platform;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a card's PCI address and links up to the root, and the other adapters and GPUs. */
public record PciBus(SystemFiles files) {
  private static final String FUNCTIONS = "sys/bus/pci/devices/";
  private static final Predicate<String> IS_ADDRESS =
      Pattern.compile("\\p{XDigit}{4,}:\\p{XDigit}{2}:\\p{XDigit}{2}\\.[0-7]").asMatchPredicate();

  private static final long MELLANOX = 0x15b3;
  private static final Set<Long> GPU_VENDORS = Set.of(0x10deL, 0x1002L);

  /** The PCI classes of InfiniBand (network controller and serial bus) and of Omni-Path. */
  private static final Set<Long> FABRIC_CLASSES = Set.of(0x0207L, 0x0c06L, 0x0208L);

  private static final Set<Long> NETWORK_CLASSES = Set.of(0x0200L, 0x0280L);

  /**
   * The PCI classes of 3D controllers, other display controllers and accelerators. VGA is left out,
   * since it is often a BMC's console.
   */
  private static final Set<Long> GPU_CLASSES = Set.of(0x0302L, 0x0380L, 0x1200L);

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
   * Returns the adapters that lack an RDMA device but should have one, judging by their class,
   * their vendor, or a working adapter of the same model. In an Ethernet bond, one function has the
   * device for both.
   */
  public List<Platform.Adapter> adaptersWithoutDevice() {
    List<String> adapters = functions().filter(this::isPhysicalAdapter).toList();
    var working = new HashSet<String>();
    for (String address : adapters) {
      // The directory exists, though empty, when the device is in another network namespace.
      if (files.exists(FUNCTIONS + address + "/infiniband")) {
        working.add(address);
      }
    }
    for (String device : files.list(SystemFiles.RDMA_DEVICES)) {
      foldersToRoot(device).stream().limit(1).map(PciBus::addressOf).forEach(working::add);
    }
    Set<String> workingSlots = working.stream().map(Pci::slotOf).collect(toSet());
    Set<String> workingModels =
        working.stream().flatMap(address -> idAt(FUNCTIONS + address).stream()).collect(toSet());
    var bySlot = new LinkedHashMap<String, Platform.Adapter>();
    for (String address : adapters) {
      Optional<String> id = idAt(FUNCTIONS + address);
      boolean rdmaModel =
          vendorOf(address) == MELLANOX || id.filter(workingModels::contains).isPresent();
      boolean needsDevice =
          FABRIC_CLASSES.contains(classOf(address))
              || (rdmaModel && !workingSlots.contains(Pci.slotOf(address)));
      if (needsDevice && !working.contains(address)) {
        String driver = driverAt(FUNCTIONS + address).orElse(null);
        bySlot.putIfAbsent(
            Pci.slotOf(address), new Platform.Adapter(address, id.orElse("unknown"), driver));
      }
    }
    return List.copyOf(bySlot.values());
  }

  private boolean isPhysicalAdapter(String address) {
    long pciClass = classOf(address);
    return (FABRIC_CLASSES.contains(pciClass) || NETWORK_CLASSES.contains(pciClass))
        && !files.exists(FUNCTIONS + address + "/physfn");
  }

  public boolean hasGpus() {
    return functions()
        .filter(address -> GPU_CLASSES.contains(classOf(address)))
        .anyMatch(address -> GPU_VENDORS.contains(vendorOf(address)));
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

  private Optional<String> idAt(String folder) {
    Optional<Long> vendor = files.count(folder + "/vendor");
    Optional<Long> device = files.count(folder + "/device");
    return vendor.flatMap(v -> device.map(d -> "%04x:%04x".formatted(v, d)));
  }

  private static boolean isFunction(Path path) {
    return IS_ADDRESS.test(addressOf(path.toString()));
  }

  private Stream<String> functions() {
    return files.list(FUNCTIONS).stream().filter(IS_ADDRESS);
  }

  private long classOf(String address) {
    return files.count(FUNCTIONS + address + "/class").orElse(0L) >> Byte.SIZE;
  }

  private long vendorOf(String address) {
    return files.count(FUNCTIONS + address + "/vendor").orElse(0L);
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
