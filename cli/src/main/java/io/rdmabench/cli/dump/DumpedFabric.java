package io.rdmabench.cli.dump;

import io.rdmabench.model.topology.TopologyNode;
import io.rdmabench.model.topology.TopologyNode.Kind;
import io.rdmabench.model.topology.TopologyPort;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;

/**
 * Joins the ports of a dump into cables. Every form lists a cable from both of its ends, so a cable
 * that is listed once shows that the file was cut.
 */
final class DumpedFabric {
  /** A cable as one of its ends lists it. Each form has its own way to write a port's address. */
  record Listing(String near, String far) {
    Listing reversed() {
      return new Listing(/* near= */ far, /* far= */ near);
    }
  }

  private record End(DumpLine line, DumpedNode node, TopologyPort port) {}

  /** The ports of one adapter have GUIDs that count up with their numbers. */
  private record Adapter(String description, long guidOfPortZero) {}

  private final Map<String, DumpedNode> nodes = new LinkedHashMap<>();
  private final Map<Adapter, DumpedNode> adapters = new HashMap<>();
  private final SequencedMap<Listing, End> unanswered = new LinkedHashMap<>();

  static String guid(String hexadecimal) {
    return TopologyNode.guid(Long.parseUnsignedLong(hexadecimal, 16));
  }

  DumpedNode node(String id, Kind kind, String description) {
    return nodes.computeIfAbsent(id, _ -> new DumpedNode(id, kind, description));
  }

  /** For the forms that give only port GUIDs. A node's ID is that of the port that is met first. */
  DumpedNode nodeOfPort(String guid, int port, Kind kind, String description) {
    DumpedNode node =
        kind == Kind.Switch || nodes.containsKey(guid)
            ? node(guid, kind, description)
            : adapters.computeIfAbsent(
                new Adapter(description, Long.parseUnsignedLong(guid, 16) - port),
                _ -> node(guid, kind, description));
    node.portCount = Math.max(node.portCount, port);
    return node;
  }

  /** A port of which the other end is unknown. */
  void addIdle(DumpedNode node, TopologyPort port) {
    node.ports.putIfAbsent(Integer.valueOf(port.name()), port);
  }

  /** The port gets its peer once the other end has been listed too. */
  void addCabled(DumpLine line, DumpedNode node, TopologyPort port, Listing listing) {
    var end = new End(line, node, port);
    End other = unanswered.remove(listing.reversed());
    if (other != null) {
      connect(other, end);
      connect(end, other);
      return;
    }
    End twin = unanswered.put(listing, end);
    if (twin != null && twin.node() != node) {
      throw line.error(
          "has the same LIDs, ports and names as line %d, so the two cables cannot be told apart. Save the output of ibnetdiscover, which gives GUIDs."
              .formatted(twin.line().number()));
    }
  }

  boolean isUnanswered(Listing listing) {
    return unanswered.containsKey(listing);
  }

  private static void connect(End near, End far) {
    TopologyPort port = near.port();
    var connected =
        new TopologyPort(
            port.name(),
            far.node().id,
            far.port().name(),
            port.guid(),
            port.lid(),
            port.link(),
            port.enabled(),
            port.state(),
            port.physicalState(),
            null,
            null);
    TopologyPort earlier = near.node().ports.put(Integer.valueOf(port.name()), connected);
    if (earlier != null
        && earlier.peer() != null
        && !(far.node().id.equals(earlier.peer())
            && far.port().name().equals(earlier.peerPort()))) {
      throw near.line()
          .error(
              "gives port %s of %s a second cable. Either two nodes have that GUID, or the file holds dumps of two times. Give each dump a file of its own."
                  .formatted(port.name(), near.node().id));
    }
  }

  /** Refuses a dump in which a cable has only one end. */
  List<TopologyNode> nodes(DumpLine last) {
    if (!unanswered.isEmpty()) {
      End end = unanswered.firstEntry().getValue();
      throw end.line()
          .error(
              "has a cable in port %s of \"%s\" whose other end never appears. The file ends in line %d, and is cut short or holds only a part of the subnet. Save the whole output again."
                  .formatted(end.port().name(), end.node().description(), last.number()));
    }
    return nodes.values().stream().map(DumpedNode::toNode).toList();
  }
}
