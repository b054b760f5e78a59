package io.rdmabench.model.topology;

import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The nodes of one or more subnets, indexed so that their cables can be followed. */
public final class Topology {
  public static final Topology EMPTY = new Topology(List.of());

  /** A directed route holds no more. */
  private static final int MAX_HOPS = 63;

  private final Map<String, TopologyNode> nodes = new LinkedHashMap<>();
  private final Map<String, String> names;
  private final Map<String, Map<String, CableEnd>> endsByNode = new HashMap<>();
  private final Map<String, Integer> tiers;

  /** Of two nodes with one ID, the later counts. */
  public Topology(List<TopologyNode> all) {
    all.forEach(node -> nodes.put(node.id(), node));
    names = NodeNames.of(nodes.values());
    for (TopologyNode node : nodes.values()) {
      var ends = new LinkedHashMap<String, CableEnd>();
      node.ports().forEach(port -> ends.put(port.name(), new CableEnd(node, nameOf(node), port)));
      endsByNode.put(node.id(), ends);
    }
    tiers = Tiers.of(this);
  }

  public Collection<TopologyNode> nodes() {
    return nodes.values();
  }

  public Stream<TopologyNode> switches() {
    return nodes.values().stream().filter(TopologyNode::isSwitch);
  }

  public boolean isEmpty() {
    return nodes.isEmpty();
  }

  /** A name that no other node has. A finding gives it as its switch. */
  public String nameOf(TopologyNode node) {
    return requireNonNull(names.get(node.id()));
  }

  /** 1 for a leaf, 2 for a spine and so on; 0 for all that is no switch. */
  public int tierOf(TopologyNode node) {
    return tiers.getOrDefault(node.id(), 0);
  }

  public Optional<CableEnd> end(String nodeId, String port) {
    return Optional.ofNullable(endsByNode.getOrDefault(nodeId, Map.of()).get(port));
  }

  /** The cable in a port, if both of its ends are known. */
  public Optional<Cable> cableAt(CableEnd near) {
    String peer = near.port().peer();
    String peerPort = near.port().peerPort();
    return peer == null || peerPort == null
        ? Optional.empty()
        : end(peer, peerPort).map(far -> new Cable(near, far));
  }

  /** Each with its near end on that node. */
  public Stream<Cable> cablesOf(TopologyNode node) {
    return endsByNode.getOrDefault(node.id(), Map.of()).values().stream()
        .flatMap(end -> cableAt(end).stream());
  }

  /** Each cable once, {@link #upwards}. */
  public Stream<Cable> cables() {
    return nodes.values().stream()
        .flatMap(this::cablesOf)
        .filter(cable -> upwards(cable).equals(cable));
  }

  /** The same cable with its near end in the lower tier: on the adapter, or else on the leaf. */
  public Cable upwards(Cable cable) {
    Comparator<CableEnd> order =
        comparingInt((CableEnd end) -> tierOf(end.node()))
            .thenComparing(end -> end.node().id())
            .thenComparing(end -> end.port().name());
    return order.compare(cable.near(), cable.far()) <= 0 ? cable : cable.reversed();
  }

  /** The cables from one adapter to another, unless a forwarding table on the way is unknown. */
  public Optional<List<Cable>> route(CableEnd from, CableEnd to) {
    var route = new ArrayList<Cable>();
    Optional<Cable> next = cableAt(from);
    while (next.isPresent() && route.size() < MAX_HOPS) {
      route.add(next.get());
      CableEnd reached = next.get().far();
      if (reached.equals(to)) {
        return Optional.of(route);
      }
      next =
          Optional.ofNullable(reached.node().forwarding())
              .flatMap(table -> table.portTo(to.port().lid()))
              .flatMap(port -> end(reached.node().id(), port))
              .flatMap(this::cableAt);
    }
    return Optional.empty();
  }
}
