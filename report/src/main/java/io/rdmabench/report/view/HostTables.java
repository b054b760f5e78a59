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
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the hosts are made of. What could not be read is left blank or called unknown, never zero.
 */
public final class HostTables {
  private static final int MAX_NAMED = 4;

  private static final List<Trait<Port>> PORT_TRAITS =
      List.of(
          new Trait<>("State", Port::stateLabel),
          new Trait<>("Link", port -> link(port) + lanes(port)),
          new Trait<>("MTU", port -> port.mtuBytes() == 0 ? null : port.mtuBytes()),
          new Trait<>("Card", port -> port.card().software() ? "software" : port.card().model()),
          new Trait<>("Firmware", port -> port.card().software() ? null : port.card().firmware()),
          new Trait<>("PCIe", HostTables::pcie));

  private static final List<Trait<Platform>> MACHINE_TRAITS =
      List.of(
          new Trait<>("Kernel", Platform::kernel),
          new Trait<>("Hypervisor", Platform::hypervisor),
          new Trait<>(
              "NUMA nodes",
              platform -> platform.numaNodes().isEmpty() ? null : platform.numaNodes().size()),
          new Trait<>("Governor", platform -> String.join(", ", platform.governors())),
          new Trait<>(
              "Deepest sleep",
              platform ->
                  Optional.ofNullable(platform.deepestIdleState())
                      .map(idle -> "%s, %d µs".formatted(idle.name(), idle.wakeMicros()))
                      .orElse(null)),
          new Trait<>(
              "CPU limit",
              platform ->
                  platform.cpuLimitCores() == null
                      ? null
                      : Figures.number(platform.cpuLimitCores()) + " cores"));

  private HostTables() {}

  private record Trait<T>(String heading, Function<T, @Nullable Object> value) {
    String of(T thing) {
      return Objects.toString(value.apply(thing), "");
    }
  }

  private record Named<T>(String name, T thing) {}

  /** Ports that are alike share a row, and the rarest kind comes first. */
  public static Table<?> portKinds(List<Host> hosts) {
    return kinds(
        "Ports",
        PORT_TRAITS,
        hosts.stream()
            .flatMap(
                host ->
                    host.ports().stream()
                        .map(port -> new Named<>(host.node() + "/" + port.label(), port))));
  }

  public static Table<?> machineKinds(List<Host> hosts) {
    return kinds(
        "Nodes",
        MACHINE_TRAITS,
        hosts.stream()
            .flatMap(
                host ->
                    Optional.ofNullable(host.platform()).stream()
                        .map(platform -> new Named<>(host.node(), platform)))
            .filter(
                machine ->
                    MACHINE_TRAITS.stream()
                        .anyMatch(trait -> !trait.of(machine.thing()).isEmpty())));
  }

  /** Each port of one host. */
  public static Table<?> ports(Host host) {
    Table<Port> columns = new Table<>(host.ports()).text("Port", Port::label);
    Stream.concat(
            PORT_TRAITS.stream(),
            Stream.<Trait<Port>>of(
                onBus("Address", Pci::address),
                onBus("NUMA", Pci::numaNode),
                onBus("IOMMU", Pci::iommu),
                onLink("Interface", PortLink::networkInterface),
                onLink("PFC", PortLink::pfcPriorities),
                new Trait<>("Counters above zero", HostTables::counters)))
        .forEach(trait -> columns.text(trait.heading(), trait::of));
    return columns;
  }

  /** What is in use on each device of one host. */
  public static Table<?> census(Host host) {
    Table<ResourceUsage> columns =
        new Table<>(requireNonNullElse(host.census(), List.<ResourceUsage>of()))
            .text("Device", ResourceUsage::device);
    for (ResourceUsage.Kind kind : ResourceUsage.Kind.values()) {
      columns.number(
          kind.noun().substring(0, 1).toUpperCase(Locale.ROOT) + kind.noun().substring(1) + "s",
          census ->
              census.inUse().count(kind)
                  + (census.limits() == null ? "" : " of " + census.limits().count(kind)));
    }
    return columns.text(
        "Held by",
        census ->
            census.owners() == null
                ? "unknown"
                : Words.list(
                    census.owners().stream().map(ResourceUsage.Owner::label).toList(), MAX_NAMED));
  }

  /** The link's kind and rate. A software device's rate is made up, and so left out. */
  public static String link(Port port) {
    return port.linkLayer()
        + (port.dataRateGbps() == null || port.card().software()
            ? ""
            : " at " + Figures.gbps(port.dataRateGbps()));
  }

  private static <T> Table<?> kinds(String noun, List<Trait<T>> traits, Stream<Named<T>> things) {
    List<List<Named<T>>> kinds =
        Groups.by(things, named -> traits.stream().map(trait -> trait.of(named.thing())).toList())
            .sorted(comparingInt(List::size))
            .toList();
    Table<List<Named<T>>> columns =
        new Table<>(kinds).number(noun, alike -> String.valueOf(alike.size()));
    traits.forEach(
        trait -> columns.text(trait.heading(), alike -> trait.of(alike.getFirst().thing())));
    return columns.text(
        "Which", alike -> Words.list(alike.stream().map(Named::name).toList(), MAX_NAMED));
  }

  private static Trait<Port> onBus(String heading, Function<Pci, @Nullable Object> value) {
    return new Trait<>(
        heading, port -> port.card().pci() == null ? null : value.apply(port.card().pci()));
  }

  private static Trait<Port> onLink(String heading, Function<PortLink, @Nullable Object> value) {
    return new Trait<>(heading, port -> port.link() == null ? null : value.apply(port.link()));
  }

  private static String lanes(Port port) {
    PortLink link = port.link();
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

  private static String counters(Port port) {
    Counters counters = port.counters();
    return counters == null
        ? "unknown"
        : Words.list(
            Stream.concat(
                    counters.withoutZeros().events().entrySet().stream()
                        .map(event -> event.getKey() + " " + event.getValue()),
                    counters.unknown().entrySet().stream()
                        .map(
                            gap ->
                                gap.getKey()
                                    + " "
                                    + gap.getValue().name().toLowerCase(Locale.ROOT)))
                .toList());
  }
}
