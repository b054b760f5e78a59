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

  public @Nullable LinkRate link() {
    return near.port().link() != null ? near.port().link() : far.port().link();
  }

  /** Such as {@code leaf1[6] ↔ spine2[1]}. */
  public String label() {
    return near.label() + " ↔ " + far.label();
  }
}
