package io.rdmabench.analysis.cabling;

import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.topology.Cable;
import io.rdmabench.model.topology.CableEnd;
import io.rdmabench.model.topology.Topology;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds the links that are up and carry nothing. */
final class StateChecks {
  private StateChecks() {}

  static List<CableIssue> of(Cabling cabling) {
    var issues = new ArrayList<>(inactiveLinks(cabling));
    Topology topology = cabling.topology();
    topology
        .switches()
        .filter(node -> cabling.cablesOf(node).allMatch(cabling::matters))
        .flatMap(
            node ->
                node.ports().stream().map(port -> new CableEnd(node, topology.nameOf(node), port)))
        .filter(end -> end.port().peer() == null && end.port().link() != null)
        .forEach(
            end ->
                issues.add(
                    new CableIssue(
                        Reason.NodeSilent.about(
                                Subject.RUN,
                                "%s has a link, and the node at its other end did not answer."
                                    .formatted(end.label()))
                            .at(end.nodeName(), end.port().name(), null),
                        end.label(),
                        0)));
    return issues;
  }

  private static List<CableIssue> inactiveLinks(Cabling cabling) {
    List<Cable> inactive =
        cabling.cables().stream().filter(cable -> stateOf(cable).isPresent()).toList();
    List<CableIssue> issues =
        inactive.stream()
            .filter(cabling::matters)
            .map(
                cable ->
                    cabling.issue(
                        cable,
                        Reason.LinkNotActive,
                        "%s is up, but it is %s and not Active, so it carries no data."
                            .formatted(cable.label(), stateOf(cable).orElseThrow()),
                        0))
            .toList();
    // Without a subnet manager no link becomes active, and none of them is to blame.
    boolean isUnmanaged =
        inactive.stream()
            .map(cable -> cable.far().node())
            .distinct()
            .allMatch(node -> cabling.cablesOf(node).allMatch(cable -> stateOf(cable).isPresent()));
    if (issues.size() < 2 || !isUnmanaged) {
      return issues;
    }
    Finding finding =
        Reason.LinkNotActive.about(
            Subject.RUN,
            "%d links are up and not Active, such as %s. No link of their switches is, so their subnet probably has no subnet manager."
                .formatted(issues.size(), issues.getFirst().label()),
            "Start opensm on a host, or enable the subnet manager of a switch.");
    return List.of(new CableIssue(finding, "", 0));
  }

  /** Empty if both ends are active. */
  private static Optional<Port.State> stateOf(Cable cable) {
    return Stream.of(cable.near(), cable.far())
        .flatMap(end -> Stream.ofNullable(end.port().state()))
        .filter(state -> state != Port.State.Active)
        .findFirst();
  }
}
