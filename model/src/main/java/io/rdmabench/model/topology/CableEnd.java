package io.rdmabench.model.topology;

import org.jspecify.annotations.Nullable;

/**
 * A port together with its node. Two are equal if they are the same port.
 *
 * @param nodeName as {@link Topology#nameOf} gives it
 */
public record CableEnd(TopologyNode node, String nodeName, TopologyPort port) {
  /** Such as {@code leaf1[6]}. An adapter with one port needs no number. */
  public String label() {
    boolean isOnlyPort = !node.isSwitch() && node.portCount() <= 1 && node.ports().size() == 1;
    return isOnlyPort ? nodeName : "%s[%s]".formatted(nodeName, port.name());
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof CableEnd end
        && node.id().equals(end.node.id())
        && port.name().equals(end.port.name());
  }

  @Override
  public int hashCode() {
    return 31 * node.id().hashCode() + port.name().hashCode();
  }
}
