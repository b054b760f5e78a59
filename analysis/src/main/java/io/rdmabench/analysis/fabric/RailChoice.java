package io.rdmabench.analysis.fabric;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.summingDouble;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.analysis.findings.Reason;
import io.rdmabench.analysis.findings.Subject;
import io.rdmabench.analysis.findings.Words;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.plan.Rail;
import io.rdmabench.crds.host.Host;
import io.rdmabench.crds.host.Port;
import io.rdmabench.crds.report.Finding;
import io.rdmabench.crds.units.Figures;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Seats each node's ports on the rails: those declared, or else those found. */
final class RailChoice {
  /** By place on the bus, which unlike a device's name does not depend on the order of probing. */
  static final Comparator<Port> BUS_ORDER =
      comparing(RailChoice::pciAddress)
          .thenComparing(Port::device, Words.NATURAL_ORDER)
          .thenComparingInt(Port::port);

  private RailChoice() {}

  static List<Seat> seats(Plan plan, List<Host> hosts, Consumer<Finding> findings) {
    if (hosts.stream().allMatch(host -> host.ports().isEmpty())) {
      hosts.stream()
          .findFirst()
          .ifPresent(
              first ->
                  findings.accept(
                      Reason.NoDevice.about(
                          Subject.RUN,
                          ("No RDMA device was found on %s. "
                                      .formatted(
                                          Words.list(hosts.stream().map(Host::node).toList()))
                                  + String.join(" ", first.unreadable()))
                              .strip(),
                          "Check that ibv_devices lists a device there, and that the ib_uverbs"
                              + " module is loaded.")));
      return List.of();
    }
    List<Seat> seats =
        plan.rails().isEmpty()
            ? FoundRails.seats(hosts, plan.policy().resourceName(), findings)
            : DeclaredRails.seats(plan.rails(), hosts, findings);
    noteLeftOut(hosts, seats, findings);
    return seats;
  }

  /** Where a plugin names the functions that it granted, the rest are other people's. */
  static List<Port> granted(Host host, @Nullable String resourceName) {
    Optional<List<String>> grant = Optional.ofNullable(resourceName).flatMap(host::grantOf);
    return host.ports().stream()
        .filter(port -> grant.map(functions -> functions.contains(pciAddress(port))).orElse(true))
        .sorted(BUS_ORDER)
        .toList();
  }

  /**
   * The kind of port whose active links add up to most bandwidth. A card always beats a software
   * device.
   */
  static Optional<String> bestKind(Stream<Port> ports) {
    Map<String, Double> gbps =
        ports
            .filter(RailChoice::isActive)
            .collect(
                groupingBy(
                    RailChoice::kindOf,
                    TreeMap::new,
                    summingDouble(
                        port ->
                            port.card().software()
                                ? 1e-6
                                : requireNonNullElse(port.dataRateGbps(), 1e-3))));
    return gbps.entrySet().stream().max(Map.Entry.comparingByValue()).map(Map.Entry::getKey);
  }

  static String kindOf(Port port) {
    return port.card().model() + " " + port.linkLayer();
  }

  static boolean isActive(Port port) {
    return port.state() == Port.State.Active;
  }

  static String pciAddress(Port port) {
    return port.card().pci() == null ? "" : port.card().pci().address();
  }

  static Finding portDown(Seat seat) {
    return Reason.PortDown.about(
        seat.subject(),
        "%s is %s, not Active. The node's active ports: %s."
            .formatted(seat.label(), seat.port().state(), activePorts(seat.host())),
        seat.port().state() == Port.State.Initializing
            ? "The link is up, but no subnet manager has configured it. Start one, such as opensm."
            : "Check its cable and its switch port, or choose an active port.");
  }

  static Finding railMissing(Host host, Rail rail) {
    return Reason.RailMissing.about(
        Subject.node(host.node()).onRail(rail.name()),
        "%s has no port for %s, which other nodes have. Its active ports: %s."
            .formatted(host.node(), rail.name(), activePorts(host)),
        "Check lspci and the kernel log for a card that has gone. If the nodes are meant to differ,"
            + " declare the rails or test them apart.");
  }

  private static String activePorts(Host host) {
    return Words.list(
        host.ports().stream().filter(RailChoice::isActive).map(Port::label).toList(), 16);
  }

  private static void noteLeftOut(List<Host> hosts, List<Seat> seats, Consumer<Finding> findings) {
    Set<String> seated = seats.stream().map(Seat::label).collect(toSet());
    Map<String, Long> nodesByPort =
        hosts.stream()
            .flatMap(
                host ->
                    host.ports().stream()
                        .filter(port -> !seated.contains(host.node() + "/" + port.label())))
            .collect(
                groupingBy(
                    port ->
                        "%s (%s, %s)"
                            .formatted(
                                port.label(),
                                port.linkLayer(),
                                isActive(port) && port.dataRateGbps() != null
                                    ? Figures.gbps(port.dataRateGbps())
                                    : port.state()),
                    TreeMap::new,
                    counting()));
    if (!nodesByPort.isEmpty() && !seats.isEmpty()) {
      findings.accept(
          Reason.PortsLeftOut.about(
              Subject.RUN,
              "Not tested: %s."
                  .formatted(
                      Words.list(
                          nodesByPort.entrySet().stream()
                              .map(
                                  port ->
                                      port.getKey()
                                          + " on "
                                          + Figures.count(port.getValue(), "node"))
                              .toList())),
              "To test such a port, declare it in rails."));
    }
  }
}
