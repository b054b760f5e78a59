package io.rdmabench.report.text;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.joining;

import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.Pci;
import io.rdmabench.model.host.Platform;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.host.PortLink;
import io.rdmabench.report.view.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Hosts for people, in a report that measured nothing. */
final class HostText {
  /** Beyond this, the findings say what differs, and the other formats have the rest. */
  private static final int MAX_HOSTS = 8;

  private HostText() {}

  static List<String> lines(List<Host> hosts) {
    var lines = new ArrayList<String>();
    for (Host host : hosts.stream().filter(host -> !host.isOpaque()).limit(MAX_HOSTS).toList()) {
      lines.addAll(
          List.of(
              "",
              host.node()
                  + Optional.ofNullable(host.platform())
                      .map(HostText::platform)
                      .filter(facts -> !facts.isEmpty())
                      .map(facts -> ": " + facts)
                      .orElse("")));
      if (!host.ports().isEmpty()) {
        ports(host).lines().forEach(line -> lines.add("  " + line));
        unknown(host).ifPresent(what -> lines.add("  Unknown: " + what + "."));
      }
    }
    if (hosts.size() > MAX_HOSTS) {
      lines.addAll(
          List.of(
              "", "%d more nodes are in -o json and -o html.".formatted(hosts.size() - MAX_HOSTS)));
    }
    return lines;
  }

  private static String platform(Platform platform) {
    return Stream.of(
            Optional.ofNullable(platform.kernel()).map(release -> "Linux " + release),
            Optional.of(platform.numaNodes().size())
                .filter(count -> count > 0)
                .map(count -> Figures.count(count, "NUMA node")),
            Optional.of(platform.governors())
                .filter(governors -> !governors.isEmpty())
                .map(governors -> "governor " + Words.list(governors)),
            Optional.ofNullable(platform.deepestIdleState())
                .map(
                    state -> "idle down to %s (%d µs)".formatted(state.name(), state.wakeMicros())))
        .flatMap(Optional::stream)
        .collect(joining(", "));
  }

  private static Table<Port> ports(Host host) {
    return new Table<>(
            host.ports().stream().sorted(comparing(Port::label, Words.NATURAL_ORDER)).toList())
        .text("PORT", Port::label)
        .text("STATE", Port::stateLabel)
        .text("LINK", port -> port.linkLayer().name())
        .text(
            "RATE",
            port -> port.dataRateGbps() == null || port.card().software() ? "" : port.rateLabel())
        .number("MTU", port -> port.mtuBytes() == 0 ? "" : String.valueOf(port.mtuBytes()))
        .text("CARD", port -> port.card().software() ? "software" : port.card().model())
        .text(
            "FIRMWARE",
            port -> port.card().software() ? "" : Objects.toString(port.card().firmware(), ""))
        .text("PCI", port -> pci(port).map(Pci::address).orElse(""))
        .text("PCIE", port -> pci(port).flatMap(Pci::currentLink).map(Pci.Link::label).orElse(""))
        .number("NUMA", port -> pci(port).map(Pci::numaNode).map(String::valueOf).orElse(""))
        .text(
            "INTERFACE",
            port -> Optional.ofNullable(port.link()).map(PortLink::networkInterface).orElse(""))
        .number(
            "QPS",
            port ->
                host.resourceUsageOf(port.device())
                    .map(census -> String.valueOf(census.inUse().queuePairs()))
                    .orElse(""));
  }

  /** So that the lack of a finding is not taken for health. */
  private static Optional<String> unknown(Host host) {
    List<Port> cards = host.ports().stream().filter(port -> !port.card().software()).toList();
    var missing = new ArrayList<String>();
    List<Port> roce = cards.stream().filter(Port::usesRoce).toList();
    Map.of(
            "ACS",
            cards.stream().anyMatch(port -> pci(port).filter(HostText::knowsAcs).isEmpty()),
            "IOMMU",
            cards.stream().anyMatch(port -> pci(port).map(Pci::iommu).isEmpty()),
            "PCIe links",
            cards.stream().anyMatch(port -> pci(port).flatMap(Pci::currentLink).isEmpty()),
            "counters",
            host.ports().stream().anyMatch(port -> port.counters() == null),
            "MTU",
            host.ports().stream().anyMatch(port -> port.mtuBytes() == 0),
            "kernel log",
            host.kernelLog() == null,
            "queue pairs in use",
            host.census() == null,
            "power settings",
            host.platform() == null
                || (host.platform().governors().isEmpty()
                    && host.platform().deepestIdleState() == null),
            "pause",
            roce.stream().anyMatch(port -> port.link() == null || port.link().pause() == null),
            "PFC",
            roce.stream()
                .anyMatch(port -> port.link() == null || port.link().pfcPriorities() == null))
        .forEach(
            (what, unknown) -> {
              if (unknown) {
                missing.add(what);
              }
            });
    missing.sort(String.CASE_INSENSITIVE_ORDER);
    return Optional.of(String.join(", ", missing)).filter(_ -> !missing.isEmpty());
  }

  private static boolean knowsAcs(Pci pci) {
    List<Pci.Hop> path = pci.path();
    return IntStream.range(0, path.size())
        .noneMatch(
            hop ->
                Pci.isSwitchPort(hop, path.size()) && path.get(hop).redirectsPeerTraffic() == null);
  }

  private static Optional<Pci> pci(Port port) {
    return Optional.ofNullable(port.card().pci());
  }
}
