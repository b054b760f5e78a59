package io.rdmabench.model.topology;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Sorts the switches of a topology into leaves, spines and what is above them. In a fabric with no
 * such order, as a dragonfly or a torus, all that have hosts are leaves.
 */
final class Tiers {
  /** A spine may have a few hosts too, such as those of the subnet manager. */
  private static final int MIN_HOSTS_OF_LEAF_PER_HOST_OF_SPINE = 2;

  /** A switch, and the IDs of the switches that it is cabled to. */
  private record Switch(String id, long hosts, long switchLinks, Set<String> neighbours) {}

  private final Map<String, Switch> switches = new HashMap<>();
  private final Map<String, Integer> tiers = new HashMap<>();

  private Tiers(Topology topology) {
    topology.switches().forEach(node -> switches.put(node.id(), switchOf(topology, node)));
  }

  /** By the ID of each switch. A leaf is 1. */
  static Map<String, Integer> of(Topology topology) {
    return new Tiers(topology).sort();
  }

  private static Switch switchOf(Topology topology, TopologyNode node) {
    List<TopologyNode> peers = topology.cablesOf(node).map(cable -> cable.far().node()).toList();
    return new Switch(
        node.id(),
        peers.stream().filter(peer -> peer.kind() == TopologyNode.Kind.Adapter).count(),
        peers.stream().filter(TopologyNode::isSwitch).count(),
        peers.stream().filter(TopologyNode::isSwitch).map(TopologyNode::id).collect(toSet()));
  }

  private Map<String, Integer> sort() {
    long mostHosts = switches.values().stream().mapToLong(Switch::hosts).max().orElse(0);
    Set<Set<String>> placesWithNoHosts =
        switches.values().stream()
            .filter(each -> each.hosts() == 0)
            .map(Switch::neighbours)
            .collect(toSet());
    // One with few hosts, that is cabled like one with none, is sorted as that one is.
    Predicate<Switch> isNearlyEmpty =
        each -> hasFewHosts(each, mostHosts) && placesWithNoHosts.contains(each.neighbours());
    List<Switch> tier =
        switches.values().stream()
            .filter(each -> each.hosts() > 0 && !isNearlyEmpty.test(each) && !isAboveLeaves(each))
            .toList();
    for (int number = 1; !tier.isEmpty(); number++) {
      for (Switch each : tier) {
        tiers.put(each.id(), number);
      }
      tier =
          tier.stream()
              .flatMap(this::neighboursOf)
              .map(Switch::id)
              .distinct()
              .filter(id -> !tiers.containsKey(id))
              .map(this::switchWith)
              .toList();
    }
    switches.values().stream()
        .filter(this::isEmptyLeaf)
        .toList()
        .forEach(each -> tiers.put(each.id(), 1));
    switches.keySet().forEach(id -> tiers.putIfAbsent(id, 1));
    return tiers;
  }

  /**
   * The leaves of a spine are not cabled to each other, as the members of a dragonfly's group are.
   */
  private boolean isAboveLeaves(Switch candidate) {
    List<Switch> fuller =
        neighboursOf(candidate).filter(other -> hasFewHosts(candidate, other.hosts())).toList();
    Set<String> ids = fuller.stream().map(Switch::id).collect(toSet());
    return fuller.stream().filter(each -> Collections.disjoint(each.neighbours(), ids)).count()
        >= 2;
  }

  private static boolean hasFewHosts(Switch candidate, long hostsOfLeaf) {
    return MIN_HOSTS_OF_LEAF_PER_HOST_OF_SPINE * candidate.hosts() <= hostsOfLeaf
        && candidate.hosts() <= candidate.switchLinks();
  }

  /**
   * A leaf with no host up seems to be above its spines. But a core joins spines of several pods.
   */
  private boolean isEmptyLeaf(Switch candidate) {
    return tiers.getOrDefault(candidate.id(), 0) == 3
        && neighboursOf(candidate)
            .limit(1)
            .flatMap(this::neighboursOf)
            .anyMatch(
                leaf ->
                    tiers.getOrDefault(leaf.id(), 0) == 1
                        && leaf.neighbours().containsAll(candidate.neighbours()));
  }

  private Stream<Switch> neighboursOf(Switch each) {
    return each.neighbours().stream().map(this::switchWith);
  }

  private Switch switchWith(String id) {
    return requireNonNull(switches.get(id));
  }
}
