package io.rdmabench.analysis.fabric;

import static java.util.Comparator.comparing;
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
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/** Finds each node's port for the rails that a spec or the chart declares. */
final class DeclaredRails {
  private DeclaredRails() {}

  static List<CandidatePort> seats(
      List<Rail> rails,
      DevicePools pools,
      List<Host> hosts,
      UntestedPorts gaps,
      Consumer<Finding> findings) {
    var seats = new ArrayList<CandidatePort>();
    var taken = new HashSet<String>();
    // A rail that takes any port must not take the one that another names.
    for (Rail rail :
        rails.stream().sorted(comparing(rail -> rail.spec().match() == null)).toList()) {
      Function<Host, Stream<Port>> candidates =
          host ->
              DevicePools.granted(host, rail).stream()
                  .filter(
                      port ->
                          matches(rail, host, port)
                              && !taken.contains(key(host, rail, port))
                              && !taken.contains(host.node() + "/" + port.label()));
      if (hosts.stream()
          .allMatch(
              host ->
                  candidates.apply(host).findAny().isEmpty()
                      && pools.withheldUnits(host, rail) == 0)) {
        findings.accept(unknown(rail, hosts.getFirst()));
        continue;
      }
      String bestKind =
          PortKinds.best(hosts.stream().map(candidates).map(Stream::toList).toList()).orElse("");
      Comparator<Port> preference =
          comparing((Port port) -> !PortKinds.of(port).equals(bestKind))
              .thenComparing(port -> port.card().obstacle() != null)
              .thenComparing(port -> !PortSelection.isActive(port))
              .thenComparing(port -> port.usesRoce() && port.addresses().isEmpty());
      for (Host host : hosts) {
        Optional<CandidatePort> seat =
            candidates.apply(host).min(preference).map(port -> new CandidatePort(host, rail, port));
        if (seat.isEmpty() && pools.withheldUnits(host, rail) > 0) {
          gaps.addWithheld(host, rail);
        } else if (seat.isEmpty()) {
          findings.accept(PortSelection.railMissing(host, rail));
        } else if (PortSelection.isActive(seat.get().port())) {
          seats.add(seat.get());
          taken.add(seat.get().label());
          taken.add(key(host, rail, seat.get().port()));
        } else {
          findings.accept(PortSelection.portDown(seat.get()));
        }
      }
    }
    return seats;
  }

  /** Rails that draw on a pool of virtual functions each get a physical port of their own. */
  private static String key(Host host, Rail rail, Port port) {
    boolean takesAny = rail.matchesAnyPort() && DevicePools.isNamedGrant(host, rail);
    return host.node()
        + "/"
        + (takesAny ? rail.resourceName() + PortSelection.physicalPort(port) : port.label());
  }

  private static boolean matches(Rail rail, Host host, Port port) {
    IpAddress subnet = rail.subnet();
    return (rail.spec().match() == null || matches(rail.spec().match(), port))
        && (subnet == null || port.addresses().stream().anyMatch(subnet::sharesSubnetWith))
        && (rail.spec().attachment() == null
            || isAttached(rail, port)
            || host.ports().stream().noneMatch(other -> isAttached(rail, other)));
  }

  private static boolean matches(RailSpec.Match match, Port port) {
    return (match.device() == null || match.device().equals(port.device()))
        && (match.port() == null || match.port() == port.port())
        && (match.pciAddress() == null
            || PortSelection.pciAddress(port)
                .endsWith(match.pciAddress().toLowerCase(Locale.ROOT)));
  }

  private static boolean isAttached(Rail rail, Port port) {
    return port.addresses().stream()
        .anyMatch(address -> address.networkInterface().equals(rail.podInterface()));
  }

  private static Finding unknown(Rail rail, Host example) {
    String wanted =
        rail.spec().match() == null
            ? "is left for"
            : "matches "
                + Json.write(rail.spec().match())
                    .replace("\"", "")
                    .replace(":", ": ")
                    .replace(",", ", ")
                + " of";
    List<String> ports =
        example.ports().stream()
            .map(
                port ->
                    Stream.of(
                            Stream.of(port.state().name(), PortSelection.pciAddress(port)),
                            port.addresses().stream().map(IpAddress::value))
                        .flatMap(Function.identity())
                        .filter(fact -> !fact.isEmpty())
                        .limit(3)
                        .collect(joining(", ", port.label() + " (", ")")))
            .toList();
    return Reason.UnknownDevice.about(
        Subject.RUN.onRail(rail.name()),
        "No port of any node %s %s. %s has: %s."
            .formatted(wanted, rail.name(), example.node(), Words.list(ports, 16)),
        "Name one of those, or leave the choice out.");
  }
}
