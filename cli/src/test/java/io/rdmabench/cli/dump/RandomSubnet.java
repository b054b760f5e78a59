package io.rdmabench.cli.dump;

import io.rdmabench.model.host.PortLink.Speed;
import io.rdmabench.model.topology.CableEnd;
import io.rdmabench.model.topology.LinkRate;
import io.rdmabench.model.topology.Topology;
import io.rdmabench.model.topology.TopologyNode;
import io.rdmabench.model.topology.TopologyNode.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.SortedMap;
import java.util.TreeMap;

/** A connected subnet with odd node descriptions, and with an adapter on each switch. */
public final class RandomSubnet {
  private static final List<String> PIECES =
      List.of(
          "gpu-17",
          "mlx5_0",
          " ",
          " ",
          "\"",
          "'",
          "#",
          "[1]",
          "(",
          ")",
          ":",
          ";",
          ",",
          "a' - 'b",
          "\" lid 5 4xSDR",
          "==>",
          "\" ( )",
          "=1+1",
          "<b>",
          "größe",
          "节点",
          "\u001b[2J",
          "\u2028x",
          "\\",
          "MF0;ib:SX6036/U1",
          "0x1f",
          " port 0 lid 9");

  final List<Node> nodes = new ArrayList<>();

  private final Random random;

  record Node(
      long guid,
      Kind kind,
      String description,
      int portCount,
      int lid,
      SortedMap<Integer, Link> links) {
    boolean isSwitch() {
      return kind == Kind.Switch;
    }

    long guidOf(int port) {
      return isSwitch() ? guid : guid + port;
    }

    int lidOf(int port) {
      return isSwitch() ? lid : lid + port;
    }
  }

  /** The peer is an index into the nodes. */
  record Link(int peer, int peerPort, LinkRate rate) {}

  public RandomSubnet(long seed) {
    random = new Random(seed);
    int switches = 1 + random.nextInt(4);
    int adapters = switches + random.nextInt(5);
    for (int i = 0; i < adapters; i++) {
      add(random.nextInt(8) == 0 ? Kind.Router : Kind.Adapter, 2, "");
    }
    for (int i = 0; i < switches; i++) {
      add(Kind.Switch, 36, "");
      for (int links = i == 0 ? 0 : 1 + random.nextInt(2); links > 0; links--) {
        connect(adapters + i, freePort(adapters + i), adapters + random.nextInt(i));
      }
    }
    for (int i = 0; i < adapters; i++) {
      int ports = 1 + random.nextInt(3);
      for (int port = 1; port <= 2; port++) {
        if ((ports & port) != 0) {
          connect(
              i,
              port,
              adapters + (ports == 3 && port == 2 ? random.nextInt(switches) : i % switches));
        }
      }
    }
    if (random.nextBoolean()) {
      add(Kind.AggregationNode, 1, "Mellanox Technologies Aggregation Node");
      connect(nodes.size() - 1, 1, adapters);
    }
  }

  private void add(Kind kind, int portCount, String start) {
    var description = new StringBuilder(start);
    random
        .ints(random.nextInt(4), 0, PIECES.size())
        .forEach(i -> description.append(PIECES.get(i)));
    nodes.add(
        new Node(
            random.nextLong() << 8,
            kind,
            description.toString().strip(),
            portCount,
            1 + 3 * nodes.size(),
            new TreeMap<>()));
  }

  /** Ports 1 and 2 stay free, since a list of switches alone would take them for an adapter's. */
  private int freePort(int node) {
    return random
        .ints(3, 37)
        .filter(port -> !nodes.get(node).links().containsKey(port))
        .findFirst()
        .orElseThrow();
  }

  private void connect(int node, int port, int peer) {
    int peerPort = freePort(peer);
    var rate =
        new LinkRate(
            List.of(1, 2, 4, 8, 12).get(random.nextInt(5)),
            Speed.values()[random.nextInt(Speed.values().length)]);
    nodes.get(node).links().put(port, new Link(peer, peerPort, rate));
    nodes.get(peer).links().put(peerPort, new Link(node, port, rate));
  }

  /** Each cable from both ends, without what some forms leave out. */
  List<String> cables() {
    var cables = new ArrayList<String>();
    for (Node node : nodes) {
      node.links()
          .forEach(
              (port, link) -> {
                Node peer = nodes.get(link.peer());
                cables.add(
                    String.join(
                        " | ",
                        end(node.isSwitch(), node.description(), node.lidOf(port), port),
                        end(
                            peer.isSwitch(),
                            peer.description(),
                            peer.lidOf(link.peerPort()),
                            link.peerPort()),
                        link.rate().label()));
              });
    }
    return cables.stream().sorted().toList();
  }

  /** The same of what was read. */
  static List<String> cablesOf(Dump dump) {
    var topology = new Topology(dump.nodes());
    return dump.nodes().stream()
        .flatMap(topology::cablesOf)
        .map(
            cable ->
                String.join(
                    " | ",
                    end(cable.near()),
                    end(cable.far()),
                    cable.link() == null ? "?" : cable.link().label()))
        .sorted()
        .toList();
  }

  private static String end(CableEnd end) {
    TopologyNode node = end.node();
    return end(
        node.isSwitch(),
        node.description(),
        node.isSwitch() ? node.lid() : end.port().lid(),
        end.port().name());
  }

  private static String end(boolean isSwitch, String description, int lid, Object port) {
    return "%s <%s> lid %d port %s"
        .formatted(isSwitch ? "switch" : "other", description, lid, port);
  }
}
