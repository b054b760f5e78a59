package io.rdmabench.analysis.fabric;

import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNull;
import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;

import io.rdmabench.analysis.ceiling.Ceiling;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.plan.Planner;
import io.rdmabench.analysis.plan.Policy;
import io.rdmabench.analysis.plan.Rail;
import io.rdmabench.analysis.switches.SwitchMap;
import io.rdmabench.crds.spec.BenchmarkSpec;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.host.Gid;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.PartitionKeys;
import io.rdmabench.model.protocol.Selection;
import io.rdmabench.model.workload.Endpoint;
import io.rdmabench.model.workload.PathAttributes;
import io.rdmabench.model.workload.PortId;
import io.rdmabench.model.workload.PortPair;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.SplittableRandom;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The ports of a run, by rail. It depends only on the plan and on the hosts as the runners first
 * reported them, so it is not stored: building it again gives the same result.
 *
 * @param hosts the hosts that run rdmabench, with all their ports that carry users' traffic
 * @param ports the ports that are measured
 * @param groups each node's topology group by the user's label
 * @param switches what is known of them so far
 * @param untested the other ports, except those that a finding already blames
 * @param findings what was selected, what was left out, and what was wrong before any traffic
 */
public record Fabric(
    List<Host> hosts,
    List<String> rails,
    SequencedMap<PortId, FabricPort> ports,
    Map<String, String> groups,
    SwitchMap switches,
    List<UntestedPort> untested,
    List<Finding> findings) {
  private static final Comparator<Rail> RAIL_ORDER =
      comparingInt(Rail::position).thenComparing(Rail::name, Words.NATURAL_ORDER);

  private static final double MIN_SHARE_OF_KNOWN_LEAVES = 0.7;

  public static Fabric of(Plan plan, List<Host> allHosts, Selection selection) {
    List<Host> hosts =
        allHosts.stream().filter(not(Host::isOpaque)).map(Host::carryingUserTraffic).toList();
    List<Finding> findings = unreadableDevices(hosts);
    findings.addAll(plan.warnings());
    var selected = new PortSelection(new DevicePools(plan, selection), hosts);
    findings.addAll(selected.findings);
    var byRail = new TreeMap<Rail, List<CandidatePort>>(RAIL_ORDER);
    for (CandidatePort candidate : selected.candidates) {
      byRail.computeIfAbsent(candidate.rail(), _ -> new ArrayList<>()).add(candidate);
    }

    var preflight = new Preflight(plan, hosts, selected.candidates, findings::add);

    boolean crossesRails = plan.tests().stream().anyMatch(test -> test.pattern().crossesRails());
    SequencedMap<PortId, FabricPort> ports = new LinkedHashMap<>();
    for (List<CandidatePort> rail : byRail.values()) {
      var reference = new RailReference(rail, findings::add);
      var gids = new GidSelection(rail, crossesRails ? selected.candidates : rail, findings::add);
      for (CandidatePort candidate : rail) {
        Endpoint end = reference.check(candidate) ? gids.endpointOf(candidate) : null;
        if (end != null && preflight.check(candidate, end)) {

          Ceiling ceiling = reference.ceilingOf(candidate.port(), end.gid());
          ports.put(end.id(), new FabricPort(end, candidate.rail(), candidate.port(), ceiling));
        }
      }
    }
    applyHostLimits(hosts, ports);
    if (!plan.isInspectOnly()
        && selected.candidates.stream().anyMatch(each -> each.port().card().software())) {
      findings.add(
          Reason.SoftwareDevice.about(
              Subject.RUN,
              "The kernel emulates these RDMA devices, so the figures are the CPU's and say nothing"
                  + " about any card."));
    }
    Optional<Host> perftestServer = allHosts.stream().filter(Host::isOpaque).findAny();
    if (perftestServer.isPresent() && !ports.isEmpty()) {
      findings.add(addOpaquePeer(perftestServer.get().node(), ports));
    }
    List<String> rails = byRail.keySet().stream().map(Rail::name).toList();
    return new Fabric(
        hosts, rails, ports, selection.groups(), SwitchMap.UNKNOWN, selected.untested, findings);
  }

  /** Reports the rails that a run would find on one host, and the ports that it would leave out. */
  public static Fabric ofSingleHost(Host inspected) {
    Host host = inspected.carryingUserTraffic();
    List<Finding> findings = unreadableDevices(List.of(host));
    var untested = new ArrayList<UntestedPort>();
    // Inactive ports and bond members are left to the host checks, which report them.
    Host active = host.filterPorts(port -> port.isActive() || !port.canBeOpened());
    Optional<String> best = PortKinds.best(List.of(host), each -> each.usable().ports());
    if (best.isEmpty()
        || active.usable().ports().stream().map(host::kindOf).anyMatch(best.get()::equals)) {
      Plan plan = Planner.plan(BenchmarkSpec.EMPTY, Policy.DEFAULT);
      var selection = new Selection(List.of(host.node()), Map.of(), List.of());
      var selected = new PortSelection(new DevicePools(plan, selection), List.of(active));
      findings.addAll(selected.findings);
      // A card that cannot be opened is still inspected, so it is untested only if no other works.
      if (selected.candidates.isEmpty()) {
        untested.addAll(selected.untested);
        untested.removeIf(port -> port.cause() != UntestedPort.Cause.CANNOT_BE_OPENED);
      }
    }
    return new Fabric(
        List.of(host),
        List.of(),
        new LinkedHashMap<>(),
        Map.of(),
        SwitchMap.UNKNOWN,
        untested,
        findings);
  }

  public Fabric with(SwitchMap newer) {
    return new Fabric(hosts, rails, ports, groups, newer, untested, findings);
  }

  public Map<String, Host> hostsByNode() {
    return hosts.stream().collect(toMap(Host::node, host -> host, (first, _) -> first));
  }

  public FabricPort port(PortId id) {
    return requireNonNull(ports.get(id), () -> id + " is not in the run");
  }

  public boolean has(PortPair pair) {
    return ports.containsKey(pair.client()) && ports.containsKey(pair.server());
  }

  /** Whether a perftest server takes part. It takes one connection, so little can be varied. */
  public boolean hasOpaquePeer() {
    return !ports.isEmpty() && !ports.lastEntry().getValue().endpoint().hasDevice();
  }

  /**
   * The flow label of a pair's first queue pair, or null unless both ends send RoCE v2. It is the
   * same in each run, so that a result can be repeated.
   */
  public @Nullable Integer flowLabelOf(PortPair pair) {
    int hash = 0;
    for (PortId end : List.of(pair.client(), pair.server())) {
      Gid gid = port(end).endpoint().gid();
      if (gid == null || gid.type() != Gid.Type.RoceV2) {
        return null;
      }
      hash += new SplittableRandom((end.node() + "/" + end.rail()).hashCode()).nextInt();
    }
    return PathAttributes.flowLabelAfter(1, hash / 2);
  }

  /** The attributes of a pair's path: those of its rail, and else what suits both ends. */
  public PathAttributes pathOf(PortPair pair) {
    FabricPort client = port(pair.client());
    FabricPort server = port(pair.server());
    int mtuBytes = Math.min(client.port().mtuBytes(), server.port().mtuBytes());
    // A perftest server's table is unknown.
    boolean knowsTables = client.port().isInfiniBand() && server.endpoint().hasDevice();
    return client
        .rail()
        .route(
            mtuBytes,
            knowsTables ? PartitionKeys.commonPartition(client.port(), server.port()) : null);
  }

  /** The value of the user's label, or else the port's leaf. Empty if neither is known. */
  public String groupOf(PortId port) {
    return groups.isEmpty() ? leafOf(port) : groups.getOrDefault(port.node(), "");
  }

  /** Empty unless most leaves are known. A port whose own is not then shares it with no other. */
  public String leafOf(PortId port) {
    return knowsLeaves() ? switches.leaves().getOrDefault(port, port.node()) : "";
  }

  /** Whether a finding involves a node. One about a switch alone involves the nodes on it. */
  public boolean involves(Finding finding, String node) {
    String leaf =
        finding.switchName() == null && groups.isEmpty() ? finding.group() : finding.switchName();
    return (finding.node() == null && leaf != null)
        ? rails.stream()
            .anyMatch(rail -> leaf.equals(switches.leaves().get(new PortId(node, rail))))
        : Subject.involves(finding, node, groups);
  }

  private boolean knowsLeaves() {
    return hosts.size() > 2 && switches.leaves().size() > MIN_SHARE_OF_KNOWN_LEAVES * ports.size();
  }

  /** Gives a perftest server one port opposite each of ours, with the same ceiling. */
  private static Finding addOpaquePeer(String node, Map<PortId, FabricPort> ports) {
    for (FabricPort ours : List.copyOf(ports.values())) {
      Endpoint end = Endpoint.withoutDevice(node, ours.rail().name());
      // Its queue pairs cannot be put on other paths, so a bond is held to one member.
      Ceiling ceiling =
          ours.ceiling() == null
              ? null
              : new Ceiling(
                  ours.ceiling().payloadGbps(),
                  ours.ceiling().payloadGbps(),
                  ours.ceiling().payloadGbps());
      ports.put(end.id(), new FabricPort(end, ours.rail(), ours.port(), ceiling));
    }
    return Reason.OpaquePeer.about(
        Subject.node(node),
        "%s does not run rdmabench, so its card, link and CPU are unknown and the payload is not checked. The ceiling is that of this host's port."
            .formatted(node));
  }

  /** Reports nothing if no host has a device, because NoDevice then quotes the same errors. */
  private static List<Finding> unreadableDevices(List<Host> hosts) {
    var findings = new ArrayList<Finding>();
    if (hosts.stream().anyMatch(host -> !host.ports().isEmpty())) {
      for (Host host : hosts) {
        for (String error : host.unreadable()) {
          String message = host.node() + ": " + error;
          String remedy = "What cannot be read is not tested.";
          findings.add(Reason.DeviceUnreadable.about(Subject.node(host.node()), message, remedy));
        }
      }
    }
    return findings;
  }

  private static void applyHostLimits(List<Host> hosts, Map<PortId, FabricPort> ports) {
    Map<String, List<FabricPort>> byNode =
        ports.values().stream().collect(groupingBy(port -> port.endpoint().node()));
    for (Host host : hosts) {
      new NodeCeilings(host, byNode.getOrDefault(host.node(), List.of()))
          .apply()
          .forEach(port -> ports.put(port.endpoint().id(), port));
    }
  }
}
