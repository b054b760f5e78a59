package io.rdmabench.analysis.fabric;

import io.rdmabench.analysis.plan.Rail;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.finding.PortRemedies;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.Port;

/** A node's port that has been assigned to a rail, but has not yet been checked for use. */
record CandidatePort(Host host, Rail rail, Port port) {
  String node() {
    return host.node();
  }

  /** Such as {@code gpu-17/mlx4_0:2}. */
  String label() {
    return host.labelOf(port);
  }

  /** Such as {@code gpu-17/mlx4_0}. */
  String deviceLabel() {
    return node() + "/" + port.device();
  }

  Subject subject() {
    return Subject.port(node(), port).onRail(rail.name());
  }

  /** The finding for a port that is not active. */
  Finding portDown() {
    return Reason.PortDown.about(
        subject(),
        "%s is %s, not Active. The node's active ports: %s."
            .formatted(label(), port.stateLabel(), activePorts(host)),
        PortRemedies.forInactive(host, port));
  }

  /** The finding for a node that has no candidate for a rail. */
  static Finding railMissing(Host host, Rail rail) {
    return Reason.RailMissing.about(
        Subject.node(host.node()).onRail(rail.name()),
        "%s has no port for %s, which other nodes have. Its active ports: %s."
            .formatted(host.node(), rail.name(), activePorts(host)));
  }

  private static String activePorts(Host host) {
    return Words.list(host.ports().stream().filter(Port::isActive).map(Port::label).toList(), 16);
  }
}
