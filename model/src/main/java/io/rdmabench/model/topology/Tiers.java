package io.rdmabench.model.topology;

import static java.util.stream.Collectors.toMap;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Sorts the switches of a topology into leaves, spines and what is above them. */
final class Tiers {
  /** A spine may have a few hosts too, such as those of the subnet manager. */
  private static final int MIN_HOSTS_OF_LEAF_PER_HOST_OF_SPINE = 3;

  private Tiers() {}

  /** By the ID of each switch. A leaf is 1. */
  static Map<String, Integer> of(Topology topology) {
    Map<String, Long> hosts =
        topology
            .switches()
            .collect(
                toMap(
                    TopologyNode::id,
                    node ->
                        neighbours(topology, node)
                            .filter(each -> each.kind() == TopologyNode.Kind.Adapter)
                            .count()));
    var tiers = new HashMap<String, Integer>();
    List<TopologyNode> tier =
        topology.switches().filter(node -> isLeaf(topology, node, hosts)).toList();
    for (int number = 1; !tier.isEmpty(); number++) {
      for (TopologyNode node : tier) {
        tiers.put(node.id(), number);
      }
      tier =
          tier.stream()
              .flatMap(node -> neighbours(topology, node))
              .filter(node -> node.isSwitch() && !tiers.containsKey(node.id()))
              .collect(toMap(TopologyNode::id, node -> node, (one, _) -> one, LinkedHashMap::new))
              .values()
              .stream()
              .toList();
    }
    hosts.keySet().forEach(id -> tiers.putIfAbsent(id, 1));
    return tiers;
  }

  private static boolean isLeaf(Topology topology, TopologyNode node, Map<String, Long> hosts) {
    long own = hosts.getOrDefault(node.id(), 0L);
    long fullerNeighbours =
        neighbours(topology, node)
            .map(TopologyNode::id)
            .distinct()
            .filter(id -> hosts.getOrDefault(id, 0L) >= MIN_HOSTS_OF_LEAF_PER_HOST_OF_SPINE * own)
            .count();
    return own > 0 && fullerNeighbours < 2;
  }

  private static Stream<TopologyNode> neighbours(Topology topology, TopologyNode node) {
    return topology.cablesOf(node).map(cable -> cable.far().node());
  }
}
