package io.rdmabench.analysis.cabling;

import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Finding.Hardware;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.topology.Cable;
import io.rdmabench.model.topology.CableEnd;
import io.rdmabench.model.topology.Topology;
import io.rdmabench.model.topology.TopologyNode;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** A topology as the checks see it: its cables, its hosts, and which of them matter. */
final class Cabling {
  private final Topology topology;
  private final Predicate<Cable> matters;
  private final List<Cable> cables;
  private final Map<String, HostAdapter> adapters;

  Cabling(Topology topology, Predicate<Cable> matters) {
    this.topology = topology;
    this.matters = matters;
    cables = topology.cables().filter(cable -> !cable.isWithinSwitch()).toList();
    adapters = HostAdapter.byNodeId(topology);
  }

  Topology topology() {
    return topology;
  }

  /** Each once, upwards. */
  List<Cable> cables() {
    return cables;
  }

  Stream<Cable> cablesOf(TopologyNode node) {
    return topology.cablesOf(node).filter(cable -> !cable.isWithinSwitch());
  }

  boolean matters(Cable cable) {
    return matters.test(topology.upwards(cable));
  }

  Optional<HostAdapter> hostOf(TopologyNode node) {
    return Optional.ofNullable(adapters.get(node.id()));
  }

  boolean isUnnamedAdapter(TopologyNode node) {
    return node.kind() == TopologyNode.Kind.Adapter && !adapters.containsKey(node.id());
  }

  CableIssue issue(Cable cable, Reason reason, String message, double size) {
    return new CableIssue(about(cable, reason, message), cable.label(), size);
  }

  /** Whether a port has no link. It need not be listed. */
  boolean isFree(TopologyNode node, String port) {
    return topology
        .end(node.id(), port)
        .map(end -> end.port().peer() == null && end.port().link() == null)
        .orElse(true);
  }

  /** A finding at the cable's switch in the lower tier, and at its host if that is known. */
  Finding about(Cable given, Reason reason, String message) {
    Cable cable = topology.upwards(given);
    CableEnd near = cable.near();
    CableEnd far = cable.far();
    if (near.node().isSwitch()) {
      return reason
          .about(Subject.RUN, message)
          .at(
              near.nodeName(),
              near.port().name(),
              Hardware.ofFarEnd(far.nodeName(), far.port().name()));
    }
    Subject host = hostOf(near.node()).map(each -> each.subject(near.port())).orElse(Subject.RUN);
    Finding finding = reason.about(host, message);
    return far.node().isSwitch() ? finding.at(far.nodeName(), far.port().name(), null) : finding;
  }
}
