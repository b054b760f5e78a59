package io.rdmabench.analysis.cabling;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.model.topology.Cable;
import io.rdmabench.model.topology.Topology;
import io.rdmabench.model.topology.TopologyNode;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** A switch with its cables to the tier above, and those to the tier below. */
record Uplinked(TopologyNode node, int tier, List<Cable> uplinks, List<Cable> downlinks) {
  /** Like switches have one chip, and are joined by the switches above them. */
  static List<List<Uplinked>> alikeIn(Topology topology) {
    var left = new LinkedHashMap<String, Uplinked>();
    topology
        .switches()
        .map(node -> of(topology, node))
        .filter(each -> !each.uplinks().isEmpty())
        .forEach(each -> left.put(each.node().id(), each));
    var groups = new ArrayList<List<Uplinked>>();
    while (!left.isEmpty()) {
      var joined = new ArrayList<>(List.of(left.pollFirstEntry().getValue()));
      var above = new HashSet<String>();
      for (int i = 0; i < joined.size(); i++) {
        joined.get(i).uplinks().stream()
            .map(cable -> cable.far().node())
            .filter(node -> above.add(node.id()))
            .flatMap(topology::cablesOf)
            .filter(cable -> topology.tierOf(cable.far().node()) == joined.getFirst().tier())
            .flatMap(cable -> Stream.ofNullable(left.remove(cable.far().node().id())))
            .forEach(joined::add);
      }
      groups.addAll(joined.stream().collect(groupingBy(each -> each.node().deviceId())).values());
    }
    return groups;
  }

  private static Uplinked of(Topology topology, TopologyNode node) {
    int tier = topology.tierOf(node);
    List<Cable> upwards =
        topology
            .cablesOf(node)
            .filter(cable -> topology.tierOf(cable.far().node()) > tier)
            .toList();
    return new Uplinked(
        node,
        tier,
        upwards.isEmpty() && tier > 1 ? globalLinks(topology, node) : upwards,
        downlinks(topology, node).toList());
  }

  /** The spines of a dragonfly+ lead to those of other groups, with which they share no leaf. */
  private static List<Cable> globalLinks(Topology topology, TopologyNode spine) {
    Set<String> leaves =
        downlinks(topology, spine).map(cable -> cable.far().node().id()).collect(toSet());
    return topology
        .cablesOf(spine)
        .filter(cable -> topology.tierOf(cable.far().node()) == topology.tierOf(spine))
        .filter(
            cable ->
                downlinks(topology, cable.far().node())
                    .noneMatch(theirs -> leaves.contains(theirs.far().node().id())))
        .toList();
  }

  private static Stream<Cable> downlinks(Topology topology, TopologyNode node) {
    return topology
        .cablesOf(node)
        .filter(cable -> cable.far().node().kind() != TopologyNode.Kind.AggregationNode)
        .filter(cable -> topology.tierOf(cable.far().node()) < topology.tierOf(node));
  }

  Map<String, Long> uplinksByPeer() {
    return Votes.count(uplinks.stream().map(cable -> cable.far().nodeName()));
  }

  /** Whether it has as many cables to each of the switches above it. */
  boolean isEven() {
    return Set.copyOf(uplinksByPeer().values()).size() == 1;
  }

  int usualCablesPerPeer() {
    return Votes.usual(uplinksByPeer().values().stream().map(Long::intValue));
  }

  /** What its downlinks can carry. A link whose rate is unknown counts as 1. */
  int downlinkGbps() {
    return (int)
        downlinks.stream()
            .map(Cable::link)
            .mapToDouble(rate -> rate == null ? 1 : rate.dataGbps())
            .sum();
  }

  Uplinked without(Set<String> peers) {
    return new Uplinked(
        node,
        tier,
        uplinks.stream().filter(cable -> !peers.contains(cable.far().nodeName())).toList(),
        downlinks);
  }
}
