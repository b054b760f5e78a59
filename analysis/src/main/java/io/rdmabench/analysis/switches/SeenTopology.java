package io.rdmabench.analysis.switches;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingInt;
import static java.util.stream.Collectors.toMap;

import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.host.PortCable;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.topology.SubnetSurvey;
import io.rdmabench.model.topology.Topology;
import io.rdmabench.model.topology.TopologyNode;
import io.rdmabench.model.topology.TopologyPort;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Joins all that a run has learned of its switches into one topology. */
public final class SeenTopology {
  private final Map<String, TopologyNode> nodes = new LinkedHashMap<>();

  private SeenTopology(List<Host> hosts, List<SubnetSurvey> surveys) {
    surveys.stream()
        .sorted(comparingInt(SubnetSurvey::round))
        .flatMap(survey -> survey.nodes().stream())
        .forEach(node -> nodes.merge(node.id(), node, SeenTopology::merged));
    nameAdapters(hosts);
    for (Host host : hosts) {
      // A virtual function shares the cable of its physical one, which is the one to show.
      host.ports().stream()
          .sorted(comparing(Port::isVirtualFunction))
          .forEach(port -> addNeighbours(host, port));
    }
  }

  /** The InfiniBand subnets, and the Ethernet switches that the hosts have heard. */
  public static Topology of(List<Host> hosts, List<SubnetSurvey> surveys) {
    return new SeenTopology(hosts, surveys).topology();
  }

  /** The same with the routers that traced flows have met next to a leaf. */
  public static Topology withRouters(
      List<Host> hosts, List<SubnetSurvey> surveys, List<Outcome> outcomes) {
    var seen = new SeenTopology(hosts, surveys);
    List<Outcome> traced = outcomes.stream().filter(TracedRoutes::isTraced).toList();
    var routes =
        new TracedRoutes(
            SwitchMap.of(
                hosts,
                surveys,
                traced.stream().flatMap(each -> Stream.of(each.client(), each.server()))),
            traced);
    Map<String, String> switchIds =
        routes
            .map()
            .topology()
            .switches()
            .collect(toMap(routes.map().topology()::nameOf, TopologyNode::id));
    for (SwitchLink link : routes.routerLinks()) {
      String lower = switchIds.getOrDefault(link.lower().name(), link.lower().name());
      String upper = link.upper().name();
      seen.connect(seen.switchCalled(lower, lower), upper, seen.switchCalled(upper, upper), lower);
    }
    return seen.topology();
  }

  /** An adapter with a port in each of two subnets is seen in parts. */
  private static TopologyNode merged(TopologyNode earlier, TopologyNode later) {
    var ports = new LinkedHashMap<String, TopologyPort>();
    Stream.concat(earlier.ports().stream(), later.ports().stream())
        .forEach(port -> ports.put(port.name(), port));
    return later.withPorts(List.copyOf(ports.values()));
  }

  private Topology topology() {
    return new Topology(List.copyOf(nodes.values()));
  }

  /** A node description may be stale or the factory's, so the run's own hosts go by their GUIDs. */
  private void nameAdapters(List<Host> hosts) {
    var byPortGuid = new HashMap<String, TopologyNode>();
    for (TopologyNode node : nodes.values()) {
      node.ports().stream()
          .filter(port -> port.guid() != null)
          .forEach(port -> byPortGuid.put(port.guid(), node));
    }
    for (Host host : hosts) {
      for (Port port : host.ports()) {
        port.guid()
            .map(byPortGuid::get)
            .ifPresent(node -> nodes.put(node.id(), node.inHost(host.node(), port.device())));
      }
    }
  }

  private void addNeighbours(Host host, Port port) {
    String id = host.node() + "/" + port.device();
    for (PortCable cable : port.cables()) {
      PortCable.Neighbour neighbour = cable.neighbour();
      if (neighbour != null) {
        TopologyNode adapter =
            nodes.getOrDefault(
                id,
                TopologyNode.of(id, TopologyNode.Kind.Adapter, "", List.of())
                    .inHost(host.node(), port.device()));
        connect(
            adapter,
            cable.networkInterface(),
            switchCalled(neighbour.chassisId(), neighbour.systemName()),
            neighbour.port());
      }
    }
  }

  private TopologyNode switchCalled(String id, String name) {
    return nodes.getOrDefault(id, TopologyNode.of(id, TopologyNode.Kind.Switch, name, List.of()));
  }

  /** The first cable that claims a port keeps it. */
  private void connect(TopologyNode one, String port, TopologyNode other, String otherPort) {
    if (one.port(port).isEmpty() && other.port(otherPort).isEmpty()) {
      add(one, TopologyPort.to(port, other.id(), otherPort, null));
      add(other, TopologyPort.to(otherPort, one.id(), port, null));
    }
  }

  private void add(TopologyNode node, TopologyPort port) {
    nodes.put(
        node.id(), node.withPorts(Stream.concat(node.ports().stream(), Stream.of(port)).toList()));
  }
}
