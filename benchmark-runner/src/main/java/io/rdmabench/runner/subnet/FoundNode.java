package io.rdmabench.runner.subnet;

import io.rdmabench.model.topology.ForwardingTable;
import io.rdmabench.model.topology.TopologyNode;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What the answers so far say of a node. */
final class FoundNode {
  final NodeIdentity info;
  final String id;
  final SortedMap<Integer, FoundPort> ports = new TreeMap<>();
  String description = "";
  int switchLid;
  boolean hasAdaptiveRouting;
  @Nullable ForwardingTable forwarding;

  FoundNode(NodeIdentity info) {
    this.info = info;
    id = TopologyNode.guid(info.guid());
  }

  FoundPort port(int number) {
    return ports.computeIfAbsent(number, _ -> new FoundPort(this, number));
  }

  TopologyNode.Kind kind() {
    return TopologyNode.Kind.of(info.type(), description);
  }

  /** For a sentence, in which a node's own text must not break the line. */
  String name() {
    return description.isBlank() ? id : description.strip().replaceAll("\\p{C}", "?");
  }

  TopologyNode toTopology() {
    return new TopologyNode(
        id,
        kind(),
        description,
        info.systemImageGuid() == 0 ? null : TopologyNode.guid(info.systemImageGuid()),
        info.deviceId(),
        switchLid,
        info.portCount(),
        null,
        null,
        ports.values().stream()
            .filter(port -> port.info != null || port.peer != null)
            .map(FoundPort::toTopology)
            .toList(),
        forwarding,
        hasAdaptiveRouting);
  }
}
