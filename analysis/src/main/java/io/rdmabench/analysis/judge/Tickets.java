package io.rdmabench.analysis.judge;

import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.joining;

import io.rdmabench.analysis.switches.SwitchMap;
import io.rdmabench.analysis.switches.SwitchPort;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.host.Card;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.Pci;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.host.PortCable;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Adds to a finding about a card what a technician needs in order to find it and its cable. */
record Tickets(Map<String, Host> hosts, SwitchMap switches) {
  static List<Finding> fill(List<Finding> findings, SwitchMap switches) {
    return findings.stream().map(new Tickets(switches.hosts(), switches)::fill).toList();
  }

  private Finding fill(Finding finding) {
    if (TcpFindings.includes(finding)) {
      return finding;
    }
    if (finding.group() != null && switches.leaves().containsValue(finding.group())) {
      return finding.at(finding.group(), null, null);
    }
    Host host = hosts.get(finding.node());
    if (host == null || finding.peer() != null || finding.severity() == Finding.Severity.Info) {
      return finding;
    }
    List<Port> ports =
        host.ports().stream()
            .filter(
                port ->
                    port.device().equals(finding.device())
                        && (finding.port() == null || finding.port() == port.port()))
            .toList();
    return ports.isEmpty() ? finding : fill(finding, host, ports);
  }

  private Finding fill(Finding finding, Host host, List<Port> ports) {
    Card card = host.physicalPortOf(ports.getFirst()).card();
    Pci pci = card.pci();
    String cables =
        ports.stream()
            .flatMap(port -> port.cables().stream())
            .flatMap(cable -> Stream.ofNullable(cable.module()))
            .map(PortCable.Transceiver::serialNumber)
            .filter(not(String::isEmpty))
            .collect(joining(", "));
    Finding.Hardware hardware =
        card.software()
            ? null
            : new Finding.Hardware(
                card.model(),
                pci == null ? null : pci.serialNumber(),
                pci == null ? null : pci.slotName(),
                pci == null ? null : pci.function(),
                cables.isEmpty() ? null : cables,
                null,
                null);
    List<SwitchPort> places =
        ports.stream()
            .flatMap(port -> switches.switchPortsOf(host, port).stream())
            .distinct()
            .toList();
    if (finding.switchName() != null || places.isEmpty()) {
      return finding.at(finding.switchName(), finding.switchPort(), hardware);
    }
    // A bond has several cables, and the finding may be about any of them.
    return finding.at(
        places.stream().map(SwitchPort::name).distinct().collect(joining(", ")),
        places.stream().map(SwitchPort::port).collect(joining(", ")),
        hardware);
  }
}
