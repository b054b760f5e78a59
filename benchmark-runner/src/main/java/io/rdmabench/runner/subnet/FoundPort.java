package io.rdmabench.runner.subnet;

import io.rdmabench.model.host.Counters;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.host.PortLink.Speed;
import io.rdmabench.model.topology.LinkRate;
import io.rdmabench.model.topology.TopologyNode;
import io.rdmabench.model.topology.TopologyPort;
import java.util.Optional;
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
    Optional<PortInfo> known = Optional.ofNullable(info);
    boolean hasAddress = !node.info.isSwitch();
    return new TopologyPort(
        Integer.toString(number),
        peer == null ? null : peer.node.id,
        peer == null ? null : Integer.toString(peer.number),
        hasAddress ? TopologyNode.guid(guid) : null,
        hasAddress && info != null ? info.lid() : 0,
        known.flatMap(PortInfo::active).map(this::withFdr10).orElse(null),
        known.flatMap(PortInfo::enabled).map(this::withFdr10).orElse(null),
        known.map(PortInfo::state).filter(state -> state != Port.State.Active).orElse(null),
        known.filter(each -> !each.hasLink()).map(PortInfo::physicalState).orElse(null),
        firstCounters == null ? null : firstCounters.withoutZeros(),
        rise);
  }

  private LinkRate withFdr10(LinkRate rate) {
    return isFdr10 && rate.speed() == Speed.QDR ? new LinkRate(rate.lanes(), Speed.FDR10) : rate;
  }
}
