package io.rdmabench.analysis.switches;

import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.toMap;

import io.rdmabench.model.host.Gid;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.IpAddress;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.topology.Cable;
import io.rdmabench.model.topology.CableEnd;
import io.rdmabench.model.topology.SubnetSurvey;
import io.rdmabench.model.topology.Topology;
import io.rdmabench.model.topology.TopologyNode;
import io.rdmabench.model.workload.Endpoint;
import io.rdmabench.model.workload.PortId;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The place of each of a run's ports in its topology, and the routes that the tables give. */
public final class SwitchMap {
  public static final SwitchMap UNKNOWN = of(List.of(), List.of(), Stream.empty());

  private final List<SubnetSurvey> surveys;
  private final Topology topology;
  private final Map<String, Host> hosts;
  private final Map<String, CableEnd> adaptersByGuid = new HashMap<>();
  private final Map<String, String> switchNamesById;
  private final Map<PortId, CableEnd> adapters = new LinkedHashMap<>();
  private final Map<PortId, String> leaves = new HashMap<>();
  private final Map<PortId, IpAddress> addresses = new HashMap<>();
  private final Set<PortId> bonds = new HashSet<>();

  private SwitchMap(List<Host> all, List<SubnetSurvey> surveys) {
    this.surveys = surveys;
    topology = SeenTopology.of(all, surveys);
    hosts =
        all.stream().collect(toMap(Host::node, host -> host, (first, _) -> first, HashMap::new));
    switchNamesById = topology.switches().collect(toMap(TopologyNode::id, topology::nameOf));
    topology.nodes().stream()
        .filter(not(TopologyNode::isSwitch))
        .flatMap(topology::cablesOf)
        .map(Cable::near)
        .filter(end -> end.port().guid() != null)
        .forEach(end -> adaptersByGuid.put(end.port().guid(), end));
  }

  public static SwitchMap of(List<Host> hosts, List<SubnetSurvey> surveys, Stream<Endpoint> ports) {
    var map = new SwitchMap(hosts, surveys);
    ports.forEach(map::place);
    return map;
  }

  private void place(Endpoint end) {
    Optional.ofNullable(hosts.get(end.node()))
        .ifPresent(
            host -> host.port(end.device(), end.port()).ifPresent(port -> place(end, host, port)));
  }

  private void place(Endpoint end, Host host, Port port) {
    PortId id = end.id();
    Gid gid = end.gid();
    port.addresses().stream()
        .filter(each -> gid != null && each.value().equals(gid.value()))
        .forEach(each -> addresses.put(id, each));
    if (port.linksUp() > 1) {
      bonds.add(id);
    }
    adapterOf(host, port).ifPresent(adapter -> adapters.put(id, adapter));
    List<SwitchPort> places = switchPortsOf(host, port);
    // The members of a bond may go to two switches, and the card chooses between them.
    if (places.size() >= port.linksUp()
        && places.stream().map(SwitchPort::name).distinct().count() == 1) {
      leaves.put(id, places.getFirst().name());
    }
  }

  public Topology topology() {
    return topology;
  }

  /** By node, with the switches that they have heard by now. */
  public Map<String, Host> hosts() {
    return hosts;
  }

  /**
   * The first survey that could not see all, unless another node has since seen its port's subnet.
   */
  public Optional<SubnetSurvey> obstacle() {
    return surveys.stream()
        .filter(survey -> survey.obstacle() != null)
        .filter(survey -> !survey.nodes().isEmpty() || !isMapped(survey))
        .findFirst();
  }

  private boolean isMapped(SubnetSurvey survey) {
    Host host = hosts.get(survey.node());
    return host != null
        && host.port(survey.device(), survey.port())
            .flatMap(port -> adapterOf(host, port))
            .flatMap(topology::cableAt)
            .isPresent();
  }

  /** The switch of each port for which it is known. */
  public Map<PortId, String> leaves() {
    return leaves;
  }

  /** What a port is cabled to. A bond has several. */
  public List<SwitchPort> switchPortsOf(Host host, Port port) {
    Stream<SwitchPort> heard =
        port.cables().stream()
            .flatMap(cable -> Stream.ofNullable(cable.neighbour()))
            .flatMap(
                each ->
                    Stream.ofNullable(switchNamesById.get(each.chassisId()))
                        .map(name -> new SwitchPort(name, each.port())));
    Stream<SwitchPort> discovered =
        adapterOf(host, port)
            .flatMap(topology::cableAt)
            .map(Cable::far)
            .filter(end -> end.node().isSwitch())
            .map(SwitchPort::of)
            .stream();
    return Stream.concat(discovered, heard).toList();
  }

  /** The InfiniBand port in the topology, which for a virtual function is its physical one. */
  public Optional<CableEnd> adapterOf(Host host, Port port) {
    return host.physicalPortOf(port).guid().map(adaptersByGuid::get);
  }

  /** The links that data crosses on InfiniBand. Empty unless the forwarding tables say. */
  public Optional<List<SwitchLink>> route(PortId from, PortId to) {
    CableEnd sender = adapters.get(from);
    CableEnd receiver = adapters.get(to);
    return sender == null || receiver == null
        ? Optional.empty()
        : topology
            .route(sender, receiver)
            .map(cables -> cables.stream().filter(Cable::joinsSwitches).map(this::linkOf).toList());
  }

  SwitchLink linkOf(Cable crossed) {
    Cable upwards = topology.upwards(crossed);
    return new SwitchLink(
        SwitchPort.of(upwards.near()),
        SwitchPort.of(upwards.far()),
        upwards.equals(crossed),
        crossed.link());
  }

  /** The InfiniBand ports that were found. */
  Map<PortId, CableEnd> adapters() {
    return adapters;
  }

  /** Whether it is a bond whose members are not known to end on one switch. */
  boolean hasSeveralLeaves(PortId port) {
    return bonds.contains(port) && !leaves.containsKey(port);
  }

  /** Whether the port's IP subnet goes on over other switches, which then do not route it. */
  boolean isBridged(PortId port) {
    IpAddress own = addresses.get(port);
    return own != null
        && addresses.entrySet().stream()
            .anyMatch(
                other ->
                    own.sharesSubnetWith(other.getValue())
                        && leaves.containsKey(other.getKey())
                        && !Objects.equals(leaves.get(port), leaves.get(other.getKey())));
  }
}
