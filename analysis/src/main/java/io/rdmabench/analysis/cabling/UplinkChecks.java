package io.rdmabench.analysis.cabling;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.crds.status.Finding.Hardware;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.host.Counter;
import io.rdmabench.model.topology.Cable;
import io.rdmabench.model.topology.Topology;
import io.rdmabench.model.topology.TopologyNode;
import io.rdmabench.model.topology.TopologyPort;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Finds the switches that have fewer uplinks than their fellows, and the ports that lack them. */
final class UplinkChecks {
  /** A switch with its cables to the tier above, and the number of those to the tier below. */
  private record Uplinked(TopologyNode node, int tier, List<Cable> uplinks, long downlinks) {
    Map<String, Long> uplinksByPeer() {
      return Votes.count(uplinks.stream().map(cable -> cable.far().nodeName()));
    }
  }

  private final Cabling cabling;
  private final int usual;

  /** Those of the fellows that have the usual number. */
  private final List<Uplinked> complete;

  private UplinkChecks(Cabling cabling, List<Uplinked> fellows) {
    this.cabling = cabling;
    // One with nothing below it may be a spare, or stand in another tier than it seems to.
    List<Uplinked> used = fellows.stream().filter(each -> each.downlinks() > 0).toList();
    usual = Votes.usual(used.stream().map(each -> each.uplinks().size()));
    complete = used.stream().filter(each -> each.uplinks().size() == usual).toList();
  }

  static List<CableIssue> of(Cabling cabling) {
    var issues = new ArrayList<CableIssue>();
    for (List<Uplinked> fellows : fellowsIn(cabling.topology())) {
      var checks = new UplinkChecks(cabling, fellows);
      fellows.stream()
          .filter(each -> each.uplinks().size() < checks.usual)
          .filter(each -> cabling.cablesOf(each.node()).anyMatch(cabling::matters))
          .forEach(each -> issues.add(checks.issueOf(each)));
    }
    return issues;
  }

  /** Fellows have one chip, and are joined by the switches above them. */
  private static List<List<Uplinked>> fellowsIn(Topology topology) {
    var left = new LinkedHashMap<String, Uplinked>();
    topology
        .switches()
        .map(node -> uplinked(topology, node))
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

  private static Uplinked uplinked(Topology topology, TopologyNode node) {
    int tier = topology.tierOf(node);
    return new Uplinked(
        node,
        tier,
        topology
            .cablesOf(node)
            .filter(cable -> topology.tierOf(cable.far().node()) > tier)
            .toList(),
        topology
            .cablesOf(node)
            .map(cable -> cable.far().node())
            .filter(far -> far.kind() != TopologyNode.Kind.AggregationNode)
            .filter(far -> topology.tierOf(far) < tier)
            .count());
  }

  private CableIssue issueOf(Uplinked lacking) {
    String name = cabling.topology().nameOf(lacking.node());
    int uplinks = lacking.uplinks().size();
    String fact =
        "%s has %s, and %d of its fellows %s %d."
            .formatted(
                name,
                Figures.count(uplinks, "uplink"),
                complete.size(),
                complete.size() == 1 ? "has" : "have",
                usual);
    if (looksMeant(lacking)) {
      return new CableIssue(
          Reason.UnevenFabric.about(Subject.RUN, fact, "If it should have as many, add the cables.")
              .at(name, null, null),
          "%s (%d)".formatted(name, uplinks),
          usual - uplinks);
    }
    List<String> ports = emptyPorts(lacking);
    List<String> peers = lackingPeers(lacking, ports);
    String guess =
        ports.isEmpty()
            ? ""
            : " The missing %s probably %s %s."
                .formatted(
                    ports.size() == 1 ? "one is" : "ones are",
                    ports.size() == 1 ? "that of port" : "those of ports",
                    Words.list(ports, 16));
    String towards =
        peers.isEmpty()
            ? ""
            : " It has fewer cables than they to %s.".formatted(Words.list(peers, 4));
    return new CableIssue(
        Reason.UplinkMissing.about(Subject.RUN, fact + guess + towards)
            .at(
                name,
                ports.isEmpty() ? null : ports.getFirst(),
                peers.isEmpty() ? null : Hardware.ofFarEnd(peers.getFirst(), null)),
        "%s%s (%d)"
            .formatted(name, ports.isEmpty() ? "" : "[" + String.join(",", ports) + "]", uplinks),
        usual - uplinks);
  }

  /** Cables do not fail evenly towards every spine, and a leaf with few hosts needs few uplinks. */
  private boolean looksMeant(Uplinked lacking) {
    Map<String, Long> own = lacking.uplinksByPeer();
    int usualPeers = Votes.usual(complete.stream().map(each -> each.uplinksByPeer().size()));
    boolean isEven =
        own.size() > 1 && own.size() >= usualPeers && Set.copyOf(own.values()).size() == 1;
    int usualDownlinks = Votes.usual(complete.stream().map(each -> (int) each.downlinks()));
    int uplinks = lacking.uplinks().size();
    return isEven
        || (2 * uplinks <= usual
            && usual - uplinks > 1
            && lacking.downlinks() * usual <= (long) usualDownlinks * uplinks);
  }

  /** The free ports that most fellows use for uplinks, or else those that have lost a link. */
  private List<String> emptyPorts(Uplinked lacking) {
    Map<String, Long> users =
        Votes.count(
            complete.stream()
                .flatMap(each -> each.uplinks().stream())
                .map(cable -> cable.near().port().name()));
    Set<String> downed =
        lacking.node().ports().stream()
            .filter(
                port ->
                    port.counters() != null && !port.counters().of(Counter.Kind.LinkFlap).isEmpty())
            .map(TopologyPort::name)
            .collect(toSet());
    Predicate<String> isUsual = port -> 2 * users.getOrDefault(port, 0L) >= complete.size();
    return Stream.concat(users.keySet().stream().filter(isUsual), downed.stream())
        .distinct()
        .filter(port -> cabling.isFree(lacking.node(), port))
        .sorted(
            comparing((String port) -> !isUsual.test(port))
                .thenComparing(port -> !downed.contains(port))
                .thenComparingLong(port -> -users.getOrDefault(port, 0L))
                .thenComparing(Words.NATURAL_ORDER))
        .limit(usual - lacking.uplinks().size())
        .sorted(Words.NATURAL_ORDER)
        .toList();
  }

  /** The switches to which most fellows have more cables, starting with that of the first port. */
  private List<String> lackingPeers(Uplinked lacking, List<String> ports) {
    Map<String, Long> own = lacking.uplinksByPeer();
    Optional<String> ofFirstPort =
        Votes.commonest(
            complete.stream()
                .flatMap(each -> each.uplinks().stream())
                .filter(cable -> ports.indexOf(cable.near().port().name()) == 0)
                .map(cable -> cable.far().nodeName()));
    return Votes.count(
            complete.stream()
                .flatMap(each -> each.uplinksByPeer().entrySet().stream())
                .filter(peer -> peer.getValue() > own.getOrDefault(peer.getKey(), 0L))
                .map(Map.Entry::getKey))
        .entrySet()
        .stream()
        .filter(peer -> 2 * peer.getValue() > complete.size())
        .map(Map.Entry::getKey)
        .sorted(
            comparing((String peer) -> !ofFirstPort.equals(Optional.of(peer)))
                .thenComparing(Words.NATURAL_ORDER))
        .toList();
  }
}
