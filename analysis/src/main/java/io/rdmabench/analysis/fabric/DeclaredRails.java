package io.rdmabench.analysis.fabric;

import static java.util.Comparator.comparing;
import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.joining;

import io.rdmabench.analysis.plan.Rail;
import io.rdmabench.crds.spec.RailSpec;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.IpAddress;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.json.Json;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Finds each node's port for each rail that the spec or the chart declares. */
final class DeclaredRails {
  private final DevicePools pools;
  private final UntestedPorts untested;
  private final Consumer<Finding> findings;
  private final List<CandidatePort> assigned = new ArrayList<>();

  /** The labels and the {@link #exclusionKey keys} of the ports that already have a rail. */
  private final Set<String> taken = new HashSet<>();

  DeclaredRails(DevicePools pools, UntestedPorts untested, Consumer<Finding> findings) {
    this.pools = pools;
    this.untested = untested;
    this.findings = findings;
  }

  List<CandidatePort> assign(List<Rail> rails, List<Host> hosts) {
    // Rails with a match go first, so that a rail that accepts any port does not take theirs.
    rails.stream()
        .sorted(comparing(rail -> rail.spec().match() == null))
        .forEachOrdered(rail -> assignRail(rail, hosts));
    return assigned;
  }

  private void assignRail(Rail rail, List<Host> hosts) {
    List<List<Port>> free = hosts.stream().map(host -> freePorts(host, rail)).toList();
    if (free.stream().allMatch(List::isEmpty)
        && hosts.stream().allMatch(host -> pools.withheldUnits(host, rail) == 0)) {
      findings.accept(unknownDevice(rail, hosts.getFirst()));
      return;
    }
    var kinds = new NodePools(hosts, host -> freePorts(host, rail));
    for (Host host : hosts) {
      Comparator<Port> preference =
          comparing((Port port) -> !host.kindOf(port).equals(kinds.kindOf(host)))
              .thenComparing(PortKinds.MOST_USABLE_FIRST);
      Port port = freePorts(host, rail).stream().min(preference).orElse(null);
      if (port == null && pools.withheldUnits(host, rail) > 0) {
        untested.addWithheld(host, rail);
      } else if (port == null) {
        findings.accept(CandidatePort.railMissing(host, rail));
      } else if (port.isActive()) {
        assigned.add(new CandidatePort(host, rail, port));
        taken.add(host.labelOf(port));
        taken.add(exclusionKey(host, rail, port));
      } else {
        findings.accept(new CandidatePort(host, rail, port).portDown());
      }
    }
  }

  private List<Port> freePorts(Host host, Rail rail) {
    return DevicePools.grantedPorts(host, rail).stream()
        .filter(port -> matches(rail, host, port) && !taken.contains(host.labelOf(port)))
        .filter(port -> !taken.contains(exclusionKey(host, rail, port)))
        .toList();
  }

  /** Gives rails that share a pool of virtual functions a different physical port each. */
  private static String exclusionKey(Host host, Rail rail, Port port) {
    return rail.matchesAnyPort() && DevicePools.isNamedGrant(host, rail)
        ? host.node() + "/" + rail.resourceName() + port.physicalPort()
        : host.labelOf(port);
  }

  private static boolean matches(Rail rail, Host host, Port port) {
    IpAddress subnet = rail.subnet();
    return (rail.spec().match() == null || matches(rail.spec().match(), port))
        && (subnet == null || port.addresses().stream().anyMatch(subnet::sharesSubnetWith))
        && (rail.spec().attachment() == null
            || port.hasAddressOn(rail.podInterface())
            || host.ports().stream().noneMatch(other -> other.hasAddressOn(rail.podInterface())));
  }

  private static boolean matches(RailSpec.Match match, Port port) {
    return (match.device() == null || match.device().equals(port.device()))
        && (match.port() == null || match.port() == port.port())
        && (match.pciAddress() == null
            || port.pciAddress().endsWith(match.pciAddress().toLowerCase(Locale.ROOT)));
  }

  private static Finding unknownDevice(Rail rail, Host example) {
    String wanted = "is left for";
    if (rail.spec().match() != null) {
      String match = Json.write(rail.spec().match()).replace("\"", "");
      wanted = "matches %s of".formatted(match.replace(":", ": ").replace(",", ", "));
    }
    List<String> ports = example.ports().stream().map(DeclaredRails::describe).toList();
    return Reason.UnknownDevice.about(
        Subject.RUN.onRail(rail.name()),
        "No port of any node %s %s. %s has: %s."
            .formatted(wanted, rail.name(), example.node(), Words.list(ports, 16)));
  }

  private static String describe(Port port) {
    Stream<String> addresses = port.addresses().stream().map(IpAddress::value);
    return Stream.concat(Stream.of(port.state().name(), port.pciAddress()), addresses)
        .filter(not(String::isEmpty))
        .limit(3)
        .collect(joining(", ", port.label() + " (", ")"));
  }
}
