package io.rdmabench.model.topology;

import org.jspecify.annotations.Nullable;

/**
 * A cable, seen from one of its ends. On a route, the data goes from the near end to the far one.
 */
public record Cable(CableEnd near, CableEnd far) {
  public Cable reversed() {
    return new Cable(far, near);
  }

  public boolean joinsSwitches() {
    return near.node().isSwitch() && far.node().isSwitch();
  }

  /** Whether it is the link to a switch's own aggregation node, and so no real cable. */
  public boolean isWithinSwitch() {
    return near.node().kind() == TopologyNode.Kind.AggregationNode
        || far.node().kind() == TopologyNode.Kind.AggregationNode;
  }

  public @Nullable LinkRate link() {
    return near.port().link() != null ? near.port().link() : far.port().link();
  }

  /** Such as {@code leaf1[6] ↔ spine2[1]}. */
  public String label() {
    return near.label() + " ↔ " + far.label();
  }
}
