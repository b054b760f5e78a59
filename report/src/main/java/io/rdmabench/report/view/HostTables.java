package io.rdmabench.report.view;

import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNullElse;

import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.host.Counters;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.Pci;
import io.rdmabench.model.host.Platform;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.host.PortLink;
import io.rdmabench.model.host.ResourceUsage;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tables of the hosts' ports and machines. A value that could not be read is blank or "unknown",
 * never zero.
 */
public final class HostTables {
  private static final int MAX_NAMES = 4;

  private HostTables() {}

  /** A row for each kind of port. */
  public static Table<?> portKinds(List<Host> hosts) {
    Map<String, Port> ports = new LinkedHashMap<>();
    hosts.forEach(host -> host.ports().forEach(port -> ports.put(host.labelOf(port), port)));
    return kinds("Ports", ports, HostTables::addPortColumns);
  }

  /** A row for each kind of machine. */
  public static Table<?> machineKinds(List<Host> hosts) {
    Map<String, Platform> machines = new LinkedHashMap<>();
    for (Host host : hosts) {
      if (host.platform() != null) {
        machines.put(host.node(), host.platform());
      }
    }
    return kinds("Nodes", machines, HostTables::addMachineColumns);
  }

  /**
   * One host's ports, their parts, and the resources in use on its devices, as far as it has any.
   */
  public static List<Table<?>> details(Host host, SwitchPorts switchPorts) {
    Table<Port> ports = addPortColumns(new Table<>(host.ports()).text("Port", Port::label));
    Table<Pci> pci = ports.part(port -> port.card().pci());
    pci.text("Address", Pci::address).text("NUMA", Pci::numaNode).text("IOMMU", Pci::iommu);
    pci.part(Pci::transfers)
        .text("MaxPayload", Pci.Transfers::maxPayloadBytes)
        .text("MaxReadReq", Pci.Transfers::maxReadRequestBytes);
    Table<PortLink> links = ports.part(Port::link);
    links.text("Interface", PortLink::networkInterface).text("PFC", PortLink::pfcPriorities);
    ports.text("Counters above zero", port -> counters(port.counters()));
    var usage =
        new Table<>(requireNonNullElse(host.resourceUsage(), List.<ResourceUsage>of()))
            .text("Device", ResourceUsage::device);
    for (ResourceUsage.Kind kind : ResourceUsage.Kind.values()) {
      usage.number(
          Character.toUpperCase(kind.noun().charAt(0)) + kind.noun().substring(1) + "s",
          device ->
              device.inUse().count(kind)
                  + (device.limits() == null ? "" : " of " + device.limits().count(kind)));
    }
    usage.text("Held by", device -> owners(device.owners()));
    return Stream.<Table<?>>of(ports, PartsTable.of(host, switchPorts), usage)
        .filter(table -> !table.isEmpty())
        .toList();
  }

  /**
   * The link layer and the rate. A software device reports an arbitrary rate, which is left out.
   */
  public static String link(Port port) {
    return port.linkLayer()
        + (port.dataRateGbps() == null || port.card().software()
            ? ""
            : " at " + Figures.gbps(port.dataRateGbps()));
  }

  private static Table<Port> addPortColumns(Table<Port> table) {
    return table
        .text("State", Port::stateLabel)
        .text("Link", port -> link(port) + lanes(port.link()))
        .text("Only for", port -> port.role() == null ? null : port.role().label())
        .text("MTU", port -> port.mtuBytes() == 0 ? null : port.mtuBytes())
        .text("Card", port -> port.card().software() ? "software" : port.card().model())
        .text("Firmware", port -> port.card().software() ? null : port.card().firmware())
        .text("PCIe", HostTables::pcie);
  }

  private static Table<Platform> addMachineColumns(Table<Platform> table) {
    table
        .text("Kernel", Platform::kernel)
        .text("Hypervisor", Platform::hypervisor)
        .text("NUMA nodes", each -> each.numaNodes().isEmpty() ? null : each.numaNodes().size())
        .text("Governor", each -> String.join(", ", each.governors()))
        .part(Platform::deepestIdleState)
        .text("Deepest sleep", idle -> "%s, %d µs".formatted(idle.name(), idle.wakeMicros()));
    table.part(Platform::cpuLimitCores).text("CPU limit", each -> Figures.number(each) + " cores");
    return table;
  }

  /**
   * Gives one row to all items that are equal in every column, with the rarest kind first. An item
   * of which nothing is known is left out.
   */
  private static <T> Table<?> kinds(
      String noun, Map<String, T> byName, UnaryOperator<Table<T>> addColumns) {
    Map<List<Table.Cell>, List<String>> namesByRow = new LinkedHashMap<>();
    Iterator<String> names = byName.keySet().iterator();
    for (var row : addColumns.apply(new Table<>(List.copyOf(byName.values()))).rows()) {
      namesByRow.computeIfAbsent(row, _ -> new ArrayList<>()).add(names.next());
    }
    namesByRow.keySet().removeIf(row -> row.stream().allMatch(cell -> cell.text().isEmpty()));
    var table = new Table<>(namesByRow.values().stream().sorted(comparingInt(List::size)).toList());
    var _ =
        addColumns.apply(table.number(noun, List::size).part(same -> byName.get(same.getFirst())));
    return table.text("Which", same -> Words.list(same, MAX_NAMES));
  }

  private static String owners(@Nullable List<ResourceUsage.Owner> owners) {
    return owners == null
        ? "unknown"
        : Words.list(owners.stream().map(ResourceUsage.Owner::label).toList(), MAX_NAMES);
  }

  private static String lanes(@Nullable PortLink link) {
    return link == null || link.speed() == null || link.lanes() == null
        ? ""
        : " (%dX %s)".formatted(link.lanes(), link.speed());
  }

  private static String pcie(Port port) {
    Pci pci = port.card().pci();
    if (pci == null) {
      return port.card().software() ? "" : "unknown";
    }
    String current = pci.currentLink().map(Pci.Link::label).orElse("unknown");
    String max = pci.maxLink().map(Pci.Link::label).orElse(current);
    return max.equals(current) ? current : current + ", can do " + max;
  }

  private static String counters(@Nullable Counters counters) {
    if (counters == null) {
      return "unknown";
    }
    var items = new ArrayList<String>();
    counters.withoutZeros().events().forEach((name, count) -> items.add(name + " " + count));
    counters
        .unknown()
        .forEach((name, why) -> items.add(name + " " + why.name().toLowerCase(Locale.ROOT)));
    return Words.list(items);
  }
}
