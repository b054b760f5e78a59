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

  /** The way in which its host names cards. HCA-1 on one host may be mlx5_0 on the next. */
  String naming() {
    return name.replaceFirst("\\d.*", "");
  }
}
