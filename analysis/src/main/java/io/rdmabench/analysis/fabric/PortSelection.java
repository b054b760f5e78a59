package io.rdmabench.analysis.fabric;

import static java.util.Collections.frequency;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.analysis.plan.Rail;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.Port;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Assigns each node's ports to the declared rails, or to discovered ones if none is declared. */
final class PortSelection {
  final List<CandidatePort> candidates = new ArrayList<>();
  final List<Finding> findings = new ArrayList<>();
  final List<UntestedPort> untested = new ArrayList<>();

  PortSelection(DevicePools pools, List<Host> reported) {
    if (reported.stream().allMatch(host -> host.usable().ports().isEmpty())) {
      if (!reported.isEmpty()) {
        findings.add(
            unsupported(reported.stream().flatMap(host -> host.ports().stream()))
                .orElseGet(() -> noDevice(reported)));
      }
      return;
    }
    List<Host> hosts =
        reported.stream().map(host -> withoutAliases(pools.withEffectiveGrants(host))).toList();
    List<Rail> declared = pools.plan().rails();
    var leftOut = new UntestedPorts(pools, hosts);
    var singlePortRails = new ArrayList<Rail>();
    Rail undeclared = Rail.undeclared(pools.plan().policy().resourceName());
    for (Rail rail : declared.isEmpty() ? List.of(undeclared) : declared) {
      boolean mayDiscover = declared.isEmpty() || hasOwnGrant(rail, declared, hosts);
      RailDiscovery discovery = mayDiscover ? new RailDiscovery(pools, rail, hosts) : null;
      if (discovery != null && (declared.isEmpty() || discovery.anyNodeHasSeveralPorts())) {
        List<CandidatePort> found =
            discovery.assign(index -> rail.subRail(index, declared.size() <= 1), findings::add);
        candidates.addAll(found);
        leftOut.addMissedCards(rail, found);
      } else {
        singlePortRails.add(rail);
      }
    }
    candidates.addAll(assignOnePortEach(singlePortRails, pools, hosts, leftOut));
    untested.addAll(leftOut.list(candidates, findings));
    unsupported(candidates.stream().map(CandidatePort::port)).ifPresent(findings::add);
    // A port that cannot be opened was given its rail, so that no lesser card took its place.
    candidates.removeIf(candidate -> !candidate.port().canBeOpened());
  }

  /**
   * If the rails name no ports and are as many as the cards, their ports are matched as in
   * discovery. Assigned in turn, one port that is down would shift its node's others to the wrong
   * rails.
   */
  private List<CandidatePort> assignOnePortEach(
      List<Rail> rails, DevicePools pools, List<Host> hosts, UntestedPorts leftOut) {
    if (rails.size() > 1
        && rails.stream().allMatch(Rail::matchesAnyPort)
        && shareOneGrant(rails, hosts)) {
      var discovery = new RailDiscovery(pools, rails.getFirst(), hosts);
      if (discovery.railCount() == rails.size()) {
        List<CandidatePort> found = discovery.assign(rails::get, findings::add);
        leftOut.addShortfall(rails, found);
        return found;
      }
    }
    return new DeclaredRails(pools, leftOut, findings::add).assign(rails, hosts);
  }

  /** Whether the rail stands for all that its resource or claim grants, and not for one port. */
  private static boolean hasOwnGrant(Rail rail, List<Rail> declared, List<Host> hosts) {
    int railsOnResource =
        frequency(declared.stream().map(Rail::resourceName).toList(), rail.resourceName());
    return rail.mayGrantSeveralPorts()
        && (declared.size() == 1 || (railsOnResource == 1 && isNamedGrant(rail, hosts)));
  }

  private static boolean shareOneGrant(List<Rail> rails, List<Host> hosts) {
    return rails.stream().map(Rail::resourceName).distinct().count() == 1
        || rails.stream().noneMatch(rail -> isNamedGrant(rail, hosts));
  }

  private static boolean isNamedGrant(Rail rail, List<Host> hosts) {
    return hosts.stream().anyMatch(host -> DevicePools.isNamedGrant(host, rail));
  }

  /**
   * Drops the devices that cannot be opened on a card that can be, such as a virtual function that
   * the pod was not given.
   */
  private static Host withoutAliases(Host host) {
    Set<String> usable =
        host.usable().ports().stream().map(Port::physicalFunction).collect(toSet());
    return host.filterPorts(
        port ->
            port.canBeOpened()
                || port.card().pci() == null
                || !usable.contains(port.physicalFunction()));
  }

  private static Optional<Finding> unsupported(Stream<Port> meantAsRails) {
    return meantAsRails
        .filter(port -> !port.linkLayer().isSupported())
        .findFirst()
        .map(
            port ->
                Reason.NotSupported.about(
                    Subject.RUN,
                    "The fabric is made of %s devices, such as %s, which rdmabench does not support."
                        .formatted(port.linkLayer(), port.device()),
                    Reason.DeviceUnsupported.remedy()));
  }

  private static Finding noDevice(List<Host> hosts) {
    String nodes = Words.list(hosts.stream().map(Host::node).toList());
    if (hosts.stream().allMatch(host -> host.ports().isEmpty())) {
      String errors = String.join(" ", hosts.getFirst().unreadable());
      return Reason.NoDevice.about(
          Subject.RUN, "No RDMA device was found on %s. %s".formatted(nodes, errors).strip());
    }
    return Reason.NoDevice.about(
        Subject.RUN,
        "No RDMA device on %s can be opened.".formatted(nodes),
        "The other findings say what is missing.");
  }
}
