package io.rdmabench.analysis.cabling;

import io.rdmabench.model.topology.Cable;

/**
 * A port of a host, and its cable to a switch.
 *
 * @param name its device, followed by its number unless that is 1
 */
record CabledPort(HostAdapter adapter, String name, Cable cable) {
  String host() {
    return adapter.host();
  }

  /** The name of its switch. */
  String leaf() {
    return cable.far().nodeName();
  }

  String naming() {
    return HostAdapter.namingOf(name);
  }
}
