package io.rdmabench.analysis.judge;

import io.rdmabench.analysis.judge.Component.DirectedComponent;
import io.rdmabench.analysis.judge.Component.Way;
import io.rdmabench.crds.status.Finding;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A set of faces that accounts for the low links through them. */
final class FaultSet {
  private final Map<Component, Set<Way>> ways = new HashMap<>();

  void add(DirectedComponent face) {
    ways.computeIfAbsent(face.part(), _ -> EnumSet.noneOf(Way.class)).add(face.way());
  }

  /** A fault in one direction accounts for that direction, and for what has none. */
  boolean covers(DirectedComponent face) {
    Set<Way> known = ways.getOrDefault(face.part(), Set.of());
    return known.contains(face.way())
        || (face.way() == Way.EITHER ? !known.isEmpty() : known.equals(Set.of(Way.EITHER)));
  }

  boolean covers(SlowPair low) {
    return low.faces().stream().anyMatch(this::covers);
  }

  /** The one direction that is affected, if only one is. */
  Finding.@Nullable Direction directionOf(Component part) {
    Set<Way> known = ways.getOrDefault(part, Set.of());
    return known.contains(Way.OUT) == known.contains(Way.IN)
        ? null
        : known.contains(Way.OUT) ? Finding.Direction.Outbound : Finding.Direction.Inbound;
  }
}
