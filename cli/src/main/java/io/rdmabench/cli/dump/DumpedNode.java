package io.rdmabench.cli.dump;

import io.rdmabench.model.topology.TopologyNode;
import io.rdmabench.model.topology.TopologyNode.Kind;
import io.rdmabench.model.topology.TopologyPort;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A node of a dump, while its lines are being read. */
final class DumpedNode {
  final String id;
  final SortedMap<Integer, TopologyPort> ports = new TreeMap<>();
  @Nullable String systemImageGuid;
  int deviceId;
  int lid;
  int portCount;

  private final Kind kind;
  private final String description;

  DumpedNode(String id, Kind kind, String description) {
    this.id = id;
    this.kind = kind == Kind.Adapter ? Kind.of(1, description) : kind;
    this.description = description.strip();
  }

  boolean isSwitch() {
    return kind == Kind.Switch;
  }

  String description() {
    return description;
  }

  TopologyNode toNode() {
    return new TopologyNode(
        id,
        kind,
        description,
        systemImageGuid,
        deviceId,
        lid,
        portCount,
        null,
        null,
        List.copyOf(ports.values()),
        null,
        false);
  }
}
