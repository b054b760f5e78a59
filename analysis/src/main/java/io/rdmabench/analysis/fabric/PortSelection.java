package io.rdmabench.analysis.fabric;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.plan.Rail;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.Port;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** Seats each node's ports on the rails: those declared, or else those found. */
final class PortSelection {
  /** By place on the bus, which unlike a device's name does not depend on the order of probing. */
  static final Comparator<Port> BUS_ORDER =
      comparing(PortSelection::physicalFunction)
          .thenComparing(PortSelection::pciAddress)
          .thenComparing(Port::device, Words.NATURAL_ORDER)
          .thenComparingInt(Port::port);

  final List<CandidatePort> seats = new ArrayList<>();
  final List<Finding> findings = new ArrayList<>();
  final List<UntestedPort> untested = new ArrayList<>();

  /** A port that cannot be opened keeps its place, so that no lesser card stands in for it. */
  PortSelection(DevicePools pools, List<Host> known) {
    if (known.stream().allMatch(host -> host.usable().ports().isEmpty())) {
      known.stream().findFirst().ifPresent(first -> findings.add(noDevice(first, known)));
      return;
    }
    List<Host> hosts =
        known.stream().map(pools::asSeenByRun).map(PortSelection::withoutSecondViews).toList();
    Plan plan = pools.plan();
    var gaps = new UntestedPorts(pools, hosts);
    var seated = new ArrayList<CandidatePort>();
    var single = new ArrayList<Rail>();
    for (Rail rail :
        plan.rails().isEmpty()
            ? List.of(Rail.undeclared(plan.policy().resourceName()))
            : plan.rails()) {
      if (plan.rails().isEmpty() || grantsSeveral(pools, rail, hosts)) {
        List<CandidatePort> found =
            new RailDiscovery(pools, rail, findings::add)
                .seats(hosts, number -> rail.subRail(number, plan.rails().size() <= 1));
        seated.addAll(found);
        gaps.addAround(rail, found);
      } else {
        single.add(rail);
      }
    }
    if (takeEveryCard(pools, single, hosts)) {
      List<CandidatePort> found =
          new RailDiscovery(pools, single.getFirst(), findings::add).seats(hosts, single::get);
      seated.addAll(found);
      gaps.addShortOf(single, found);
    } else {
      seated.addAll(DeclaredRails.seats(single, pools, hosts, gaps, findings::add));
    }
    seated.stream().filter(seat -> seat.port().card().obstacle() == null).forEach(seats::add);
    untested.addAll(gaps.complete(seated, findings));
    if (!seats.isEmpty()) {
      gaps.onNoRail().ifPresent(findings::add);
    }
  }

  /** Where several rails draw on one shared resource, or on several claims, each is one port. */
  private static boolean grantsSeveral(DevicePools pools, Rail rail, List<Host> hosts) {
    List<Rail> rails = pools.plan().rails();
    boolean hasGrantToItself =
        rails.size() == 1
            || (hosts.stream().anyMatch(host -> DevicePools.isNamedGrant(host, rail))
                && rails.stream()
                        .filter(other -> Objects.equals(other.resourceName(), rail.resourceName()))
                        .count()
                    == 1);
    return rail.mayGrantSeveralPorts()
        && hasGrantToItself
        && new RailDiscovery(pools, rail, _ -> {}).offersSeveral(hosts);
  }

  /**
   * Rails that name no port, one for each card, are lined up as found ones are. Taken in turn, a
   * port that is down would shift all the others on its node to the wrong rail.
   */
  private static boolean takeEveryCard(DevicePools pools, List<Rail> rails, List<Host> hosts) {
    return rails.size() > 1
        && rails.stream().allMatch(Rail::matchesAnyPort)
        && (rails.stream().map(Rail::resourceName).distinct().count() == 1
            || hosts.stream()
                .noneMatch(
                    host -> rails.stream().anyMatch(rail -> DevicePools.isNamedGrant(host, rail))))
        && new RailDiscovery(pools, rails.getFirst(), _ -> {}).count(hosts) == rails.size();
  }

  /** Such as a card's smi device, which offers no verbs, or a function that a pod was not given. */
  private static Host withoutSecondViews(Host host) {
    Set<String> openable =
        host.usable().ports().stream().map(PortSelection::physicalFunction).collect(toSet());
    return host.filterPorts(
        port ->
            port.card().obstacle() == null
                || port.card().pci() == null
                || !openable.contains(physicalFunction(port)));
  }

  static boolean isActive(Port port) {
    return port.state() == Port.State.Active;
  }

  static String pciAddress(Port port) {
    return port.card().pci() == null ? "" : port.card().pci().address();
  }

  static String physicalFunction(Port port) {
    return port.card().pci() == null ? "" : port.card().pci().function();
  }

  /** The same for a port and the virtual functions on it. */
  static String physicalPort(Port port) {
    return port.card().pci() == null ? port.label() : physicalFunction(port) + "/" + port.port();
  }

  static Finding portDown(CandidatePort seat) {
    return Reason.PortDown.about(
        seat.subject(),
        "%s is %s, not Active. The node's active ports: %s."
            .formatted(seat.label(), seat.port().stateLabel(), activePorts(seat.host())),
        PortStates.remedy(seat.port()));
  }

  static Finding railMissing(Host host, Rail rail) {
    return Reason.RailMissing.about(
        Subject.node(host.node()).onRail(rail.name()),
        "%s has no port for %s, which other nodes have. Its active ports: %s."
            .formatted(host.node(), rail.name(), activePorts(host)),
        "Check lspci and the kernel log for a card that has gone. If the nodes are meant to differ,"
            + " declare the rails or test them apart.");
  }

  private static Finding noDevice(Host first, List<Host> hosts) {
    String nodes = Words.list(hosts.stream().map(Host::node).toList());
    return hosts.stream().allMatch(host -> host.ports().isEmpty())
        ? Reason.NoDevice.about(
            Subject.RUN,
            ("No RDMA device was found on %s. ".formatted(nodes)
                    + String.join(" ", first.unreadable()))
                .strip(),
            "Check that ibv_devices lists a device there, and that the ib_uverbs module is loaded.")
        : Reason.NoDevice.about(
            Subject.RUN,
            "No RDMA device on %s can be opened.".formatted(nodes),
            "The other findings say what is missing.");
  }

  private static String activePorts(Host host) {
    return Words.list(
        host.ports().stream().filter(PortSelection::isActive).map(Port::label).toList(), 16);
  }
}
