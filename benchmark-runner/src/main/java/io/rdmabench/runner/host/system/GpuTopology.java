package io.rdmabench.runner.host.system;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import io.rdmabench.crds.spec.MemorySpec;
import io.rdmabench.model.measurement.GpuMemory.Distance;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.ffm.gpu.GpuDriver.GpuDevice;
import io.rdmabench.runner.ffm.verbs.GpuBuffer.GpuChoice;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Pairs cards with GPUs by their places on the PCI bus. */
public record GpuTopology(SystemFiles files) {
  private static final String CARDS = "sys/class/infiniband/";

  /**
   * A PCI function: the way down to it from its host bridge, which is empty if it is not on the
   * bus.
   */
  private record PciLocation(List<String> path, Optional<Double> numaNode) {
    int sharedHops(PciLocation other) {
      int hops = 0;
      while (hops < Math.min(path.size(), other.path.size())
          && path.get(hops).equals(other.path.get(hops))) {
        hops++;
      }
      return hops;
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

  /** The GPU that was asked for, or else the nearest. */
  public GpuChoice chooseGpu(String device, List<GpuDevice> gpus, MemorySpec.@Nullable Gpu asked) {
    if (gpus.isEmpty()) {
      throw MeasurementException.setup(
          "The GPU driver lists no GPU.",
          "Check nvidia-smi or rocminfo, and any variable that ends in _VISIBLE_DEVICES.");
    }
    GpuDevice gpu = asked == null ? nearestFor(device, gpus) : named(asked, gpus);
    return new GpuChoice(gpu, card(device).distanceTo(locationOf(gpu)));
  }

  private static GpuDevice named(MemorySpec.Gpu asked, List<GpuDevice> gpus) {
    String address = asked.pciAddress();
    return gpus.stream()
        .filter(
            gpu ->
                address == null ? Objects.equals(asked.index(), gpu.index()) : isAt(gpu, address))
        .findFirst()
        .orElseThrow(
            () ->
                MeasurementException.setup(
                    "There is no GPU %s. The driver lists: %s."
                        .formatted(
                            address == null ? asked.index() : address,
                            gpus.stream()
                                .map(gpu -> "%d (%s)".formatted(gpu.index(), gpu.pciAddress()))
                                .collect(joining(", "))),
                    "Name one of those in memory.gpu, or leave it out to take the nearest."));
  }

  /** nvidia-smi writes the domain with eight digits, and lspci leaves it out when it is 0. */
  private static boolean isAt(GpuDevice gpu, String address) {
    String zeros = "^[0:]+";
    return gpu.pciAddress()
        .replaceFirst(zeros, "")
        .equalsIgnoreCase(address.replaceFirst(zeros, ""));
  }

  /**
   * Cards that have the same nearest GPUs share them out in bus order, so that rails which run at
   * once do not meet on one GPU's link. Only cards of one model count, which keeps a storage card
   * from shifting the rails.
   */
  private GpuDevice nearestFor(String device, List<GpuDevice> gpus) {
    Map<GpuDevice, PciLocation> places = gpus.stream().collect(toMap(gpu -> gpu, this::locationOf));
    List<GpuDevice> nearest = nearest(card(device), places);
    List<String> rivals =
        Stream.concat(Stream.of(device), files.list(CARDS).stream())
            .filter(
                other ->
                    model(other).equals(model(device))
                        && nearest(card(other), places).equals(nearest))
            .map(this::slot)
            .distinct()
            .sorted()
            .toList();
    return nearest.get(rivals.indexOf(slot(device)) * nearest.size() / rivals.size());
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

  /** What sets a card apart from its rivals. The virtual functions of one port are one card. */
  private String slot(String device) {
    List<String> path = card(device).path();
    return path.isEmpty() ? device : path.getLast();
  }

  private List<Optional<String>> model(String device) {
    return List.of(
        files.text(function(device) + "/vendor"), files.text(function(device) + "/device"));
  }

  private PciLocation card(String device) {
    return locationAt(function(device));
  }

  private PciLocation locationOf(GpuDevice gpu) {
    return locationAt("sys/bus/pci/devices/" + gpu.pciAddress());
  }

  private String function(String device) {
    String own = CARDS + device + "/device";
    return files.resolved(own + "/physfn").isPresent() ? own + "/physfn" : own;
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
