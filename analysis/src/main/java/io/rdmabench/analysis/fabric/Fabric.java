package io.rdmabench.analysis.fabric;

import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.plan.Planner;
import io.rdmabench.analysis.plan.Policy;
import io.rdmabench.analysis.plan.Rail;
import io.rdmabench.crds.spec.BenchmarkSpec;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.protocol.Selection;
import io.rdmabench.model.workload.Endpoint;
import io.rdmabench.model.workload.PortId;
import io.rdmabench.model.workload.PortPair;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The ports of a run. It depends only on the plan and on what the runners first reported, so it is
 * the same each time that it is worked out.
 *
 * @param hosts those that told of themselves, with all their ports
 * @param untested the other ports, but for those that a finding blames
 * @param findings what was chosen, what was left out, and what was wrong before any traffic
 */
public record Fabric(
    List<Host> hosts,
    List<String> rails,
    SequencedMap<PortId, FabricPort> ports,
    Map<String, String> groups,
    List<UntestedPort> untested,
    List<Finding> findings) {
  public static Fabric of(Plan plan, List<Host> hosts, Selection selection) {
    Fabric known =
        ofKnown(plan, hosts.stream().filter(host -> !host.isOpaque()).toList(), selection);
    return hosts.stream().filter(Host::isOpaque).findAny().map(known::with).orElse(known);
  }

  /** An opaque peer has a port facing each of ours, and is held to our port's ceiling. */
  private Fabric with(Host opaque) {
    SequencedMap<PortId, FabricPort> all = new LinkedHashMap<>(ports);
    for (FabricPort ours : ports.values()) {
      Endpoint facing = Endpoint.opaque(opaque.node(), ours.rail().name());
      all.put(facing.id(), new FabricPort(facing, ours.rail(), ours.port(), ours.ceiling()));
    }
    Finding unknown =
        Reason.OpaquePeer.about(
            Subject.node(opaque.node()),
            "%s does not run rdmabench, so its card, link and CPU are unknown and the payload is not checked. The ceiling is that of this host's port."
                .formatted(opaque.node()),
            "If its link is the slower one, set a pass mark with --min-bandwidth.");
    return ports.isEmpty()
        ? this
        : new Fabric(
            hosts,
            rails,
            all,
            groups,
            untested,
            Stream.concat(findings.stream(), Stream.of(unknown)).toList());
  }

  /** The rails that a run would find on this host, and what it would leave out. */
  public static Fabric ofSingleHost(Host host) {
    var findings = new ArrayList<>(unreadable(List.of(host)));
    var untested = new ArrayList<UntestedPort>();
    // A port that is not active, and a bond's member, have findings of their own.
    Host active =
        host.filterPorts(port -> PortSelection.isActive(port) || port.card().obstacle() != null);
    Optional<String> best = PortKinds.best(List.of(host.usable().ports()));
    if (best.isEmpty()
        || active.usable().ports().stream().map(PortKinds::of).anyMatch(best.get()::equals)) {
      var alone = new Selection(List.of(host.node()), Map.of(), List.of());
      var choice =
          new PortSelection(
              new DevicePools(Planner.plan(BenchmarkSpec.EMPTY, Policy.DEFAULT), alone),
              List.of(active));
      findings.addAll(choice.findings);
      // A card that cannot be opened is still inspected, so it counts only if no other is left.
      if (choice.seats.isEmpty()) {
        choice.untested.stream()
            .filter(port -> port.cause() == UntestedPort.Cause.CANNOT_BE_OPENED)
            .forEach(untested::add);
      }
    }
    return new Fabric(
        List.of(host), List.of(), new LinkedHashMap<>(), Map.of(), untested, findings);
  }

  /** Where no host has a device, the finding for that gives the reason. */
  private static List<Finding> unreadable(List<Host> hosts) {
    return hosts.stream().allMatch(host -> host.ports().isEmpty())
        ? List.of()
        : hosts.stream()
            .flatMap(
                host ->
                    host.unreadable().stream()
                        .map(
                            why ->
                                Reason.DeviceUnreadable.about(
                                    Subject.node(host.node()),
                                    host.node() + ": " + why,
                                    "What cannot be read is not tested.")))
            .toList();
  }

  private static Fabric ofKnown(Plan plan, List<Host> known, Selection selection) {
    var findings = new ArrayList<>(unreadable(known));
    List<Host> hosts = known.stream().map(Host::usable).toList();
    var choice = new PortSelection(new DevicePools(plan, selection), known);
    findings.addAll(choice.findings);
    List<CandidatePort> seats = choice.seats;
    Map<Rail, List<CandidatePort>> byRail =
        seats.stream()
            .collect(
                groupingBy(
                    CandidatePort::rail,
                    () ->
                        new TreeMap<>(
                            comparingInt(Rail::position)
                                .thenComparing(Rail::name, Words.NATURAL_ORDER)),
                    Collectors.toList()));
    Map<String, Long> portsInSlot = seats.stream().collect(groupingBy(Fabric::slotOf, counting()));
    Map<String, Long> portsOnNode =
        seats.stream().collect(groupingBy(seat -> seat.host().node(), counting()));
    Map<String, Long> portsOnDevice =
        seats.stream().collect(groupingBy(CandidatePort::device, counting()));
    var preflight = new Preflight(plan, hosts.size(), findings::add);
    Set<String> shortOfMemory =
        hosts.stream()
            .filter(host -> !preflight.hasMemory(host, portsOnNode.getOrDefault(host.node(), 0L)))
            .map(Host::node)
            .collect(toSet());

    SequencedMap<PortId, FabricPort> members = new LinkedHashMap<>();
    byRail.forEach(
        (_, onRail) -> {
          var standard = new RailReference(onRail, findings::add);
          var addressing = new GidSelection(onRail, findings::add);
          for (CandidatePort seat : onRail) {
            Optional<Endpoint> endpoint =
                standard.admits(seat) ? addressing.endpointOf(seat) : Optional.empty();
            if (endpoint.isPresent()
                && preflight.supports(seat, endpoint.get())
                && preflight.hasResources(seat, portsOnDevice.getOrDefault(seat.device(), 1L))
                && !shortOfMemory.contains(seat.host().node())) {
              Ceiling ceiling =
                  standard.ceilingOf(
                      seat,
                      endpoint.get().gid(),
                      portsInSlot.getOrDefault(slotOf(seat), 1L).intValue());
              members.put(
                  endpoint.get().id(),
                  new FabricPort(endpoint.get(), seat.rail(), seat.port(), ceiling));
            }
          }
        });
    if (!plan.isInspectOnly() && seats.stream().anyMatch(seat -> seat.port().card().software())) {
      findings.add(
          Reason.SoftwareDevice.about(
              Subject.RUN,
              "The kernel emulates these RDMA devices, so the figures are the CPU's and say nothing"
                  + " about any card.",
              "A software device has no ceiling; set expect to give it a pass mark."));
    }
    return new Fabric(
        known,
        byRail.keySet().stream().map(Rail::name).toList(),
        members,
        selection.groups(),
        List.copyOf(choice.untested),
        List.copyOf(findings));
  }

  public FabricPort port(PortId id) {
    return requireNonNull(ports.get(id), () -> id + " is not in the run");
  }

  public boolean has(PortPair link) {
    return ports.containsKey(link.client()) && ports.containsKey(link.server());
  }

  public String groupOf(PortId port) {
    return groups.getOrDefault(port.node(), "");
  }

  private static String slotOf(CandidatePort seat) {
    return seat.host().node() + "/" + PortKinds.slotOf(seat.port());
  }
}
