package io.rdmabench.analysis.experiment;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import io.rdmabench.analysis.fabric.Fabric;
import io.rdmabench.crds.spec.PatternSpec;
import io.rdmabench.model.workload.PortId;
import io.rdmabench.model.workload.PortPair;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The ports of a run in the order of their nearness, from which an experiment takes its peers. */
final class Peers {
  /** How many of the nearest by name are looked through for one of the same group or subnet. */
  private static final int NEIGHBOURHOOD = 16;

  private static final List<End.DataFlow> FLOWS = List.of(End.DataFlow.values());

  private final Fabric fabric;
  private final Set<String> excludedNodes;
  private final Map<PortId, Integer> indexes = new HashMap<>();

  /** By topology group, leaf and name, since neighbours by name often share a leaf. */
  private final List<PortId> all;

  private final Map<String, List<PortId>> byRail;

  Peers(Fabric fabric, Set<String> excludedNodes) {
    this.fabric = fabric;
    this.excludedNodes = excludedNodes;
    all =
        fabric.ports().keySet().stream()
            .sorted(comparing(fabric::groupOf).thenComparing(fabric::leafOf))
            .toList();
    all.forEach(port -> indexes.put(port, indexes.size()));
    byRail = all.stream().collect(groupingBy(PortId::rail));
  }

  /** A number below {@link #ends} for each end. */
  int indexOf(End end) {
    return requireNonNull(indexes.get(end.port())) * FLOWS.size() + FLOWS.indexOf(end.flow());
  }

  int ends() {
    return all.size() * FLOWS.size();
  }

  boolean isLive(PortId port) {
    return !excludedNodes.contains(port.node());
  }

  boolean isLive(PortPair pair) {
    return !pair.touches(excludedNodes);
  }

  boolean canRun(Trial trial) {
    return trial.pairs().stream().allMatch(this::isLive);
  }

  /** The ports of other nodes that the test's pattern lets this one meet, the nearest first. */
  Stream<PortId> of(PortId port, PatternSpec pattern) {
    List<PortId> ports = pattern.crossesRails() ? all : requireNonNull(byRail.get(port.rail()));
    int own = Collections.binarySearch(ports, port, comparing(indexes::get));
    int size = ports.size();
    return IntStream.range(1, size)
        .mapToObj(i -> ports.get(Math.floorMod(own + (i % 2 == 1 ? (i + 1) / 2 : -i / 2), size)))
        .filter(peer -> isLive(peer) && !peer.node().equals(port.node()))
        .filter(
            peer -> pattern.scopeOrAny() != PatternSpec.Scope.WithinGroup || sameGroup(port, peer));
  }

  /** The first of these peers, with those that are known to share the port's leaf in front. */
  List<PortId> nearest(PortId port, Stream<PortId> peers) {
    return peers
        .limit(NEIGHBOURHOOD)
        .sorted(
            comparing((PortId peer) -> !sameGroup(port, peer))
                .thenComparing(peer -> !fabric.leafOf(port).equals(fabric.leafOf(peer)))
                .thenComparing(peer -> !sameSubnet(port, peer)))
        .toList();
  }

  private boolean sameGroup(PortId one, PortId other) {
    return fabric.groupOf(one).equals(fabric.groupOf(other));
  }

  private boolean sameSubnet(PortId one, PortId other) {
    return fabric.port(one).port().addresses().stream()
        .filter(own -> !own.address().isLinkLocalAddress())
        .anyMatch(
            own -> fabric.port(other).port().addresses().stream().anyMatch(own::sharesSubnetWith));
  }
}
