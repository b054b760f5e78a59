package io.rdmabench.analysis.fabric;

import static java.util.Objects.requireNonNullElse;
import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.analysis.fabric.UntestedPort.Cause;
import io.rdmabench.analysis.plan.Rail;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.Pci;
import io.rdmabench.model.host.Port;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Accounts for each port that takes no part in a run. */
final class UntestedPorts {
  private final DevicePools pools;
  private final List<Host> hosts;
  private final Map<String, Cause> causes = new HashMap<>();
  private final Set<UntestedPort> withheld = new LinkedHashSet<>();
  private final Map<String, Long> nodesByPortOnNoRail = new TreeMap<>();

  UntestedPorts(DevicePools pools, List<Host> hosts) {
    this.pools = pools;
    this.hosts = hosts;
  }

  /** Looks for the cards that should have been among these found rails. */
  void addAround(Rail search, List<CandidatePort> found) {
    Map<String, List<Port>> seated =
        found.stream()
            .collect(
                groupingBy(
                    seat -> seat.host().node(), mapping(CandidatePort::port, Collectors.toList())));
    Optional<String> best = PortKinds.best(hosts.stream().map(Host::ports).toList());
    long railCount = found.stream().map(CandidatePort::rail).distinct().count();
    var dark = new ArrayList<List<String>>();
    for (Host host : hosts) {
      List<Port> rails = seated.getOrDefault(host.node(), List.of());
      Set<String> covered = rails.stream().map(PortSelection::physicalPort).collect(toSet());
      List<Port> granted = RailDiscovery.granted(host, search);
      List<Port> outside =
          host.ports().stream()
              .filter(
                  port ->
                      best.equals(Optional.of(PortKinds.of(port))) && PortSelection.isActive(port))
              .filter(
                  port -> !granted.contains(port) && covered.add(PortSelection.physicalPort(port)))
              .toList();
      if (pools.withheldUnits(host, search) > 0
          && (!outside.isEmpty() || !areVirtual(rails) || rails.size() < railCount)) {
        addWithheld(host, search);
      } else if (pools.plan().rails().isEmpty() && outside.size() >= rails.size()) {
        outside.forEach(port -> causes.put(label(host, port), Cause.NOT_GRANTED));
      }
      dark.add(darkPorts(host, granted, rails).map(port -> label(host, port)).toList());
    }
    // On a few nodes such a card is a spare. On most it may be a rail whose switch is down.
    if (2 * dark.stream().filter(not(List::isEmpty)).count() > hosts.size()) {
      dark.forEach(labels -> labels.forEach(label -> causes.put(label, Cause.CARD_WITHOUT_LINK)));
    }
  }

  /** Looks for the nodes whose share of the pool was too small for these declared rails. */
  void addShortOf(List<Rail> declared, List<CandidatePort> found) {
    Map<String, Long> seats =
        found.stream().collect(groupingBy(seat -> seat.host().node(), counting()));
    hosts.stream()
        .filter(
            host ->
                pools.withheldUnits(host, declared.getFirst()) > 0
                    && seats.getOrDefault(host.node(), 0L) < declared.size())
        .forEach(host -> addWithheld(host, declared.getFirst()));
  }

  void addWithheld(Host host, Rail rail) {
    withheld.add(
        new UntestedPort(
            host.node(),
            "%s of %s"
                .formatted(
                    Figures.count(pools.withheldUnits(host, rail), "unit"), rail.resourceName()),
            Cause.WITHHELD));
  }

  /**
   * A port that is down on its rail has a finding already, and a second function on a tested port
   * needs none.
   */
  List<UntestedPort> complete(List<CandidatePort> seats, List<Finding> findings) {
    var untested = new ArrayList<>(withheld);
    Set<String> accounted = new HashSet<>();
    for (CandidatePort seat : seats) {
      String node = seat.host().node();
      accounted.add(node + "/" + PortSelection.physicalPort(seat.port()));
      if (seat.port().card().obstacle() != null) {
        untested.add(new UntestedPort(node, seat.port().label(), Cause.CANNOT_BE_OPENED));
      } else if (seat.rail().spec().match() == null) {
        seat.port().bond().stream()
            .flatMap(bond -> bond.membersDown().stream())
            .forEach(
                member ->
                    untested.add(
                        new UntestedPort(
                            node, member + " of " + seat.port().label(), Cause.BOND_MEMBER_DOWN)));
      }
    }
    Set<String> faulted =
        findings.stream().map(finding -> Subject.of(finding).label()).collect(toSet());
    for (Host host : hosts) {
      host.ports().stream()
          .filter(
              port ->
                  !faulted.contains(label(host, port))
                      && accounted.add(host.node() + "/" + PortSelection.physicalPort(port)))
          .forEach(
              port -> {
                Cause cause = causes.getOrDefault(label(host, port), Cause.ON_NO_RAIL);
                untested.add(new UntestedPort(host.node(), port.label(), cause));
                if (cause == Cause.ON_NO_RAIL) {
                  nodesByPortOnNoRail.merge(describe(port), 1L, Long::sum);
                }
              });
    }
    return untested;
  }

  /** Call it after {@link #complete}. */
  Optional<Finding> onNoRail() {
    List<String> ports =
        nodesByPortOnNoRail.entrySet().stream()
            .map(
                port ->
                    port.getKey()
                        + (hosts.size() == 1
                            ? ""
                            : " on " + Figures.count(port.getValue(), "node")))
            .toList();
    return ports.isEmpty()
        ? Optional.empty()
        : Optional.of(
            Reason.PortsLeftOut.about(
                Subject.RUN,
                "On no rail, and so not tested: %s.".formatted(Words.list(ports)),
                "To test such a port, declare it in rails."));
  }

  /**
   * The cards without any link that are of the rails' kind, or are InfiniBand and could carry more
   * than rails of Ethernet. One port of each stands for its card.
   */
  private static Stream<Port> darkPorts(Host host, List<Port> granted, List<Port> rails) {
    Set<String> slots = new HashSet<>();
    List<Port> dark =
        granted.stream()
            .filter(
                port ->
                    !port.card().software()
                        && PortKinds.isOnDarkCard(port, host.ports())
                        && slots.add(PortKinds.slotOf(port)))
            .toList();
    Set<String> kinds = rails.stream().map(PortKinds::of).collect(toSet());
    double railsGbps =
        rails.stream().mapToDouble(port -> requireNonNullElse(port.dataRateGbps(), 0.0)).sum();
    boolean infiniBandIsMeant =
        !rails.isEmpty()
            && rails.stream().noneMatch(UntestedPorts::isInfiniBand)
            && dark.stream()
                    .filter(UntestedPorts::isInfiniBand)
                    .mapToDouble(UntestedPorts::slotGbps)
                    .sum()
                >= railsGbps;
    return dark.stream()
        .filter(
            port ->
                kinds.contains(PortKinds.of(port)) || (infiniBandIsMeant && isInfiniBand(port)));
  }

  private static boolean isInfiniBand(Port port) {
    return port.linkLayer() == Port.LinkLayer.InfiniBand;
  }

  private static double slotGbps(Port port) {
    return Optional.ofNullable(port.card().pci())
        .flatMap(Pci::maxLink)
        .map(Pci.Link::payloadGbps)
        .orElse(Double.POSITIVE_INFINITY);
  }

  /** One virtual function tests its port, whoever holds the others. */
  private static boolean areVirtual(List<Port> ports) {
    return !ports.isEmpty()
        && ports.stream()
            .noneMatch(
                port ->
                    PortSelection.pciAddress(port).equals(PortSelection.physicalFunction(port)));
  }

  private static String describe(Port port) {
    return "%s (%s, %s)"
        .formatted(
            port.label(),
            port.linkLayer(),
            PortSelection.isActive(port) && port.dataRateGbps() != null
                ? Figures.gbps(port.dataRateGbps())
                : port.state());
  }

  private static String label(Host host, Port port) {
    return host.node() + "/" + port.label();
  }
}
