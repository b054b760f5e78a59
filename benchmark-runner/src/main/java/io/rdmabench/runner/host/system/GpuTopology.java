package io.rdmabench.runner.host.system;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import io.rdmabench.crds.spec.MemorySpec;
import io.rdmabench.model.measurement.GpuMemory.Distance;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.ffm.gpu.GpuBuffer.GpuChoice;
import io.rdmabench.runner.ffm.gpu.GpuDriver.GpuDevice;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Pairs cards with GPUs by their distance in the PCI tree. */
public record GpuTopology(SystemFiles files) {
  /**
   * The location of a PCI function. The path leads down from its host bridge, and is empty for a
   * device that is not on the bus.
   */
  private record PciLocation(List<String> path, Optional<Double> numaNode) {
    int sharedHops(PciLocation other) {
      int firstDifference = Arrays.mismatch(path.toArray(), other.path.toArray());
      return firstDifference < 0 ? path.size() : firstDifference;
    }

    Distance distanceTo(PciLocation other) {
      boolean numaKnown = numaNode.isPresent() && other.numaNode.isPresent();
      // A virtual machine may hang the devices of all NUMA nodes on one bridge.
      if (numaKnown && !numaNode.equals(other.numaNode)) {
        return Distance.OtherNumaNode;
      }
      return switch (sharedHops(other)) {
        case 0 -> numaKnown ? Distance.SameNumaNode : Distance.Unknown;
        case 1 -> Distance.SameHostBridge;
        default -> Distance.SameSwitch;
      };
    }
  }

  /** Returns the requested GPU, or else the nearest. */
  public GpuChoice chooseGpu(
      String device, List<GpuDevice> gpus, MemorySpec.@Nullable Gpu requested) {
    if (gpus.isEmpty()) {
      throw MeasurementException.setup(
          "The GPU driver lists no GPU.",
          "Check nvidia-smi or rocminfo, and any variable that ends in _VISIBLE_DEVICES.");
    }
    GpuDevice gpu = requested == null ? nearestFor(device, gpus) : named(requested, gpus);
    return new GpuChoice(gpu, card(device).distanceTo(locationOf(gpu)));
  }

  private static GpuDevice named(MemorySpec.Gpu requested, List<GpuDevice> gpus) {
    String address = requested.pciAddress();
    for (GpuDevice gpu : gpus) {
      if (address == null ? Objects.equals(requested.index(), gpu.index()) : isAt(gpu, address)) {
        return gpu;
      }
    }
    String listed =
        gpus.stream()
            .map(gpu -> "%d (%s)".formatted(gpu.index(), gpu.pciAddress()))
            .collect(joining(", "));
    throw MeasurementException.setup(
        "There is no GPU %s. The driver lists: %s."
            .formatted(address == null ? requested.index() : address, listed),
        "Name one of those in memory.gpu, or leave it out to take the nearest.");
  }

  /**
   * Compares addresses without their leading zeros: nvidia-smi writes the domain with eight digits,
   * and lspci omits domain 0.
   */
  private static boolean isAt(GpuDevice gpu, String address) {
    String zeros = "^[0:]+";
    return gpu.pciAddress()
        .replaceFirst(zeros, "")
        .equalsIgnoreCase(address.replaceFirst(zeros, ""));
  }

  /**
   * Returns a card's nearest GPU. Cards with the same nearest GPUs divide them in bus order, so
   * that concurrent rails do not share one GPU's link. Only cards of the same model count, which
   * keeps a storage card from shifting the rails.
   */
  private GpuDevice nearestFor(String device, List<GpuDevice> gpus) {
    Map<GpuDevice, PciLocation> locations =
        gpus.stream().collect(toMap(gpu -> gpu, this::locationOf));
    List<GpuDevice> nearest = nearest(card(device), locations);
    List<String> competitors =
        Stream.concat(Stream.of(device), files.list(SystemFiles.RDMA_DEVICES).stream())
            .filter(
                other ->
                    model(other).equals(model(device))
                        && nearest(card(other), locations).equals(nearest))
            .map(this::slot)
            .distinct()
            .sorted()
            .toList();
    return nearest.get(competitors.indexOf(slot(device)) * nearest.size() / competitors.size());
  }

  private static List<GpuDevice> nearest(PciLocation card, Map<GpuDevice, PciLocation> gpus) {
    Comparator<PciLocation> nearerFirst =
        comparing(card::distanceTo).thenComparingInt(gpu -> -card.sharedHops(gpu));
    PciLocation best = Collections.min(gpus.values(), nearerFirst);
    return gpus.entrySet().stream()
        .filter(gpu -> nearerFirst.compare(gpu.getValue(), best) == 0)
        .map(Map.Entry::getKey)
        .sorted(comparing(GpuDevice::pciAddress).thenComparingInt(GpuDevice::index))
        .toList();
  }

  /** Identifies a card by its physical function, which its virtual functions share. */
  private String slot(String device) {
    List<String> path = card(device).path();
    return path.isEmpty() ? device : path.getLast();
  }

  private List<Optional<String>> model(String device) {
    String function = new PciBus(files).physicalFunctionOf(device);
    return List.of(files.text(function + "/vendor"), files.text(function + "/device"));
  }

  private PciLocation card(String device) {
    return locationAt(new PciBus(files).physicalFunctionOf(device));
  }

  private PciLocation locationOf(GpuDevice gpu) {
    return locationAt("sys/bus/pci/devices/" + gpu.pciAddress());
  }

  private PciLocation locationAt(String function) {
    return new PciLocation(
        files.resolved(function).stream()
            .flatMap(path -> Stream.of(path.toString().split("/", -1)))
            .dropWhile(name -> !name.matches("pci\\p{XDigit}{4,}:\\p{XDigit}{2}"))
            .toList(),
        files.number(function + "/numa_node").filter(node -> node >= 0));
  }
}
