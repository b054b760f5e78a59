package io.rdmabench.runner.host.ethernet;

import io.rdmabench.model.host.PortCable;
import java.time.Duration;

/**
 * What one LLDP agent says of itself.
 *
 * @param portId with the chassis ID, it tells one agent from another
 * @param timeToLive zero withdraws what it said before
 */
record Advertisement(PortCable.Neighbour neighbour, String portId, Role role, Duration timeToLive) {
  /** What its enabled capabilities make it. */
  enum Role {
    /** A bridge or a router. */
    Switch,
    Station,
    Unstated
  }

  /**
   * Chooses the name that people know a port by.
   *
   * @param idIsName false if its ID is an address or the like
   */
  static String portName(String id, boolean idIsName, String description) {
    // A bare number is often an SNMP index.
    return description.isEmpty() || (idIsName && !id.matches("[0-9]*")) ? id : description;
  }
}
