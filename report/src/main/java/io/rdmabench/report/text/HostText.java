package io.rdmabench.report.text;

import static java.util.Comparator.comparing;
import static java.util.function.Predicate.not;

import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.Pci;
import io.rdmabench.model.host.Platform;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.host.PortLink;
import io.rdmabench.report.view.HostTables;
import io.rdmabench.report.view.PartsTable;
import io.rdmabench.report.view.ReportView;
import io.rdmabench.report.view.SwitchPorts;
import io.rdmabench.report.view.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The hosts and their ports as text, for a report without tests. */
final class HostText {
  /** With more hosts there are only the kinds, and the other formats have each host. */
  private static final int MAX_HOSTS = 8;

  private HostText() {}

  static List<String> lines(ReportView view) {
    List<Host> known = view.report().hosts().stream().filter(not(Host::isOpaque)).toList();
    if (known.size() > MAX_HOSTS) {
      return summary(known);
    }
    var lines = new ArrayList<String>();
    SwitchPorts switchPorts = view.switchPorts();
    for (Host host : known) {
      lines.add("");
      lines.add(host.node() + (host.platform() == null ? "" : describe(host.platform())));
      if (!host.ports().isEmpty()) {
        ports(host).lines().forEach(line -> lines.add("  " + line));
        Table<?> parts = PartsTable.of(host, switchPorts);
        if (!parts.isEmpty()) {
          parts.lines().forEach(line -> lines.add("  " + line));
        }
        Set<String> unknown = unknownFacts(host);
        if (!unknown.isEmpty()) {
          lines.add("  Unknown: " + String.join(", ", unknown) + ".");
        }
      }
    }
    if (known.size() > 1) {
      lines.addAll(kinds(known));
    }
    return lines;
  }

  private static List<String> summary(List<Host> hosts) {
    var lines = new ArrayList<>(kinds(hosts));
    var unknown = new TreeSet<String>(String.CASE_INSENSITIVE_ORDER);
    hosts.forEach(host -> unknown.addAll(unknownFacts(host)));
    if (!unknown.isEmpty()) {
      lines.add("Unknown on some or all: " + String.join(", ", unknown) + ".");
    }
    lines.add("Each of the %d nodes is in -o json and -o html.".formatted(hosts.size()));
    return lines;
  }

  /**
   * What differs between the hosts: a row for each kind of machine and of port, the rarest first.
   */
  private static List<String> kinds(List<Host> hosts) {
    return Stream.of(HostTables.machineKinds(hosts), HostTables.portKinds(hosts))
        .filter(table -> !table.isEmpty())
        .flatMap(table -> Stream.concat(Stream.of(""), table.lines().stream()))
        .toList();
  }

  private static String describe(Platform platform) {
    var facts = new StringJoiner(", ", ": ", "").setEmptyValue("");
    if (platform.kernel() != null) {
      facts.add("Linux " + platform.kernel());
    }
    if (!platform.numaNodes().isEmpty()) {
      facts.add(Figures.count(platform.numaNodes().size(), "NUMA node"));
    }
    if (!platform.governors().isEmpty()) {
      facts.add("governor " + Words.list(platform.governors()));
    }
    var idle = platform.deepestIdleState();
    if (idle != null) {
      facts.add("idle down to %s (%d µs)".formatted(idle.name(), idle.wakeMicros()));
    }
    return facts.toString();
  }

  private static Table<?> ports(Host host) {
    var ports = host.ports().stream().sorted(comparing(Port::label, Words.NATURAL_ORDER)).toList();
    var table = new Table<>(ports);
    table
        .text("PORT", Port::label)
        .text("STATE", Port::stateLabel)
        .text("LINK", Port::linkLayer)
        .text("ONLY FOR", port -> port.role() == null ? null : port.role().label())
        .text("RATE", port -> port.hasHardwareRate() ? port.rateLabel() : null)
        .number("MTU", port -> port.mtuBytes() == 0 ? null : port.mtuBytes())
        .text("CARD", port -> port.card().software() ? "software" : port.card().model())
        .text("FIRMWARE", port -> port.card().software() ? null : port.card().firmware())
        .part(port -> port.card().pci())
        .text("PCI", Pci::address)
        .text("PCIE", pci -> pci.currentLink().map(Pci.Link::label).orElse(null))
        .number("NUMA", Pci::numaNode);
    table.part(Port::link).text("INTERFACE", PortLink::networkInterface);
    return table
        .part(port -> host.resourceUsageOf(port.device()).orElse(null))
        .number("QPS", usage -> usage.inUse().queuePairs());
  }

  /** What could not be read. It is listed so that the lack of a finding is not taken for health. */
  private static Set<String> unknownFacts(Host host) {
    Map<String, Boolean> known = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    BiConsumer<String, Boolean> check =
        (fact, read) -> known.merge(fact, read, Boolean::logicalAnd);
    for (Port port : host.carryingUserTraffic().ports()) {
      Pci pci = port.card().pci();
      PortLink link = port.link();
      check.accept("counters", port.counters() != null);
      check.accept("MTU", port.mtuBytes() != 0);
      if (!port.card().software()) {
        check.accept("ACS", pci != null && knowsAcs(pci.path()));
        check.accept("IOMMU", pci != null && pci.iommu() != null);
        check.accept("PCIe links", pci != null && pci.currentLink().isPresent());
        check.accept("pause", !port.usesRoce() || (link != null && link.pause() != null));
        check.accept("PFC", !port.usesRoce() || (link != null && link.pfcPriorities() != null));
      }
    }
    Platform platform = host.platform();
    check.accept(
        "power settings",
        platform != null
            && (!platform.governors().isEmpty() || platform.deepestIdleState() != null));
    check.accept("kernel log", host.kernelLog() != null);
    check.accept("queue pairs in use", host.resourceUsage() != null);
    known.values().removeIf(isKnown -> isKnown);
    return known.keySet();
  }

  private static boolean knowsAcs(List<Pci.Hop> path) {
    return IntStream.range(0, path.size())
        .filter(hop -> Pci.isSwitchPort(hop, path.size()))
        .allMatch(hop -> path.get(hop).redirectsPeerTraffic() != null);
  }
}
