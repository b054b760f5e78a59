package io.rdmabench.runner.host.system;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.model.host.Pci;
import io.rdmabench.model.host.Platform;
import io.rdmabench.runner.host.port.SysfsPorts;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Reads the PCI bus: a card's address, its links up to the root complex, and the other adapters and
 * GPUs.
 */
public record PciBus(SystemFiles files) {
  private static final String FUNCTIONS = "sys/bus/pci/devices/";
  private static final Predicate<String> IS_ADDRESS =
      Pattern.compile("\\p{XDigit}{4,}:\\p{XDigit}{2}:\\p{XDigit}{2}\\.[0-7]").asMatchPredicate();

  private static final long MELLANOX = 0x15b3;
  private static final Set<Long> GPU_VENDORS = Set.of(0x10deL, 0x1002L);

  /**
   * The PCI classes of InfiniBand (as a network controller and as a serial bus) and of Omni-Path.
   */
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
    Optional<Integer> numaNode = numaNodeOf(device);
    return files
        .resolved(function)
        .map(path -> path.getFileName().toString())
        .filter(IS_ADDRESS)
        .map(
            address -> {
              List<String> folders = foldersToRoot(device);
              return new Pci(
                  address,
                  numaNode.orElse(null),
                  IntStream.range(0, folders.size())
                      .mapToObj(i -> hop(folders.get(i), Pci.isSwitchPort(i, folders.size())))
                      .toList(),
                  iommuMode(function).orElse(null),
                  numaNode.flatMap(node -> interrupts(function, node)).orElse(null));
            });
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
    return files
        .resolved(functionOf(device) + "/physfn")
        .or(() -> files.resolved(functionOf(device)))
        .stream()
        .flatMap(
            function ->
                Stream.iterate(
                    function,
                    path ->
                        path.getFileName() != null
                            && IS_ADDRESS.test(path.getFileName().toString()),
                    path -> requireNonNull(path.getParent())))
        .map(path -> files.root().relativize(path).toString())
        .toList();
  }

  /**
   * Returns the adapters that lack an RDMA device but should have one, judging by their class,
   * their vendor, or a working adapter of the same model. In an Ethernet bond, one function has the
   * device for both.
   */
  public List<Platform.Adapter> adaptersWithoutDevice() {
    List<String> adapters =
        functions()
            .filter(
                address ->
                    FABRIC_CLASSES.contains(classOf(address))
                        || NETWORK_CLASSES.contains(classOf(address)))
            .filter(address -> !files.exists(FUNCTIONS + address + "/physfn"))
            .toList();
    // The folder is there, though empty, when the device is in another network namespace.
    Set<String> working =
        Stream.concat(
                adapters.stream()
                    .filter(address -> files.exists(FUNCTIONS + address + "/infiniband")),
                files.list(SysfsPorts.DEVICES).stream()
                    .flatMap(device -> foldersToRoot(device).stream().limit(1))
                    .map(PciBus::addressOf))
            .collect(toSet());
    Set<String> workingSlots = working.stream().map(Pci::slotOf).collect(toSet());
    Set<String> workingModels =
        working.stream().flatMap(address -> idAt(FUNCTIONS + address).stream()).collect(toSet());
    var named = new HashSet<String>();
    return adapters.stream()
        .filter(address -> !working.contains(address))
        .filter(
            address ->
                FABRIC_CLASSES.contains(classOf(address))
                    || (!workingSlots.contains(Pci.slotOf(address))
                        && (vendorOf(address) == MELLANOX
                            || idAt(FUNCTIONS + address)
                                .filter(workingModels::contains)
                                .isPresent())))
        .filter(address -> named.add(Pci.slotOf(address)))
        .map(
            address ->
                new Platform.Adapter(
                    address,
                    idAt(FUNCTIONS + address).orElse("unknown"),
                    driverAt(FUNCTIONS + address).orElse(null)))
        .toList();
  }

  public boolean hasGpus() {
    return functions()
        .anyMatch(
            address ->
                GPU_CLASSES.contains(classOf(address)) && GPU_VENDORS.contains(vendorOf(address)));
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
    return new Pci.Hop(
        addressOf(folder),
        link(folder + "/current").orElse(null),
        link(folder + "/max").orElse(null),
        isSwitchPort
            ? files
                .bytes(folder + "/config", PcieAcs.CONFIG_BYTES)
                .flatMap(PcieAcs::redirectsPeerTraffic)
                .orElse(null)
            : null);
  }

  private Optional<Pci.Link> link(String prefix) {
    return files
        .count(prefix + "_link_width")
        .filter(lanes -> lanes >= 1 && lanes <= 32)
        .flatMap(
            lanes ->
                files
                    .number(prefix + "_link_speed")
                    .filter(speed -> speed > 0)
                    .map(speed -> new Pci.Link(speed, lanes.intValue())));
  }

  private Optional<Pci.Interrupts> interrupts(String function, int numaNode) {
    BitSet localCpus = new Numa(files).cpusOf(numaNode);
    List<BitSet> targets =
        files.list(function + "/msi_irqs").stream()
            .flatMap(irq -> files.text("proc/irq/" + irq + "/smp_affinity_list").stream())
            .map(Numa::parseList)
            .toList();
    return targets.isEmpty() || localCpus.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new Pci.Interrupts(
                targets.size(), (int) targets.stream().filter(localCpus::intersects).count()));
  }

  private Optional<String> driverAt(String folder) {
    return files.field(folder + "/uevent", "DRIVER=");
  }

  private Optional<String> idAt(String folder) {
    return files
        .count(folder + "/vendor")
        .flatMap(
            vendor ->
                files
                    .count(folder + "/device")
                    .map(device -> "%04x:%04x".formatted(vendor, device)));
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

  private static String addressOf(String folder) {
    return folder.substring(folder.lastIndexOf('/') + 1);
  }

  private static String functionOf(String device) {
    return SysfsPorts.DEVICES + device + "/device";
  }
}
