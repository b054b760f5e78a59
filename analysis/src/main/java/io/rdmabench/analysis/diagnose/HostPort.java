package io.rdmabench.analysis.diagnose;

import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.host.Card;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.Port;
import java.util.HashSet;
import java.util.List;

/** A port together with its host. */
record HostPort(Host host, Port port) {
  static List<HostPort> allOf(List<Host> hosts) {
    return hosts.stream()
        .flatMap(host -> host.ports().stream().map(port -> new HostPort(host, port)))
        .toList();
  }

  /** Keeps the first port of each card. */
  static List<HostPort> onePerCard(List<HostPort> ports) {
    var seen = new HashSet<String>();
    return ports.stream().filter(port -> seen.add(port.cardLabel())).toList();
  }

  Card card() {
    return port.card();
  }

  /** Such as {@code gpu-17/mlx5_3}. */
  String cardLabel() {
    return host.node() + "/" + port.device();
  }

  HostIssue onPort(Reason reason, String what) {
    return new HostIssue(reason, Subject.port(host.node(), port), what);
  }

  HostIssue onCard(Reason reason, String what) {
    return new HostIssue(reason, Subject.card(host.node(), port.device()), what);
  }
}
