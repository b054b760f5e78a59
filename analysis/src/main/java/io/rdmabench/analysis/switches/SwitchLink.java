package io.rdmabench.analysis.switches;

import io.rdmabench.model.topology.LinkRate;
import org.jspecify.annotations.Nullable;

/**
 * One direction of a cable between two switches.
 *
 * @param lower the end that is nearer to the hosts
 * @param upwards whether the data goes from there to the other
 * @param rate absent on Ethernet
 */
public record SwitchLink(
    SwitchPort lower, SwitchPort upper, boolean upwards, @Nullable LinkRate rate) {
  public SwitchPort from() {
    return upwards ? lower : upper;
  }

  public SwitchPort to() {
    return upwards ? upper : lower;
  }

  public SwitchLink reversed() {
    return new SwitchLink(lower, upper, !upwards, rate);
  }

  /** The same for both directions. */
  public SwitchLink cable() {
    return upwards ? this : reversed();
  }

  /** Such as {@code from leaf1[6] to spine2[1]}. */
  public String label() {
    return "from %s to %s".formatted(from().label(), to().label());
  }
}
