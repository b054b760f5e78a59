package io.rdmabench.analysis.diagnose;

import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.host.Card;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.Platform;
import io.rdmabench.model.host.Port;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A port, with the host that it is in. */
record HostPort(Host host, Port port) {
  static Stream<HostPort> all(Host host) {
    return host.ports().stream().map(port -> new HostPort(host, port));
  }

  Card card() {
    return port.card();
  }

  boolean isActive() {
    return port.state() == Port.State.Active;
  }

  Optional<Platform> platform() {
    return Optional.ofNullable(host.platform());
  }

  boolean isInVirtualMachine() {
    return platform().map(Platform::hypervisor).isPresent();
  }

  /** Tells the cards of all nodes apart. */
  String cardName() {
    return host.node() + "/" + port.device();
  }

  HostIssue onPort(Reason reason, String what, String remedy) {
    return new HostIssue(
        reason, Subject.port(host.node(), port), host.node() + "/" + port.label(), what, remedy);
  }

  HostIssue onCard(Reason reason, String what, String remedy) {
    return new HostIssue(
        reason, Subject.card(host.node(), port.device()), cardName(), what, remedy);
  }

  /** One port of each card. */
  static List<HostPort> cardsOf(List<HostPort> ports) {
    var seen = new HashSet<String>();
    return ports.stream().filter(site -> seen.add(site.cardName())).toList();
  }
}
