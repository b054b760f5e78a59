package io.rdmabench.runner.subnet;

import static io.rdmabench.model.topology.TopologyNode.Kind.Adapter;
import static io.rdmabench.model.topology.TopologyNode.Kind.Router;
import static io.rdmabench.model.topology.TopologyNode.Kind.Switch;

import io.rdmabench.model.host.Counters;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.topology.TopologyNode;
import io.rdmabench.runner.ffm.umad.Get.Attribute;
import io.rdmabench.runner.ffm.umad.MadPorts.MadPort;
import io.rdmabench.runner.subnet.Discovery.Member;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** One subnet, as it is seen from one port of this host. */
final class Subnet {
  /** If none of this many nodes gives its counters, a key hides them all. */
  private static final int SAMPLE_NODES = 4;

  private final Origin origin;
  private final List<String> obstacles = new ArrayList<>();
  private List<Member> members = List.of();

  Subnet(Origin origin) {
    this.origin = origin;
  }

  /** Finds the nodes and the cables, and adds them to those that are known by GUID. */
  void discover(QueryBudget budget, Map<Long, FoundNode> known) {
    try (Queries queries = origin.directedQueries(budget)) {
      var discovery = new Discovery(queries, known);
      members = discovery.run();
      noteIfCutShort(queries, "some of the subnet's nodes");
      if (members.isEmpty()) {
        obstacles.add(
            "The subnet answers no query, as happens when it is protected by an M_Key; run"
                + " ibnetdiscover with the key, and give its output to rdmabench topology --from.");
      }
      discovery.gap().ifPresent(obstacles::add);
    }
    if (origin.hasPlanes()) {
      obstacles.add(
          "The port consists of several planes, and only the switches of one were asked; check the"
              + " others with ibdiagnet.");
    }
  }

  /** Takes the first reading. */
  void readCounters(QueryBudget budget) {
    if (!isManaged()) {
      obstacles.add(
          "The port is not Active, so neither routes nor counters can be read; start a subnet"
              + " manager.");
      return;
    }
    counters(budget, members).forEach((port, counters) -> port.firstCounters = counters);
  }

  /** Packets are spread over a port's planes, so the tables of one would give no route. */
  void readForwarding(QueryBudget budget) {
    if (!isManaged() || origin.hasPlanes()) {
      return;
    }
    var lids = new BitSet();
    members.forEach(member -> lids.set(member.responder().lid()));
    try (Queries queries = origin.directedQueries(budget)) {
      for (Member member : members.stream().filter(each -> each.node().info.isSwitch()).toList()) {
        Forwarding.Routing routing = Forwarding.routing(queries, member.responder());
        member.node().hasAdaptiveRouting = routing == Forwarding.Routing.Adaptive;
        if (routing == Forwarding.Routing.Static) {
          Forwarding.askTable(
              queries, member.responder(), lids, table -> member.node().forwarding = table);
        }
      }
      queries.awaitAnswers();
      noteIfCutShort(queries, "some forwarding tables");
    }
  }

  /**
   * Reads the counters again, and returns the nodes on which one has risen since the first time.
   */
  List<TopologyNode> recount(QueryBudget budget) {
    obstacles.clear();
    List<Member> counted =
        members.stream()
            .filter(member -> member.ports().stream().anyMatch(port -> port.firstCounters != null))
            .toList();
    var rises = new HashMap<FoundPort, Counters>();
    counters(budget, counted)
        .forEach(
            (port, now) ->
                Optional.ofNullable(port.firstCounters)
                    .map(now::since)
                    .filter(rise -> !rise.events().isEmpty())
                    .ifPresent(rise -> rises.put(port, rise)));
    List<Member> risen =
        withSameLid(
            budget,
            counted.stream()
                .filter(member -> member.ports().stream().anyMatch(rises::containsKey))
                .toList());
    risen.forEach(member -> member.ports().forEach(port -> port.rise = rises.get(port)));
    return nodesOf(risen);
  }

  List<TopologyNode> nodes() {
    return nodesOf(members);
  }

  boolean isEmpty() {
    return members.isEmpty();
  }

  /**
   * Whether another port of this host is in it. A subnet that stayed silent is not asked again by a
   * port that seems to be, since each query with a wrong M_Key raises a trap.
   */
  boolean includes(Origin other) {
    MadPort own = origin.port();
    return members.isEmpty()
        ? own.subnetPrefix() == other.port().subnetPrefix()
            && own.subnetManagerLid() == other.port().subnetManagerLid()
        : members.stream()
            .anyMatch(member -> member.responder().node().portGuid() == other.port().guid());
  }

  /** The first thing that went wrong, from which the others often follow. */
  Optional<String> obstacle() {
    return obstacles.stream().findFirst();
  }

  /** A LID that has gone to another node gives that node's counters, which may look like a rise. */
  private List<Member> withSameLid(QueryBudget budget, List<Member> candidates) {
    var confirmed = new ArrayList<Member>();
    try (Queries queries = origin.directedQueries(budget)) {
      for (Member member : candidates) {
        ManagementAgent responder = member.responder();
        queries.ask(
            responder.query(Attribute.PORT_INFO, responder.node().addressedPort()),
            data -> {
              if (new PortInfo(data).lid() == responder.lid()) {
                confirmed.add(member);
              }
            });
      }
      queries.awaitAnswers();
      noteIfCutShort(queries, "some counters");
    }
    return confirmed;
  }

  private Map<FoundPort, Counters> counters(QueryBudget budget, List<Member> from) {
    var readings = new HashMap<FoundPort, Counters>();
    try (Queries queries = origin.performanceQueries(budget)) {
      for (TopologyNode.Kind kind : List.of(Switch, Adapter, Router)) {
        List<Member> alike =
            from.stream()
                .filter(member -> member.node().kind() == kind && member.responder().lid() != 0)
                .filter(member -> origin.reaches(member.responder()))
                .toList()
                .reversed();
        int sampled = Math.min(SAMPLE_NODES, alike.size());
        int before = readings.size();
        read(queries, alike.subList(0, sampled), readings);
        if (readings.size() > before) {
          read(queries, alike.subList(sampled, alike.size()), readings);
        }
      }
      noteIfCutShort(queries, "some counters");
    }
    from.stream()
        .filter(
            member ->
                member.node().info.isSwitch()
                    && member.ports().stream().noneMatch(readings::containsKey))
        .findFirst()
        .ifPresent(
            member ->
                obstacles.add(
                    ("%s does not give its counters; check with perfquery %d whether it hangs, or a"
                            + " key protects them.")
                        .formatted(member.node().name(), member.responder().lid())));
    return readings;
  }

  private static void read(Queries queries, List<Member> from, Map<FoundPort, Counters> readings) {
    for (Member member : from) {
      PerformanceCounters.ask(
          queries,
          member.responder().lid(),
          member.ports().stream().map(port -> port.number).toList(),
          (port, counters) -> readings.put(member.node().port(port), counters));
    }
    queries.awaitAnswers();
  }

  private boolean isManaged() {
    return !members.isEmpty()
        && members.getFirst().responder().addressed().state() == Port.State.Active;
  }

  private void noteIfCutShort(Queries queries, String unread) {
    if (queries.wasCutShort()) {
      obstacles.add(
          "The survey was stopped, or ran out of time, before it had read %s; check them with ibdiagnet."
              .formatted(unread));
    }
  }

  private static List<TopologyNode> nodesOf(List<Member> some) {
    return some.stream().map(Member::node).distinct().map(FoundNode::toTopology).toList();
  }
}
