package io.rdmabench.analysis.cabling;

import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.host.Counter;
import io.rdmabench.model.host.Counters;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.host.PortLink.Speed;
import io.rdmabench.model.topology.LinkRate;
import io.rdmabench.model.topology.Topology;
import io.rdmabench.model.topology.TopologyNode;
import io.rdmabench.model.topology.TopologyNode.Kind;
import io.rdmabench.model.topology.TopologyPort;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A fabric that a test cables and then damages. A node's description is its ID too, and one that
 * starts with leaf, spine or core is a switch.
 */
final class DraftCabling {
  static final LinkRate NDR = new LinkRate(4, Speed.NDR);

  /** The uplinks of a leaf start here, after its hosts. */
  static final int FIRST_UPLINK = 33;

  private record End(String node, int port) {}

  private final Map<End, End> peers = new LinkedHashMap<>();
  private final Map<End, LinkRate> rates = new HashMap<>();
  private final Map<End, LinkRate> enabled = new HashMap<>();
  private final Map<End, Port.State> states = new HashMap<>();
  private final Map<End, Counters> totals = new HashMap<>();
  private final Map<End, Counters> rises = new HashMap<>();
  private final Map<String, Integer> chips = new HashMap<>();
  private final Map<String, String> descriptions = new HashMap<>();
  private int switchPorts = 64;
  private int usualChip = 1;

  /** Hosts gpu1 and up, with one port each, fill the leaves in turn. */
  static DraftCabling leafSpine(int leaves, int spines, int hostsPerLeaf) {
    return railOptimised(leaves, 1, hostsPerLeaf).withSpines(leaves, spines, 1);
  }

  /** Each group of hosts has a leaf for each rail, and no spines yet. Rail 0 is mlx5_0. */
  static DraftCabling railOptimised(int groups, int rails, int hostsPerGroup) {
    var draft = new DraftCabling();
    for (int host = 0; host < groups * hostsPerGroup; host++) {
      for (int rail = 0; rail < rails; rail++) {
        String leaf = "leaf" + (host / hostsPerGroup * rails + rail + 1);
        draft.host("gpu%d mlx5_%d".formatted(host + 1, rail), leaf, host % hostsPerGroup + 1);
      }
    }
    return draft;
  }

  DraftCabling withSpines(int leaves, int spines, int cablesEach) {
    for (int leaf = 0; leaf < leaves; leaf++) {
      for (int uplink = 0; uplink < spines * cablesEach; uplink++) {
        cable(
            "leaf" + (leaf + 1),
            FIRST_UPLINK + uplink,
            "spine" + (uplink / cablesEach + 1),
            leaf * cablesEach + uplink % cablesEach + 1);
      }
    }
    return this;
  }

  DraftCabling host(String adapter, String leaf, int port) {
    return cable(adapter, 1, leaf, port);
  }

  DraftCabling cable(String node, int port, String peer, int peerPort) {
    peers.put(new End(node, port), new End(peer, peerPort));
    peers.put(new End(peer, peerPort), new End(node, port));
    return this;
  }

  DraftCabling pull(String node, int... ports) {
    IntStream.of(ports).forEach(port -> peers.remove(peers.remove(new End(node, port))));
    return this;
  }

  DraftCabling move(String node, int port, String newNode, int newPort) {
    End peer = peers.get(new End(node, port));
    return pull(node, port).cable(peer.node(), peer.port(), newNode, newPort);
  }

  DraftCabling swap(String node, int port, String otherNode, int otherPort) {
    return move(node, port, "", 0)
        .move(otherNode, otherPort, node, port)
        .move("", 0, otherNode, otherPort);
  }

  DraftCabling rate(int lanes, Speed speed, String node, int... ports) {
    for (int port : ports) {
      bothEnds(rates, new End(node, port), new LinkRate(lanes, speed));
    }
    return this;
  }

  DraftCabling enabled(LinkRate rate) {
    peers.keySet().forEach(end -> enabled.put(end, rate));
    return this;
  }

  DraftCabling enabled(LinkRate rate, String node, int port) {
    enabled.put(new End(node, port), rate);
    return this;
  }

  DraftCabling state(Port.State state, String node, int... ports) {
    IntStream.of(ports).forEach(port -> bothEnds(states, new End(node, port), state));
    return this;
  }

  DraftCabling total(String node, int port, String counter, long value) {
    totals.put(new End(node, port), counters(counter, value));
    return this;
  }

  DraftCabling rise(String node, int port, String counter, long value) {
    rises.put(new End(node, port), counters(counter, value));
    return this;
  }

  DraftCabling chip(String node, int deviceId) {
    chips.put(node, deviceId);
    return this;
  }

  /** As in the output of iblinkinfo. */
  DraftCabling withoutChips() {
    usualChip = 0;
    return this;
  }

  DraftCabling describe(String node, String description) {
    descriptions.put(node, description);
    return this;
  }

  DraftCabling withSplitPorts() {
    switchPorts *= 2;
    return this;
  }

  /** Takes the node at the other end away, and leaves the link up. */
  DraftCabling silence(String node, int port) {
    return rate(4, Speed.NDR, node, port).pull(node, port);
  }

  List<Finding> findings() {
    return CablingChecks.of(topology(), _ -> true, Duration.ofMinutes(1));
  }

  Topology topology() {
    var ports = new LinkedHashMap<String, List<TopologyPort>>();
    Stream.of(peers.keySet(), totals.keySet(), rates.keySet())
        .flatMap(Set::stream)
        .distinct()
        .filter(end -> peers.containsKey(end) || isSwitch(end.node()))
        .forEach(end -> ports.computeIfAbsent(end.node(), _ -> new ArrayList<>()).add(portAt(end)));
    return new Topology(ports.keySet().stream().map(name -> node(name, ports.get(name))).toList());
  }

  private TopologyNode node(String name, List<TopologyPort> ports) {
    return new TopologyNode(
        name,
        isSwitch(name) ? Kind.Switch : Kind.of(1, name),
        descriptions.getOrDefault(name, name),
        null,
        chips.getOrDefault(name, usualChip),
        0,
        isSwitch(name) ? switchPorts : 1,
        null,
        null,
        ports,
        null,
        false);
  }

  private TopologyPort portAt(End end) {
    End peer = peers.get(end);
    return new TopologyPort(
        Integer.toString(end.port()),
        peer == null ? null : peer.node(),
        peer == null ? null : Integer.toString(peer.port()),
        null,
        0,
        rates.getOrDefault(end, peer == null ? null : NDR),
        enabled.get(end),
        states.get(end),
        null,
        totals.get(end),
        rises.get(end));
  }

  private static boolean isSwitch(String name) {
    return name.matches("(leaf|spine|core).*");
  }

  private <T> void bothEnds(Map<End, T> values, End end, T value) {
    values.put(end, value);
    values.put(peers.get(end), value);
  }

  private static Counters counters(String name, long value) {
    var unknown = new TreeMap<String, Counters.UnknownCause>();
    if (value == (1L << Counter.named(name).orElseThrow().bits()) - 1) {
      unknown.put(name, Counters.UnknownCause.Saturated);
    }
    return new Counters(null, null, new TreeMap<>(Map.of(name, value)), unknown);
  }

  /** Each as its reason and its place, such as {@code UplinkMissing leaf1[33]}. */
  static List<String> places(List<Finding> findings) {
    return findings.stream()
        .map(
            finding ->
                finding.reason()
                    + (finding.switchName() == null ? "" : " " + finding.switchName())
                    + (finding.switchPort() == null ? "" : "[" + finding.switchPort() + "]"))
        .toList();
  }

  List<String> places() {
    return places(findings());
  }
}
