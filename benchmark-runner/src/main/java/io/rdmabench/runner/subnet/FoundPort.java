package io.rdmabench.runner.subnet;

import io.rdmabench.model.host.Counters;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.host.PortLink.Speed;
import io.rdmabench.model.topology.LinkRate;
import io.rdmabench.model.topology.TopologyNode;
import io.rdmabench.model.topology.TopologyPort;
import org.jspecify.annotations.Nullable;

/** What the answers so far say of a port. */
final class FoundPort {
  final FoundNode node;
  final int number;
  long guid;
  @Nullable PortInfo info;
  boolean isFdr10;
  @Nullable FoundPort peer;
  @Nullable Counters firstCounters;
  @Nullable Counters rise;

  FoundPort(FoundNode node, int number) {
    this.node = node;
    this.number = number;
  }

  /** Such as {@code leaf1[6]}. */
  String label() {
    return "%s[%d]".formatted(node.name(), number);
  }

  TopologyPort toTopology() {
    boolean hasAddress = !node.info.isSwitch();
    return new TopologyPort(
        Integer.toString(number),
        peer == null ? null : peer.node.id,
        peer == null ? null : Integer.toString(peer.number),
        hasAddress ? TopologyNode.guid(guid) : null,
        hasAddress && info != null ? info.lid() : 0,
        info == null ? null : withFdr10(info.active()),
        info == null ? null : withFdr10(info.enabled()),
        info == null || info.state() == Port.State.Active ? null : info.state(),
        info == null || info.hasLink() ? null : info.physicalState(),
        firstCounters == null ? null : firstCounters.withoutZeros(),
        rise);
  }

  private @Nullable LinkRate withFdr10(@Nullable LinkRate rate) {
    return isFdr10 && rate != null && rate.speed() == Speed.QDR
        ? new LinkRate(rate.lanes(), Speed.FDR10)
        : rate;
  }
}
