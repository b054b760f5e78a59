package io.rdmabench.analysis.fabric;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.analysis.fabric.UntestedPort.Cause;
import io.rdmabench.analysis.plan.Rail;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.Port;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Records why each port that takes no part in a run was left out. */
final class UntestedPorts {
  private final DevicePools pools;
  private final List<Host> hosts;
  private final Map<String, Cause> causeByLabel = new HashMap<>();
  private final Set<UntestedPort> withheld = new LinkedHashSet<>();

  UntestedPorts(DevicePools pools, List<Host> hosts) {
    this.pools = pools;
    this.hosts = hosts;
  }

  /** Adds the cards that should have been on these discovered rails, and are not. */
  void addMissedCards(Rail source, List<CandidatePort> found) {
    Map<String, List<Port>> portsByNode =
        found.stream()
            .collect(groupingBy(CandidatePort::node, mapping(CandidatePort::port, toList())));
    new NodePools(hosts, Host::ports)
        .byKind()
        .forEach((kind, pool) -> addMissedCards(source, kind, pool, portsByNode, found));
  }

  private void addMissedCards(
      Rail source,
      String kind,
      List<Host> pool,
      Map<String, List<Port>> portsByNode,
      List<CandidatePort> found) {
    Set<String> nodes = pool.stream().map(Host::node).collect(toSet());
    long railCount =
        found.stream()
            .filter(each -> nodes.contains(each.node()))
            .map(CandidatePort::rail)
            .distinct()
            .count();
    var nodeOfUnlinked = new HashMap<String, String>();
    for (Host host : pool) {
      List<Port> onRails = portsByNode.getOrDefault(host.node(), List.of());
      List<Port> granted = RailDiscovery.grantedPorts(host, source);
      Set<String> covered = granted.stream().map(Port::physicalPort).collect(toSet());
      List<Port> notGranted =
          host.ports().stream()
              .filter(port -> host.kindOf(port).equals(kind) && port.isActive())
              .filter(port -> covered.add(port.physicalPort()))
              .toList();
      if (pools.withheldUnits(host, source) > 0
          && (!notGranted.isEmpty()
              || !areVirtualFunctions(onRails)
              || onRails.size() < railCount)) {
        addWithheld(host, source);
      } else if (pools.plan().rails().isEmpty() && notGranted.size() >= onRails.size()) {
        notGranted.forEach(port -> causeByLabel.put(host.labelOf(port), Cause.NOT_GRANTED));
      }
      unlinkedCards(host, granted, onRails)
          .forEach(port -> nodeOfUnlinked.put(host.labelOf(port), host.node()));
    }
    // On a few nodes of a pool, a card with no link is a spare. On most, its rail's switch may be
    // down.
    if (2 * Set.copyOf(nodeOfUnlinked.values()).size() > pool.size()) {
      nodeOfUnlinked.keySet().forEach(label -> causeByLabel.put(label, Cause.CARD_WITHOUT_LINK));
    }
  }

  /** Adds the withheld units of each node that got fewer ports than there are declared rails. */
  void addShortfall(List<Rail> declared, List<CandidatePort> found) {
    Map<String, Long> portsPerNode =
        found.stream().collect(groupingBy(CandidatePort::node, counting()));
    for (Host host : hosts) {
      if (pools.withheldUnits(host, declared.getFirst()) > 0
          && portsPerNode.getOrDefault(host.node(), 0L) < declared.size()) {
        addWithheld(host, declared.getFirst());
      }
    }
  }

  void addWithheld(Host host, Rail rail) {
    String label =
        Figures.count(pools.withheldUnits(host, rail), "unit") + " of " + rail.resourceName();
    withheld.add(new UntestedPort(host.node(), label, Cause.WITHHELD));
  }

  /**
   * Lists the untested ports, and adds a finding that names those on no rail. It skips a port that
   * a finding already blames, and a second function of a physical port that is tested.
   */
  List<UntestedPort> list(List<CandidatePort> assigned, List<Finding> findings) {
    var untested = new ArrayList<>(withheld);
    var physicalPorts = new HashSet<String>();
    for (CandidatePort candidate : assigned) {
      Port port = candidate.port();
      physicalPorts.add(candidate.node() + "/" + port.physicalPort());
      if (!port.canBeOpened()) {
        untested.add(new UntestedPort(candidate.node(), port.label(), Cause.CANNOT_BE_OPENED));
      } else if (candidate.rail().spec().match() == null) {
        for (String member : port.bondMembersDown()) {
          String label = member + " of " + port.label();
          untested.add(new UntestedPort(candidate.node(), label, Cause.BOND_MEMBER_DOWN));
        }
      }
    }
    Set<String> blamed =
        findings.stream().map(finding -> Subject.of(finding).label()).collect(toSet());
    var nodesPerPortOnNoRail = new TreeMap<String, Long>();
    for (Host host : hosts) {
      for (Port port : host.ports()) {
        if (!blamed.contains(host.labelOf(port))
            && physicalPorts.add(host.node() + "/" + port.physicalPort())) {
          Cause cause = causeByLabel.getOrDefault(host.labelOf(port), Cause.ON_NO_RAIL);
          untested.add(new UntestedPort(host.node(), port.label(), cause));
          if (cause == Cause.ON_NO_RAIL) {
            nodesPerPortOnNoRail.merge(describe(port), 1L, Long::sum);
          }
        }
      }
    }
    if (!nodesPerPortOnNoRail.isEmpty()
        && assigned.stream().anyMatch(each -> each.port().canBeOpened())) {
      findings.add(portsLeftOut(nodesPerPortOnNoRail));
    }
    return untested;
  }

  private Finding portsLeftOut(Map<String, Long> nodesPerPort) {
    var ports = new ArrayList<String>();
    nodesPerPort.forEach(
        (port, nodes) ->
            ports.add(hosts.size() == 1 ? port : port + " on " + Figures.count(nodes, "node")));
    return Reason.PortsLeftOut.about(
        Subject.RUN, "On no rail, and so not tested: %s.".formatted(Words.list(ports)));
  }

  /**
   * One port of each card that has no link and may be meant as a rail. Such a card is of the rails'
   * kind, or is one of InfiniBand cards that could carry more than the Ethernet rails do.
   */
  private static Stream<Port> unlinkedCards(Host host, List<Port> granted, List<Port> onRails) {
    var slots = new HashSet<String>();
    List<Port> unlinked =
        granted.stream()
            .filter(port -> !port.card().software() && !PortKinds.cardHasLink(port, host.ports()))
            .filter(port -> slots.add(port.slot()))
            .toList();
    Set<String> kinds = onRails.stream().map(host::kindOf).collect(toSet());
    double infiniBandGbps =
        unlinked.stream()
            .filter(Port::isInfiniBand)
            .mapToDouble(port -> port.card().maxPcieGbps())
            .sum();
    boolean infiniBandIsMeant =
        !onRails.isEmpty()
            && onRails.stream().noneMatch(Port::isInfiniBand)
            && infiniBandGbps >= onRails.stream().mapToDouble(Port::rateOrZeroGbps).sum();
    return unlinked.stream()
        .filter(
            port ->
                kinds.contains(host.kindOf(port)) || (infiniBandIsMeant && port.isInfiniBand()));
  }

  /** One virtual function is enough to test its physical port, whoever holds the others. */
  private static boolean areVirtualFunctions(List<Port> ports) {
    return !ports.isEmpty() && ports.stream().allMatch(Port::isVirtualFunction);
  }

  private static String describe(Port port) {
    boolean hasRate = port.isActive() && port.dataRateGbps() != null;
    String state = hasRate ? Figures.gbps(port.rateOrZeroGbps()) : port.state().name();
    return "%s (%s, %s)".formatted(port.label(), port.linkLayer(), state);
  }
}
