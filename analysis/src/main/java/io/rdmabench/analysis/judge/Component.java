package io.rdmabench.analysis.judge;

import io.rdmabench.analysis.fabric.Fabric;
import io.rdmabench.model.workload.PortId;

/**
 * A part of the fabric that can be at fault, on one rail.
 *
 * @param name the node's for a port, the topology group's for its switch and uplinks, and empty for
 *     the whole rail
 */
record Component(Kind kind, String name, String rail) {
  /** From the widest to the narrowest. */
  enum Kind {
    RAIL,
    GROUP,
    PORT
  }

  /** How data crosses a component. Latencies and sums cannot tell the directions apart. */
  enum DataFlow {
    OUT,
    IN,
    EITHER
  }

  record DirectedComponent(Component component, DataFlow flow) {}

  static Component of(PortId port) {
    return new Component(Kind.PORT, port.node(), port.rail());
  }

  static Component rail(String rail) {
    return new Component(Kind.RAIL, "", rail);
  }

  /** Its name is empty if the run has no topology groups. */
  static Component groupOf(PortId port, Fabric fabric) {
    return new Component(Kind.GROUP, fabric.groupOf(port), port.rail());
  }

  PortId port() {
    return new PortId(name, rail);
  }
}
