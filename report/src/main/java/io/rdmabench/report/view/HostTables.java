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
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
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
    hosts.forEach(
        host -> host.ports().forEach(port -> ports.put(host.node() + "/" + port.label(), port)));
    return kinds("Ports", ports, portColumns());
  }

  /** A row for each kind of machine. */
  public static Table<?> machineKinds(List<Host> hosts) {
    Map<String, Platform> machines = new LinkedHashMap<>();
    hosts.forEach(
        host ->
            Optional.ofNullable(host.platform())
                .ifPresent(each -> machines.put(host.node(), each)));
    return kinds(
        "Nodes",
        machines,
        List.of(
            new Column<>("Kernel", Platform::kernel),
            new Column<>("Hypervisor", Platform::hypervisor),
            new Column<>(
                "NUMA nodes", each -> each.numaNodes().isEmpty() ? null : each.numaNodes().size()),
            new Column<>("Governor", each -> String.join(", ", each.governors())),
            new Column<>(
                "Deepest sleep",
                Table.optional(
                    Platform::deepestIdleState,
                    idle -> "%s, %d µs".formatted(idle.name(), idle.wakeMicros()))),
            new Column<>(
                "CPU limit",
                Table.optional(
                    Platform::cpuLimitCores, cores -> Figures.number(cores) + " cores"))));
  }

  /** One host's ports, and the resources in use on its devices, as far as it has any. */
  public static List<Table<?>> details(Host host) {
    var ports = new Table<>(host.ports()).text("Port", Port::label);
    portColumns().forEach(column -> ports.text(column.heading(), column.value()));
    ports
        .text("Address", pci(Pci::address))
        .text("NUMA", pci(Pci::numaNode))
        .text("IOMMU", pci(Pci::iommu))
        .text("Interface", Table.optional(Port::link, PortLink::networkInterface))
        .text("PFC", Table.optional(Port::link, PortLink::pfcPriorities))
        .text("Counters above zero", port -> counters(port.counters()));
    var usage =
        new Table<>(requireNonNullElse(host.census(), List.<ResourceUsage>of()))
            .text("Device", ResourceUsage::device);
    for (ResourceUsage.Kind kind : ResourceUsage.Kind.values()) {
      usage.number(
          Character.toUpperCase(kind.noun().charAt(0)) + kind.noun().substring(1) + "s",
          device ->
              device.inUse().count(kind)
                  + (device.limits() == null ? "" : " of " + device.limits().count(kind)));
    }
    usage.text(
        "Held by",
        device ->
            device.owners() == null
                ? "unknown"
                : Words.list(
                    device.owners().stream().map(ResourceUsage.Owner::label).toList(), MAX_NAMES));
    return Stream.<Table<?>>of(ports, usage).filter(table -> !table.isEmpty()).toList();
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

  /** A column of one fact about a port's PCI device, which is blank if it has none. */
  public static Function<Port, @Nullable Object> pci(Function<Pci, @Nullable Object> fact) {
    return Table.optional(port -> port.card().pci(), fact);
  }

  private record Column<T>(String heading, Function<T, @Nullable Object> value) {}

  private static List<Column<Port>> portColumns() {
    return List.of(
        new Column<>("State", Port::stateLabel),
        new Column<>("Link", port -> link(port) + lanes(port.link())),
        new Column<>("MTU", port -> port.mtuBytes() == 0 ? null : port.mtuBytes()),
        new Column<>("Card", port -> port.card().software() ? "software" : port.card().model()),
        new Column<>("Firmware", port -> port.card().software() ? null : port.card().firmware()),
        new Column<>("PCIe", HostTables::pcie));
  }

  /**
   * Gives one row to all items that are equal in every column, with the rarest kind first. An item
   * of which nothing is known is left out.
   */
  private static <T> Table<?> kinds(String noun, Map<String, T> byName, List<Column<T>> columns) {
    Map<List<String>, List<String>> namesByCells = new LinkedHashMap<>();
    byName.forEach(
        (name, item) ->
            namesByCells
                .computeIfAbsent(
                    columns.stream()
                        .map(column -> Objects.toString(column.value().apply(item), ""))
                        .toList(),
                    _ -> new ArrayList<>())
                .add(name));
    namesByCells.remove(Collections.nCopies(columns.size(), ""));
    var table =
        new Table<>(
                namesByCells.entrySet().stream()
                    .sorted(comparingInt(kind -> kind.getValue().size()))
                    .toList())
            .number(noun, kind -> kind.getValue().size());
    columns.forEach(
        column -> table.text(column.heading(), kind -> kind.getKey().get(columns.indexOf(column))));
    return table.text("Which", kind -> Words.list(kind.getValue(), MAX_NAMES));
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
    Optional<Pci.Link> trained = pci.currentLink();
    return trained.map(Pci.Link::label).orElse("unknown")
        + pci.maxLink()
            .filter(able -> !trained.equals(Optional.of(able)))
            .map(able -> ", can do " + able.label())
            .orElse("");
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
