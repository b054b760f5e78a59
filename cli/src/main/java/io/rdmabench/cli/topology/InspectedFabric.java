package io.rdmabench.cli.topology;

import io.rdmabench.analysis.judge.Inspection;
import io.rdmabench.analysis.switches.SeenTopology;
import io.rdmabench.cli.command.CommandException;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.results.Report;
import io.rdmabench.model.topology.Topology;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Takes from an inspection of hosts what it has seen of their switches and cables. */
final class InspectedFabric {
  /** Those about a cable, and those about a host that could not be read. */
  private static final Set<Reason> KEPT =
      EnumSet.of(
          Reason.PortDown,
          Reason.LinkRateLow,
          Reason.BondMemberDown,
          Reason.OpticalPowerLow,
          Reason.HostUnreachable,
          Reason.RunnerNotStarted,
          Reason.RunnerLost,
          Reason.NoDevice,
          Reason.TimedOut);

  private InspectedFabric() {}

  static SeenFabric of(Report inspection) {
    if (inspection.phase() == Phase.Cancelled) {
      throw new CommandException("Stopped before all hosts had answered.");
    }
    return of(new Topology(inspection.topology()), inspection.hosts(), inspection.findings());
  }

  static SeenFabric of(Host host) {
    return of(
        SeenTopology.of(List.of(host), List.of()), List.of(host), Inspection.of(host).findings());
  }

  private static SeenFabric of(Topology topology, List<Host> hosts, List<Finding> all) {
    var findings = new ArrayList<Finding>();
    for (Finding finding : all) {
      if (KEPT.contains(Reason.of(finding))) {
        findings.add(finding);
      } else if (Reason.of(finding) == Reason.SwitchesHidden) {
        findings.add(Reason.SubnetNotSeen.about(Subject.RUN, finding.message()));
      }
    }
    List<String> unheard = hosts.stream().flatMap(InspectedFabric::unheardPorts).toList();
    if (!unheard.isEmpty()) {
      findings.add(
          Reason.SubnetNotSeen.about(
              Subject.RUN,
              "No switch was heard on %s.".formatted(Words.list(unheard, 16)),
              "Run it as root, turn on LLDP on those switch ports, or raise --lldp-wait. Some cards"
                  + " keep LLDP for their firmware."));
    }
    return new SeenFabric(topology, findings, null);
  }

  /** A host's Ethernet is expected to answer only if it has no InfiniBand to show. */
  private static Stream<String> unheardPorts(Host host) {
    List<Port> active = host.carryingUserTraffic().filterPorts(Port::isActive).ports();
    return active.stream().anyMatch(Port::isInfiniBand)
        ? Stream.empty()
        : active.stream()
            .filter(
                port ->
                    port.cables().stream().filter(cable -> cable.neighbour() != null).count()
                        < port.linksUp())
            .map(host::labelOf);
  }
}
