package io.rdmabench.report.text;

import static java.util.Comparator.comparing;

import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.Pci;
import io.rdmabench.model.host.Platform;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.host.PortLink;
import io.rdmabench.report.view.HostTables;
import io.rdmabench.report.view.Table;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.IntStream;

/** The hosts and their ports as text, for a report without tests. */
final class HostText {
  /** With more hosts, the findings say what differs, and the other formats have the rest. */
  private static final int MAX_HOSTS = 8;

  private HostText() {}

  static List<String> lines(List<Host> hosts) {
    var lines = new ArrayList<String>();
    for (Host host : hosts.stream().filter(host -> !host.isOpaque()).limit(MAX_HOSTS).toList()) {
      lines.add("");
      lines.add(host.node() + (host.platform() == null ? "" : describe(host.platform())));
      if (!host.ports().isEmpty()) {
        ports(host).lines().forEach(line -> lines.add("  " + line));
        List<String> unknown = unknownFacts(host);
        if (!unknown.isEmpty()) {
          lines.add("  Unknown: " + String.join(", ", unknown) + ".");
        }
      }
    }
    if (hosts.size() > MAX_HOSTS) {
      lines.add("");
      lines.add("%d more nodes are in -o json and -o html.".formatted(hosts.size() - MAX_HOSTS));
    }
    return lines;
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

  private static Table<Port> ports(Host host) {
    return new Table<>(
            host.ports().stream().sorted(comparing(Port::label, Words.NATURAL_ORDER)).toList())
        .text("PORT", Port::label)
        .text("STATE", Port::stateLabel)
        .text("LINK", Port::linkLayer)
        .text("RATE", port -> port.hasHardwareRate() ? port.rateLabel() : null)
        .number("MTU", port -> port.mtuBytes() == 0 ? null : port.mtuBytes())
        .text("CARD", port -> port.card().software() ? "software" : port.card().model())
        .text("FIRMWARE", port -> port.card().software() ? null : port.card().firmware())
        .text("PCI", HostTables.pci(Pci::address))
        .text("PCIE", HostTables.pci(pci -> pci.currentLink().map(Pci.Link::label).orElse(null)))
        .number("NUMA", HostTables.pci(Pci::numaNode))
        .text("INTERFACE", Table.optional(Port::link, PortLink::networkInterface))
        .number(
            "QPS",
            port ->
                host.resourceUsageOf(port.device())
                    .map(usage -> usage.inUse().queuePairs())
                    .orElse(null));
  }

  /** What could not be read. It is listed so that the lack of a finding is not taken for health. */
  private static List<String> unknownFacts(Host host) {
    List<Port> cards = host.ports().stream().filter(port -> !port.card().software()).toList();
    List<Optional<Pci>> pci =
        cards.stream().map(port -> Optional.ofNullable(port.card().pci())).toList();
    List<Optional<PortLink>> roce =
        cards.stream()
            .filter(Port::usesRoce)
            .map(port -> Optional.ofNullable(port.link()))
            .toList();
    Platform platform = host.platform();
    Map<String, Boolean> known = new LinkedHashMap<>();
    known.put("ACS", pci.stream().allMatch(each -> each.filter(HostText::knowsAcs).isPresent()));
    known.put("counters", host.ports().stream().allMatch(port -> port.counters() != null));
    known.put("IOMMU", pci.stream().allMatch(each -> each.map(Pci::iommu).isPresent()));
    known.put("kernel log", host.kernelLog() != null);
    known.put("MTU", host.ports().stream().allMatch(port -> port.mtuBytes() != 0));
    known.put("pause", roce.stream().allMatch(link -> link.map(PortLink::pause).isPresent()));
    known.put(
        "PCIe links", pci.stream().allMatch(each -> each.flatMap(Pci::currentLink).isPresent()));
    known.put("PFC", roce.stream().allMatch(link -> link.map(PortLink::pfcPriorities).isPresent()));
    known.put(
        "power settings",
        platform != null
            && (!platform.governors().isEmpty() || platform.deepestIdleState() != null));
    known.put("queue pairs in use", host.census() != null);
    known.values().removeIf(isKnown -> isKnown);
    return List.copyOf(known.keySet());
  }

  private static boolean knowsAcs(Pci pci) {
    List<Pci.Hop> path = pci.path();
    return IntStream.range(0, path.size())
        .noneMatch(
            hop ->
                Pci.isSwitchPort(hop, path.size()) && path.get(hop).redirectsPeerTraffic() == null);
  }
}
