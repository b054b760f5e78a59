package io.rdmabench.analysis.fabric;

import static java.util.Comparator.comparingDouble;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.Port;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;

/**
 * Divides the nodes into pools by the cards that make their rails. A node that has lost its cards
 * is put in a pool that has them, so that it fails there.
 */
final class NodePools {
  private final List<Host> hosts;
  private final Map<String, List<Port>> portsByNode = new HashMap<>();
  private final Map<String, String> kindByNode = new HashMap<>();
  private final String mainKind;

  NodePools(List<Host> hosts, Function<Host, List<Port>> portsOf) {
    this.hosts = hosts;
    hosts.forEach(
        host -> portsByNode.put(host.node(), PortKinds.onePerPhysicalPort(portsOf.apply(host))));
    hosts.forEach(host -> kindByNode.put(host.node(), bestOf(List.of(host))));
    // A card with no link may be a spare on one node, and yet a fabric that is down on many.
    for (List<Host> group : byKind().values()) {
      String kind = bestOf(group);
      move(holdersOf(kind, group), kind);
    }
    byKind().keySet().forEach(this::settleSharedKind);
    mainKind = PortKinds.best(hosts, this::railPortsOf).orElse("");
    for (List<Host> group : byKind().values()) {
      if (!kindOf(group.getFirst()).equals(mainKind) && !canBePool(group)) {
        move(group, mainKind);
      }
    }
  }

  /** The kind of the pool that has most bandwidth. */
  String mainKind() {
    return mainKind;
  }

  String kindOf(Host host) {
    return kindByNode.getOrDefault(host.node(), "");
  }

  /** The node's ports of its pool's kind, one function of each. */
  List<Port> railPortsOf(Host host) {
    return portsOf(host, kindOf(host));
  }

  /** The nodes by their kind of card. */
  Map<String, List<Host>> byKind() {
    return hosts.stream().collect(groupingBy(this::kindOf, LinkedHashMap::new, toList()));
  }

  /**
   * The pools. Nodes of one kind are one pool, except for several that have the same few cards in
   * places where no larger node has them, since those are another build and have lost nothing.
   */
  List<List<Host>> pools() {
    var pools = new ArrayList<List<Host>>();
    for (List<Host> group : byKind().values()) {
      Map<Set<String>, List<Host>> byPlaces =
          group.stream().collect(groupingBy(this::placesOf, LinkedHashMap::new, toList()));
      int most = byPlaces.keySet().stream().mapToInt(Set::size).max().orElse(0);
      var apart = new HashSet<String>();
      byPlaces.forEach(
          (places, alike) -> {
            if (alike.size() > 1
                && 2 * places.size() <= most
                && byPlaces.keySet().stream()
                    .noneMatch(other -> other.size() > places.size() && other.containsAll(places))
                && !places.isEmpty()) {
              pools.add(alike);
              alike.forEach(host -> apart.add(host.node()));
            }
          });
      pools.add(group.stream().filter(host -> !apart.contains(host.node())).toList());
    }
    return pools;
  }

  /** Whether two ports could reach each other at all. */
  static boolean haveOneTransport(Port one, Port other) {
    return one.linkLayer() == other.linkLayer() && one.card().iwarp() == other.card().iwarp();
  }

  /**
   * Some nodes' best cards may be no more than others have beside better ones. Then either the
   * first have lost the better cards, or those are extras. Most nodes, or else most bandwidth,
   * decide.
   */
  private void settleSharedKind(String kind) {
    List<Host> group = byKind().getOrDefault(kind, List.of());
    List<Host> others =
        holdersOf(kind, hosts).stream().filter(host -> !kindOf(host).equals(kind)).toList();
    ToIntFunction<Host> count = host -> portsOf(host, kind).size();
    if (group.isEmpty()
        || count.applyAsInt(Typical.upperMedian(group, count::applyAsInt))
            > others.stream().mapToInt(count).max().orElse(-1)) {
      return;
    }
    long othersWithLink =
        others.stream()
            .filter(host -> portsOf(host, kind).stream().anyMatch(Port::hasLink))
            .count();
    if (othersWithLink <= group.size()
        && !haveLostAdapters(group)
        && bestOf(Stream.concat(group.stream(), others.stream()).toList()).equals(kind)) {
      move(others, kind);
    } else {
      move(group, PortKinds.best(others, this::railPortsOf).orElse(kind));
    }
  }

  /** Not if it has no cards, nobody to be measured with, or only what looks like management. */
  private boolean canBePool(List<Host> group) {
    Port own = fastestOf(group).orElse(null);
    Port main = fastestOf(byKind().getOrDefault(mainKind, List.of())).orElse(null);
    if (own == null || main == null) {
      return own != null;
    }
    long peers =
        hosts.stream()
            .filter(
                host -> railPortsOf(host).stream().anyMatch(port -> haveOneTransport(port, own)))
            .count();
    // Two hosts may have any two cards.
    boolean isFarSlower = hosts.size() > 2 && 4 * own.rateOrZeroGbps() < main.rateOrZeroGbps();
    boolean isManagement =
        own.mayBeForManagement() && (main.isInfiniBand() || isFarSlower || haveLostAdapters(group));
    return peers > 1 && !isManagement;
  }

  private static boolean haveLostAdapters(List<Host> group) {
    return group.stream()
        .map(Host::platform)
        .allMatch(each -> each != null && !each.idleAdapters().isEmpty());
  }

  private Optional<Port> fastestOf(List<Host> group) {
    return group.stream()
        .flatMap(host -> railPortsOf(host).stream())
        .max(comparingDouble(Port::rateOrZeroGbps));
  }

  private Set<String> placesOf(Host host) {
    return railPortsOf(host).stream().map(Port::physicalPort).collect(toSet());
  }

  private List<Host> holdersOf(String kind, List<Host> among) {
    return among.stream().filter(host -> !portsOf(host, kind).isEmpty()).toList();
  }

  private List<Port> portsOf(Host host, String kind) {
    return portsOf(host).stream().filter(port -> host.kindOf(port).equals(kind)).toList();
  }

  private List<Port> portsOf(Host host) {
    return portsByNode.getOrDefault(host.node(), List.of());
  }

  private String bestOf(List<Host> group) {
    return PortKinds.best(group, this::portsOf).orElse("");
  }

  private void move(List<Host> group, String kind) {
    group.forEach(host -> kindByNode.put(host.node(), kind));
  }
}
