package io.rdmabench.analysis.judge;

import io.rdmabench.model.workload.PortId;

/**
 * Something that can be blamed, on one rail.
 *
 * @param name a node's for a port, a group's for its switch and uplinks, and empty for the whole
 *     rail
 */
record Component(Kind kind, String name, String rail) {
  enum Kind {
    RAIL,
    GROUP,
    PORT
  }

  /** How data passes through a part. Latency and sums cannot tell the directions apart. */
  enum Way {
    OUT,
    IN,
    EITHER
  }

  /** A part in one direction. */
  record DirectedComponent(Component part, Way way) {}

  static Component of(PortId port) {
    return new Component(Kind.PORT, port.node(), port.rail());
  }

  PortId port() {
    return new PortId(name, rail);
  }
}
