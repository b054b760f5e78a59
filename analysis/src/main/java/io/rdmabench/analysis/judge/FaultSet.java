package io.rdmabench.analysis.judge;

import io.rdmabench.analysis.judge.Component.DataFlow;
import io.rdmabench.analysis.judge.Component.DirectedComponent;
import io.rdmabench.crds.status.Finding;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Components that are at fault, each in some directions. */
final class FaultSet {
  private final Map<Component, Set<DataFlow>> flows = new HashMap<>();

  void add(DirectedComponent fault) {
    flows.computeIfAbsent(fault.component(), _ -> EnumSet.noneOf(DataFlow.class)).add(fault.flow());
  }

  /** A fault in one direction explains that direction, and measurements that have none. */
  boolean explains(DirectedComponent crossed) {
    Set<DataFlow> known = flows.getOrDefault(crossed.component(), Set.of());
    return known.contains(crossed.flow())
        || (crossed.flow() == DataFlow.EITHER
            ? !known.isEmpty()
            : known.equals(Set.of(DataFlow.EITHER)));
  }

  boolean explains(SlowPair slow) {
    return slow.path().stream().anyMatch(this::explains);
  }

  /** Present if only one direction is affected. */
  Optional<Finding.Direction> directionOf(Component component) {
    Set<DataFlow> known = flows.getOrDefault(component, Set.of());
    boolean outbound = known.contains(DataFlow.OUT);
    return outbound == known.contains(DataFlow.IN)
        ? Optional.empty()
        : Optional.of(outbound ? Finding.Direction.Outbound : Finding.Direction.Inbound);
  }
}
