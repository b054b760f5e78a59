package io.rdmabench.analysis.switches;

import io.rdmabench.model.topology.CableEnd;
import org.jspecify.annotations.Nullable;

/**
 * A place on a switch.
 *
 * @param name that of the switch, or the address of a router that gave none
 * @param port absent where probes found the link, since they cannot tell
 */
public record SwitchPort(String name, @Nullable String port) {
  static SwitchPort of(CableEnd end) {
    return new SwitchPort(end.nodeName(), end.port().name());
  }

  /** Such as {@code leaf1[6]}. */
  public String label() {
    return port == null ? name : "%s[%s]".formatted(name, port);
  }
}
