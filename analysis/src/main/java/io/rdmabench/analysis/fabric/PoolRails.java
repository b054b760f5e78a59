package io.rdmabench.analysis.fabric;

import static java.util.Comparator.comparingInt;
import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.IpAddress;
import io.rdmabench.model.host.Port;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The rails of one pool, found by matching the ports of its nodes. */
final class PoolRails {
  /**
   * A node's granted ports of one kind, in bus order.
   *
   * @param withheldUnits how many more units its pool has, which the runner could not take
   */
  record NodePorts(Host host, String kind, List<Port> ports, long withheldUnits) {
    /** Where other pods hold a part of the pool, the position counts their cards too. */
    int busPosition(Port port) {
      if (withheldUnits == 0) {
        return ports.indexOf(port);
      }
      return host.ports().stream()
          .filter(other -> host.kindOf(other).equals(kind))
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

  /** The pool's ports on one rail. */
  record PoolRail(PoolRails pool, Map<String, Port> portByNode) {
    Port example() {
      return portByNode.values().iterator().next();
    }

    Set<String> subnets() {
      return portByNode.values().stream().flatMap(PoolRails::subnetsOf).collect(toSet());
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

  final List<NodePorts> nodes;
  final List<PoolRail> rails = new ArrayList<>();

  /** The names of the keys by which the ports were matched. */
  final List<String> keyNames = new ArrayList<>();

  PoolRails(List<NodePorts> nodes) {
    this.nodes = nodes;
    MatchKey key = bestKey();
    var railsOfSubnet = new HashMap<String, List<String>>();
    var byRail = new LinkedHashMap<String, Map<String, Port>>();
    boolean moved = false;
    for (NodePorts node :
        nodes.stream().sorted(comparingInt(each -> -each.linked().size())).toList()) {
      var portOfRail = new LinkedHashMap<String, Port>();
      node.linked().forEach(port -> portOfRail.put(key.value().apply(node, port), port));
      moved |= followSubnets(portOfRail, railsOfSubnet);
      var own = new HashMap<String, List<String>>();
      portOfRail.forEach(
          (rail, port) -> {
            byRail.computeIfAbsent(rail, _ -> new LinkedHashMap<>()).put(node.host().node(), port);
            subnetsOf(port)
                .forEach(subnet -> own.computeIfAbsent(subnet, _ -> new ArrayList<>()).add(rail));
          });
      own.forEach(railsOfSubnet::putIfAbsent);
    }
    byRail.values().forEach(portByNode -> rails.add(new PoolRail(this, portByNode)));
    keyNames.addAll(moved ? List.of("subnet", key.name()) : List.of(key.name()));
  }

  /**
   * Moves each port of a node to a rail on which another node has its subnet, and the port that was
   * there to the rail that it left. Returns whether any moved.
   */
  private static boolean followSubnets(
      Map<String, Port> portOfRail, Map<String, List<String>> railsOfSubnet) {
    Function<Port, List<String>> wanted =
        port ->
            subnetsOf(port)
                .flatMap(subnet -> railsOfSubnet.getOrDefault(subnet, List.of()).stream())
                .toList();
    Predicate<String> isSettled =
        rail -> portOfRail.containsKey(rail) && wanted.apply(portOfRail.get(rail)).contains(rail);
    boolean moved = false;
    for (Port port : List.copyOf(portOfRail.values())) {
      String from =
          portOfRail.keySet().stream()
              .filter(rail -> port.equals(portOfRail.get(rail)))
              .findFirst()
              .orElseThrow();
      Optional<String> to = wanted.apply(port).stream().filter(not(isSettled)).findFirst();
      if (!isSettled.test(from) && to.isPresent()) {
        Port displaced = portOfRail.put(to.get(), port);
        portOfRail.compute(from, (_, _) -> displaced);
        moved = true;
      }
    }
    return moved;
  }

  private static Stream<String> subnetsOf(Port port) {
    return port.addresses().stream()
        .filter(address -> !address.address().isLinkLocalAddress())
        .map(IpAddress::subnet)
        .distinct();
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
}
