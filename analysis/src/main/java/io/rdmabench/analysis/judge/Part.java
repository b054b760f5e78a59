package io.rdmabench.analysis.judge;

import io.rdmabench.crds.run.PortId;

/**
 * Something that can be blamed, on one rail.
 *
 * @param name a node's for a port, a group's for its switch and uplinks, and empty for the whole
 *     rail
 */
record Part(Kind kind, String name, String rail) {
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
  record Face(Part part, Way way) {}

  static Part of(PortId port) {
    return new Part(Kind.PORT, port.node(), port.rail());
  }

  PortId port() {
    return new PortId(name, rail);
  }
}
