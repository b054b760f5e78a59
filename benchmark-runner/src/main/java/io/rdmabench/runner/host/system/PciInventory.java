package io.rdmabench.runner.host.system;

import static java.util.stream.Collectors.toSet;

import io.rdmabench.model.host.Pci;
import io.rdmabench.model.host.Platform;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Looks over all PCI functions for GPUs, and for adapters that have no RDMA device. */
public record PciInventory(SystemFiles files) {
  private static final String FUNCTIONS = "sys/bus/pci/devices/";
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

  /**
   * Returns the adapters that lack an RDMA device but should have one, judging by their class,
   * their vendor, or a working adapter of the same model. In an Ethernet bond, one function has the
   * device for both.
   */
  public List<Platform.Adapter> adaptersWithoutDevice() {
    var bus = new PciBus(files);
    List<String> adapters = functions().filter(this::isPhysicalAdapter).toList();
    var working = new HashSet<String>();
    for (String address : adapters) {
      // The directory exists, though empty, when the device is in another network namespace.
      if (files.exists(FUNCTIONS + address + "/infiniband")) {
        working.add(address);
      }
    }
    for (String device : files.list(SystemFiles.RDMA_DEVICES)) {
      bus.foldersToRoot(device).stream().limit(1).map(PciBus::addressOf).forEach(working::add);
    }
    Set<String> workingSlots = working.stream().map(Pci::slotOf).collect(toSet());
    Set<String> workingModels =
        working.stream()
            .flatMap(address -> bus.idAt(FUNCTIONS + address).stream())
            .collect(toSet());
    var bySlot = new LinkedHashMap<String, Platform.Adapter>();
    for (String address : adapters) {
      Optional<String> id = bus.idAt(FUNCTIONS + address);
      boolean rdmaModel =
          vendorOf(address) == MELLANOX || id.filter(workingModels::contains).isPresent();
      boolean needsDevice =
          FABRIC_CLASSES.contains(classOf(address))
              || (rdmaModel && !workingSlots.contains(Pci.slotOf(address)));
      if (needsDevice && !working.contains(address)) {
        String driver = bus.driverAt(FUNCTIONS + address).orElse(null);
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

  private Stream<String> functions() {
    return files.list(FUNCTIONS).stream().filter(PciBus.IS_ADDRESS);
  }

  private long classOf(String address) {
    return files.count(FUNCTIONS + address + "/class").orElse(0L) >> Byte.SIZE;
  }

  private long vendorOf(String address) {
    return files.count(FUNCTIONS + address + "/vendor").orElse(0L);
  }
}
