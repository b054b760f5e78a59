package io.rdmabench.analysis.switches;

import static java.util.stream.Collectors.flatMapping;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.model.topology.Cable;
import io.rdmabench.model.topology.Topology;
import io.rdmabench.model.topology.TopologyNode;
import io.rdmabench.model.workload.PortId;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** Collects the cables that flows between a run's InfiniBand ports can cross. */
public final class CablesInUse {
  private final Topology topology;
  private final Set<Cable> used = new HashSet<>();

  private CablesInUse(Topology topology) {
    this.topology = topology;
  }

  /** Each as {@link Topology#upwards} gives it. */
  public static Set<Cable> of(SwitchMap map, Predicate<PortId> takesPart, boolean crossesRails) {
    var cables = new CablesInUse(map.topology());
    map.adapters().entrySet().stream()
        .filter(each -> takesPart.test(each.getKey()))
        .collect(
            groupingBy(
                each -> crossesRails ? "" : each.getKey().rail(),
                flatMapping(each -> map.topology().cableAt(each.getValue()).stream(), toList())))
        .values()
        .forEach(cables::addBetween);
    return cables.used;
  }

  private void addBetween(List<Cable> hostCables) {
    hostCables.forEach(this::add);
    // The route from a leaf on depends on the receiver alone.
    Collection<Cable> onePerLeaf =
        hostCables.stream()
            .collect(toMap(cable -> cable.far().node().id(), cable -> cable, (one, _) -> one))
            .values();
    boolean hasAllRoutes = true;
    for (Cable first : onePerLeaf) {
      for (Cable last : hostCables) {
        if (!last.far().node().id().equals(first.far().node().id())) {
          Optional<List<Cable>> route = topology.route(first.near(), last.near());
          route.ifPresent(cables -> cables.forEach(this::add));
          hasAllRoutes &= route.isPresent();
        }
      }
    }
    if (!hasAllRoutes) {
      addUpTo(onePerLeaf.stream().map(cable -> List.of(cable.far().node())).toList());
    }
  }

  /** Where no table says, any uplink may be taken, up to the tier in which all leaves meet. */
  private void addUpTo(List<List<TopologyNode>> reachedByLeaf) {
    List<Set<String>> ids =
        reachedByLeaf.stream()
            .map(nodes -> nodes.stream().map(TopologyNode::id).collect(toSet()))
            .distinct()
            .toList();
    boolean meet =
        ids.getFirst().stream().anyMatch(id -> ids.stream().allMatch(own -> own.contains(id)));
    if (!meet && !ids.stream().allMatch(Set::isEmpty)) {
      addUpTo(reachedByLeaf.stream().map(this::addUplinks).toList());
    }
  }

  /** Returns the switches that they lead to. */
  private List<TopologyNode> addUplinks(List<TopologyNode> switches) {
    var above = new LinkedHashMap<String, TopologyNode>();
    for (Cable cable :
        switches.stream().flatMap(topology::cablesOf).filter(Cable::joinsSwitches).toList()) {
      int rise = topology.tierOf(cable.far().node()) - topology.tierOf(cable.near().node());
      if (rise >= 0) {
        add(cable);
      }
      if (rise > 0) {
        above.put(cable.far().node().id(), cable.far().node());
      }
    }
    return List.copyOf(above.values());
  }

  private void add(Cable cable) {
    used.add(topology.upwards(cable));
  }
}
