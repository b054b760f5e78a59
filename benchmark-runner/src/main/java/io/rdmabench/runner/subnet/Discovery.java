package io.rdmabench.runner.subnet;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rdmabench.model.host.PortLink.Speed;
import io.rdmabench.model.topology.LinkRate;
import io.rdmabench.runner.ffm.umad.Get;
import io.rdmabench.runner.ffm.umad.Get.Attribute;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds the nodes and cables of a subnet by directed routes, the nearest first. */
final class Discovery {
  private static final int DESCRIPTION_BYTES = 64;
  private static final int FDR10_OFFSET = 15;

  private final Queries queries;
  private final Map<Long, FoundNode> nodes;
  private final List<Member> members = new ArrayList<>();

  /** By the port that a query left by, the port at which it says that it arrived. */
  private final Map<FoundPort, FoundPort> arrivals = new LinkedHashMap<>();

  private final List<FoundPort> probed = new ArrayList<>();
  private final List<FoundNode> reached = new ArrayList<>();
  private @Nullable FoundNode duplicate;

  /** A responder of the subnet, with the ports that it answers for. */
  record Member(ManagementAgent responder, FoundNode node, List<FoundPort> ports) {}

  /** It adds to these nodes, by GUID, since an adapter may have ports in several subnets. */
  Discovery(Queries queries, Map<Long, FoundNode> nodes) {
    this.queries = queries;
    this.nodes = nodes;
  }

  /** Returns what answered, which is nothing unless the first cable led somewhere. */
  List<Member> run() {
    probe(null, List.of());
    queries.awaitAnswers();
    arrivals.forEach(this::connect);
    return arrivals.isEmpty() ? List.of() : members;
  }

  /** Says what is missing from the result. */
  Optional<String> gap() {
    List<FoundPort> deadEnds = probed.stream().filter(port -> port.peer == null).toList();
    if (duplicate != null) {
      return Optional.of(
          ("More than one node has the GUID %s, or a cable of %s was moved meanwhile, so some"
                  + " cables are left out; give each node a GUID of its own.")
              .formatted(duplicate.id, duplicate.name()));
    } else if (!deadEnds.isEmpty()) {
      return Optional.of(
          ("Nothing answers beyond %s%s, although the link is up; check whether that node hangs"
                  + " or has an M_Key of its own.")
              .formatted(
                  deadEnds.getFirst().label(),
                  deadEnds.size() == 1 ? "" : " and %d more".formatted(deadEnds.size() - 1)));
    }
    return reached.stream()
        .filter(Discovery::isIncomplete)
        .findFirst()
        .map(
            node ->
                "%s stopped answering, so some of its ports are left out; check whether it hangs."
                    .formatted(node.name()));
  }

  private static boolean isIncomplete(FoundNode node) {
    return node.ports.values().stream().anyMatch(port -> port.info == null);
  }

  private void probe(@Nullable FoundPort from, List<Integer> path) {
    queries.ask(
        Get.directed(Attribute.NODE_INFO, 0, path),
        data -> arrive(from, path, NodeIdentity.of(data)));
  }

  private void arrive(@Nullable FoundPort from, List<Integer> path, NodeIdentity info) {
    boolean isNew = !nodes.containsKey(info.guid());
    FoundNode node = nodes.computeIfAbsent(info.guid(), _ -> new FoundNode(info));
    if (node.info.type() != info.type()) {
      duplicate = node;
      return;
    }
    boolean isNewResponder = info.isSwitch() ? isNew : !node.ports.containsKey(info.localPort());
    FoundPort entry = node.port(info.localPort());
    if (from != null) {
      arrivals.put(from, entry);
    }
    if (isNew) {
      queries.ask(
          Get.directed(Attribute.NODE_DESCRIPTION, 0, path), data -> node.description = text(data));
    }
    if (isNewResponder) {
      entry.guid = info.portGuid();
      reached.add(node);
      if (from != null) {
        arrivals.put(entry, from);
      }
      queries.ask(
          Get.directed(Attribute.PORT_INFO, info.addressedPort(), path),
          data -> explore(new ManagementAgent(info, path, new PortInfo(data)), entry));
    }
  }

  private void explore(ManagementAgent responder, FoundPort entry) {
    FoundNode node = entry.node;
    if (!node.info.isSwitch()) {
      members.add(new Member(responder, node, List.of(entry)));
      read(responder, entry, responder.addressed());
      return;
    }
    node.switchLid = responder.lid();
    var ports = new ArrayList<FoundPort>();
    members.add(new Member(responder, node, ports));
    for (int number = 1; number <= node.info.portCount(); number++) {
      FoundPort port = node.port(number);
      ports.add(port);
      queries.ask(
          responder.query(Attribute.PORT_INFO, port.number),
          data -> read(responder, port, responder.addressed().ofExternalPort(data)));
    }
  }

  private void read(ManagementAgent responder, FoundPort port, PortInfo info) {
    port.info = info;
    LinkRate rate = info.active();
    if (port.node.info.isMellanox() && rate != null && rate.speed() == Speed.QDR) {
      queries.ask(
          responder.query(Attribute.MLNX_EXTENDED_PORT_INFO, port.number),
          data -> port.isFdr10 = (data.get(FDR10_OFFSET) & 1) != 0);
    }
    // Only a switch passes a query on, and the way by which it was first reached is known.
    boolean leadsOn = port.node.info.isSwitch() || responder.path().isEmpty();
    if (leadsOn
        && info.hasLink()
        && !arrivals.containsKey(port)
        && responder.path().size() < Get.MAX_HOPS) {
      probed.add(port);
      probe(port, responder.pathBeyond(port.number));
    }
  }

  /** Where the two ends of a cable disagree, the query reached another node with the same GUID. */
  private void connect(FoundPort near, FoundPort far) {
    boolean isDown = far.info != null && !far.info.hasLink();
    if (near.equals(arrivals.getOrDefault(far, isDown ? far : near))) {
      near.peer = far;
      far.peer = near;
    } else {
      duplicate = far.node;
    }
  }

  private static String text(ByteBuffer data) {
    return UTF_8.decode(data.slice(0, DESCRIPTION_BYTES)).toString().split("\0", 2)[0];
  }
}
