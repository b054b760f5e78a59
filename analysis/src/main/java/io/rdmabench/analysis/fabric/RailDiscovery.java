package io.rdmabench.analysis.fabric;

import static java.util.Comparator.comparingInt;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.analysis.plan.Rail;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.Port;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Discovers the rails among the ports that the runners were granted. It takes the ports of the best
 * kind of card, and matches them across the nodes.
 */
final class RailDiscovery {
  /**
   * A node's granted ports of one kind, in bus order.
   *
   * @param withheldUnits how many more units its pool has, which the runner could not take
   */
  private record NodePorts(Host host, String kind, List<Port> ports, long withheldUnits) {
    /** Where other pods hold a part of the pool, the position counts their cards too. */
    int busPosition(Port port) {
      if (withheldUnits == 0) {
        return ports.indexOf(port);
      }
      return host.ports().stream()
          .filter(other -> other.kind().equals(kind))
          .sorted(DevicePools.BUS_ORDER)
          .map(Port::physicalPort)
          .distinct()
          .toList()
          .indexOf(port.physicalPort());
    }

    List<Port> linked() {
      return ports.stream().filter(Port::hasLink).toList();
    }
  }

  /** A property that the ports of one rail may have in common. It is empty where it is unknown. */
  private record MatchKey(String name, BiFunction<NodePorts, Port, String> value) {}

  /** The most reliable first. */
  private static final List<MatchKey> KEYS =
      List.of(
          new MatchKey("subnet", (_, port) -> GidSelection.subnetOf(port)),
          new MatchKey(
              "PCI address", (_, port) -> port.card().pci() == null ? "" : port.physicalPort()),
          new MatchKey("device name", (_, port) -> port.label()));

  private final Rail source;
  private final String bestKind;
  private final List<NodePorts> nodes = new ArrayList<>();
  private final MatchKey key;

  /** For each rail, the port of each node. */
  private final Map<String, Map<String, Port>> rails = new LinkedHashMap<>();

  /** The source is the rail whose resource or claim grants the ports, or an undeclared one. */
  RailDiscovery(DevicePools pools, Rail source, List<Host> hosts) {
    this.source = source;
    bestKind =
        PortKinds.best(hosts.stream().map(host -> grantedPorts(host, source)).toList()).orElse("");
    for (Host host : hosts) {
      List<Port> granted = grantedPorts(host, source);
      // Two hosts may simply have different cards. In a larger cluster, a node that has only its
      // management card has lost the others.
      String kind = hosts.size() == 2 ? nearestKind(granted) : bestKind;
      List<Port> ports = granted.stream().filter(port -> port.kind().equals(kind)).toList();
      nodes.add(new NodePorts(host, kind, ports, pools.withheldUnits(host, source)));
    }
    key = bestKey();
    for (NodePorts node :
        nodes.stream().sorted(comparingInt(each -> -each.linked().size())).toList()) {
      for (Port port : node.linked()) {
        String value = key.value().apply(node, port);
        rails.computeIfAbsent(value, _ -> new LinkedHashMap<>()).put(node.host().node(), port);
      }
    }
  }

  /**
   * Keeps one virtual function of each physical port. With a claim, it keeps only the RoCE ports
   * whose interfaces were moved into the pod.
   */
  static List<Port> grantedPorts(Host host, Rail source) {
    boolean isPool = DevicePools.isNamedGrant(host, source);
    boolean isClaim = source.spec().claimTemplate() != null;
    var physicalPorts = new HashSet<String>();
    return DevicePools.grantedPorts(host, source).stream()
        .filter(port -> !isPool || physicalPorts.add(port.physicalPort()))
        .filter(
            port -> !(isClaim && port.usesRoce() && port.hasLink() && port.addresses().isEmpty()))
        .toList();
  }

  boolean anyNodeHasSeveralPorts() {
    return nodes.stream().anyMatch(node -> node.ports().size() > 1);
  }

  /** Includes the rails that {@link #assign} will report as unclear. */
  int railCount() {
    return rails.size();
  }

  /** Assigns the ports to the rails, which the function gives by their index. */
  List<CandidatePort> assign(IntFunction<Rail> railAt, Consumer<Finding> findings) {
    var assigned = new ArrayList<CandidatePort>();
    for (NodePorts node : nodes) {
      if (!node.kind().equals(bestKind)) {
        findings.accept(differentCards(node));
      }
      if (rails.isEmpty()) {
        findings.accept(
            node.ports().isEmpty()
                ? CandidatePort.railMissing(node.host(), source)
                : new CandidatePort(node.host(), source, node.ports().getFirst()).portDown());
      }
    }
    var found = new ArrayList<String>();
    for (Map<String, Port> portByNode : rails.values()) {
      if (portByNode.size() == 1 && nodes.size() > 2) {
        portByNode.forEach((node, port) -> findings.accept(onlyPortOfRail(node, port)));
        continue;
      }
      Rail rail = rails.size() == 1 ? source : railAt.apply(found.size());
      Port example = portByNode.values().iterator().next();
      found.add(rail.name() + " (" + example.label() + ")");
      for (NodePorts node : nodes) {
        Port port = portByNode.getOrDefault(node.host().node(), inactiveCounterpart(node, example));
        if (port != null && port.isActive()) {
          assigned.add(new CandidatePort(node.host(), rail, port));
        } else if (port != null) {
          findings.accept(new CandidatePort(node.host(), rail, port).portDown());
        } else if (node.withheldUnits() == 0) { // A port that another pod holds is not missing.
          findings.accept(CandidatePort.railMissing(node.host(), rail));
        }
      }
    }
    if (found.size() > 1) {
      findings.accept(railsFound(found));
    }
    return assigned;
  }

  /** The best kind if the node has it, or else the node's own best on the same link layer. */
  private String nearestKind(List<Port> granted) {
    if (granted.stream().anyMatch(port -> port.kind().equals(bestKind))) {
      return bestKind;
    }
    List<Port> sameLayer =
        granted.stream().filter(port -> bestKind.endsWith(port.linkLayer().name())).toList();
    return PortKinds.best(List.of(sameLayer)).orElse(bestKind);
  }

  /** The first key that tells each node's ports apart, and gives no more rails than ports. */
  private MatchKey bestKey() {
    long maxPorts =
        nodes.stream()
            .mapToLong(node -> node.linked().size() + node.withheldUnits())
            .max()
            .orElse(0);
    for (MatchKey each : KEYS) {
      var all = new HashSet<String>();
      boolean distinct = true;
      for (NodePorts node : nodes) {
        Set<String> values =
            node.linked().stream().map(port -> each.value().apply(node, port)).collect(toSet());
        distinct &= values.size() == node.linked().size() && !values.contains("");
        all.addAll(values);
      }
      if (distinct && all.size() <= maxPorts) {
        return each;
      }
    }
    boolean allHaveEveryLink =
        nodes.stream()
            .allMatch(node -> node.linked().isEmpty() || node.linked().size() == maxPorts);
    return new MatchKey(
        "their order on the bus",
        (node, port) ->
            "#" + (allHaveEveryLink ? node.linked().indexOf(port) : node.busPosition(port)));
  }

  /** The node's inactive port with the same name or PCI address as another node's port. */
  private static @Nullable Port inactiveCounterpart(NodePorts node, Port other) {
    for (Port port : node.ports()) {
      boolean samePlace =
          port.card().pci() != null && port.physicalPort().equals(other.physicalPort());
      if (!port.isActive()
          && port.port() == other.port()
          && (samePlace || port.device().equals(other.device()))) {
        return port;
      }
    }
    return null;
  }

  private Finding differentCards(NodePorts node) {
    return Reason.DifferentCards.about(
        Subject.node(node.host().node()),
        "%s has a card of another model (%s) than its peer (%s), so the slower of the two sets the ceiling."
            .formatted(node.host().node(), node.kind(), bestKind));
  }

  /** Neither blames nor passes the other nodes, since nothing shows which side is right. */
  private static Finding onlyPortOfRail(String node, Port port) {
    return Reason.RailUnclear.about(
        Subject.port(node, port),
        "%s/%s has a link, and no other node has a port on its rail. Either it is a spare, or all the others have lost theirs."
            .formatted(node, port.label()),
        "Declare the rails that the nodes should have.");
  }

  private Finding railsFound(List<String> found) {
    String how = nodes.size() == 1 ? "" : ", matched across the nodes by " + key.name();
    return Reason.RailsFound.about(
        Subject.RUN, "Found %d rails%s: %s.".formatted(found.size(), how, Words.list(found, 16)));
  }
}
