package io.rdmabench.analysis.fabric;

import io.rdmabench.analysis.plan.Rail;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.Port;

/** A node's port on a rail, before it is known to be usable. */
record CandidatePort(Host host, Rail rail, Port port) {
  String label() {
    return host.node() + "/" + port.label();
  }

  Subject subject() {
    return Subject.port(host.node(), port).onRail(rail.name());
  }

  String device() {
    return host.node() + "/" + port.device();
  }
}
