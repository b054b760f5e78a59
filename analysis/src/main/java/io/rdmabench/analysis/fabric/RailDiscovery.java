package io.rdmabench.analysis.fabric;

import static java.util.Comparator.comparingInt;
import static java.util.stream.Collectors.joining;

import io.rdmabench.analysis.fabric.PoolRails.NodePorts;
import io.rdmabench.analysis.fabric.PoolRails.PoolRail;
import io.rdmabench.analysis.plan.Rail;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.Port;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Discovers the rails among the ports that the runners were granted. It finds those of each pool of
 * nodes, and joins the pools' rails.
 */
final class RailDiscovery {
  private final Rail source;
  private final int nodeCount;
  private final NodePools nodePools;
  private final List<PoolRails> pools = new ArrayList<>();

  /** For each rail, its part in each pool that has it. */
  private final List<List<PoolRail>> rails = new ArrayList<>();

  /** The source is the rail whose resource or claim grants the ports, or an undeclared one. */
  RailDiscovery(DevicePools grants, Rail source, List<Host> hosts) {
    this.source = source;
    nodeCount = hosts.size();
    nodePools = new NodePools(hosts, host -> grantedPorts(host, source));
    Function<Host, NodePorts> portsOf =
        host ->
            new NodePorts(
                host,
                nodePools.kindOf(host),
                nodePools.railPortsOf(host),
                grants.withheldUnits(host, source));
    nodePools
        .pools()
        .forEach(pool -> pools.add(new PoolRails(pool.stream().map(portsOf).toList())));
    pools.stream().sorted(comparingInt(pool -> -pool.rails.size())).forEachOrdered(this::join);
  }

  /**
   * One function of each physical port. With a claim, it keeps only the RoCE ports whose interfaces
   * were moved into the pod.
   */
  static List<Port> grantedPorts(Host host, Rail source) {
    boolean isClaim = source.spec().claimTemplate() != null;
    return PortKinds.onePerPhysicalPort(
        DevicePools.grantedPorts(host, source).stream()
            .filter(
                port ->
                    !(isClaim && port.usesRoce() && port.hasLink() && port.addresses().isEmpty()))
            .toList());
  }

  boolean anyNodeHasSeveralPorts() {
    return pools.stream()
        .flatMap(pool -> pool.nodes.stream())
        .anyMatch(node -> node.ports().size() > 1);
  }

  /** Includes the rails that {@link #assign} will report as unclear. */
  int railCount() {
    return rails.size();
  }

  /** Assigns the ports to the rails, which the function gives by their index. */
  List<CandidatePort> assign(IntFunction<Rail> railAt, Consumer<Finding> findings) {
    for (PoolRails pool : pools) {
      if (pool.rails.isEmpty()) {
        pool.nodes.forEach(node -> findings.accept(noLink(node)));
      } else if (pool.nodes.size() == 1
          && !pool.nodes.getFirst().kind().equals(nodePools.mainKind())) {
        findings.accept(differentCards(pool.nodes.getFirst()));
      }
    }
    var assigned = new ArrayList<CandidatePort>();
    var found = new ArrayList<String>();
    for (List<PoolRail> parts : rails) {
      PoolRail first = parts.getFirst();
      // In a pool of two, the one that lacks a port has lost it.
      if (parts.size() == 1
          && first.portByNode().size() == 1
          && nodeCount > 1
          && first.pool().nodes.size() != 2) {
        first.portByNode().forEach((node, port) -> findings.accept(onlyPortOfRail(node, port)));
        continue;
      }
      Rail rail = rails.size() == 1 ? source : railAt.apply(found.size());
      found.add(rail.name() + " (" + first.example().label() + ")");
      parts.forEach(part -> assigned.addAll(candidates(part, rail, findings)));
    }
    if (found.size() > 1) {
      findings.accept(railsFound(found));
    }
    if (pools.size() > 1 && nodeCount > 2) {
      findings.accept(poolsFound());
    }
    return assigned;
  }

  /** Every node of a pool must have each of that pool's rails. */
  private static List<CandidatePort> candidates(
      PoolRail part, Rail rail, Consumer<Finding> findings) {
    var assigned = new ArrayList<CandidatePort>();
    for (NodePorts node : part.pool().nodes) {
      Port port =
          part.portByNode()
              .getOrDefault(node.host().node(), inactiveCounterpart(node, part.example()));
      if (port != null && port.isActive()) {
        assigned.add(new CandidatePort(node.host(), rail, port));
      } else if (port != null) {
        findings.accept(new CandidatePort(node.host(), rail, port).portDown());
      } else if (node.withheldUnits() == 0) { // A port that another pod holds is not missing.
        findings.accept(CandidatePort.railMissing(node.host(), rail));
      }
    }
    return assigned;
  }

  /**
   * Adds a pool's rails to those of the earlier pools: by subnet where one is shared, and the rest
   * by the first of PCI address, device name and order that fits them all.
   */
  private void join(PoolRails pool) {
    var left = new ArrayList<>(pool.rails);
    var free = new ArrayList<>(rails);
    free.removeIf(
        rail ->
            left.isEmpty()
                || !NodePools.haveOneTransport(
                    rail.getFirst().example(), left.getFirst().example()));
    for (PoolRail own : pool.rails) {
      Set<String> subnets = own.subnets();
      List<List<PoolRail>> sharing =
          free.stream()
              .filter(
                  rail ->
                      rail.stream()
                          .anyMatch(part -> !Collections.disjoint(part.subnets(), subnets)))
              .toList();
      // A subnet that all rails have does not tell them apart.
      if (sharing.size() == 1 || (!sharing.isEmpty() && sharing.size() < free.size())) {
        free.remove(sharing.getFirst());
        left.remove(own);
        sharing.getFirst().add(own);
      }
    }
    List<List<PoolRail>> places =
        alike(left, free, Port::physicalPort).or(() -> alike(left, free, Port::label)).orElse(free);
    for (int i = 0; i < left.size(); i++) {
      if (i < places.size()) {
        places.get(i).add(left.get(i));
      } else {
        rails.add(new ArrayList<>(List.of(left.get(i))));
      }
    }
  }

  /** For each part, a rail of its own with the same key, if all have one. */
  private static Optional<List<List<PoolRail>>> alike(
      List<PoolRail> parts, List<List<PoolRail>> free, Function<Port, String> key) {
    var byKey = new HashMap<String, List<PoolRail>>();
    free.forEach(rail -> byKey.putIfAbsent(key.apply(rail.getFirst().example()), rail));
    List<List<PoolRail>> places =
        parts.stream()
            .flatMap(part -> Stream.ofNullable(byKey.remove(key.apply(part.example()))))
            .toList();
    return Optional.of(places).filter(_ -> places.size() == parts.size());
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

  private Finding noLink(NodePorts node) {
    return node.ports().isEmpty()
        ? CandidatePort.railMissing(node.host(), source)
        : new CandidatePort(node.host(), source, node.ports().getFirst()).portDown();
  }

  private Finding differentCards(NodePorts node) {
    return Reason.DifferentCards.about(
        Subject.node(node.host().node()),
        "%s has a card of another model (%s) than its %s (%s), so the slower of the two sets the ceiling."
            .formatted(
                node.host().node(),
                node.kind(),
                nodeCount == 2 ? "peer" : "peers",
                nodePools.mainKind()));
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
    String keys =
        pools.stream()
            .filter(pool -> pool.nodes.size() > 1)
            .flatMap(pool -> pool.keyNames.stream())
            .distinct()
            .collect(joining(" and "));
    String how = keys.isEmpty() ? "" : ", matched across the nodes by " + keys;
    return Reason.RailsFound.about(
        Subject.RUN, "Found %d rails%s: %s.".formatted(found.size(), how, Words.list(found, 16)));
  }

  private Finding poolsFound() {
    var described = new ArrayList<String>();
    for (PoolRails pool : pools) {
      described.add(
          "%s of %s on %s"
              .formatted(
                  Figures.count(pool.rails.size(), "rail"),
                  pool.nodes.getFirst().kind(),
                  Words.list(pool.nodes.stream().map(node -> node.host().node()).toList(), 3)));
    }
    return Reason.PoolsFound.about(
        Subject.RUN,
        "The nodes form %d pools: %s.".formatted(pools.size(), String.join("; ", described)));
  }
}
