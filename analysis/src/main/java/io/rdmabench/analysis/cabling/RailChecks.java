package io.rdmabench.analysis.cabling;

import static java.util.stream.Collectors.toSet;

import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Words;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * On a rail-optimised fabric, where a leaf takes the same device of each of its hosts, finds the
 * ports that are on a leaf of another rail.
 */
final class RailChecks {
  /** A device is out of place on a leaf where another is so many times as common. */
  private static final int MIN_ODDS = 3;

  /** Fewer ports on leaves of their own rail can be the chance of cabling that has no rails. */
  private static final double MIN_SHARE_IN_PLACE = 0.75;

  /** Among fewer ports, a mere majority for one device can be chance. */
  private static final int MIN_PORTS_FOR_MAJORITY = 12;

  private record Leaf(String name, String naming) {}

  private final Cabling cabling;
  private final CabledHosts hosts;
  private final Map<Leaf, List<String>> railsByLeaf = new HashMap<>();

  private RailChecks(Cabling cabling, CabledHosts hosts) {
    this.cabling = cabling;
    this.hosts = hosts;
  }

  static List<CableIssue> of(Cabling cabling, CabledHosts hosts) {
    var checks = new RailChecks(cabling, hosts);
    List<List<CabledPort>> multiRail =
        hosts.all().stream().filter(host -> host.size() > 1).toList();
    List<CabledPort> ports = multiRail.stream().flatMap(List::stream).toList();
    long inPlace =
        ports.stream().filter(port -> checks.railsAt(port).contains(port.name())).count();
    return inPlace < MIN_SHARE_IN_PLACE * ports.size()
        ? List.of()
        : checks.issuesOf(multiRail.stream().flatMap(checks::misplaced).toList());
  }

  /** The devices that the port's leaf is for. None, if it takes most devices of its hosts. */
  private List<String> railsAt(CabledPort port) {
    return railsByLeaf.computeIfAbsent(
        new Leaf(port.leaf(), port.naming()),
        _ -> {
          List<CabledPort> ports =
              hosts.beside(port).stream()
                  .filter(each -> hosts.portsOf(each.host()).size() > 1)
                  .toList();
          Map<String, Long> counts = Votes.count(ports.stream().map(CabledPort::name));
          long most = counts.values().stream().max(Long::compare).orElse(0L);
          List<String> rails =
              counts.keySet().stream()
                  .filter(name -> MIN_ODDS * counts.getOrDefault(name, 0L) > most)
                  .filter(
                      name ->
                          counts.getOrDefault(name, 0L) == most || !displacesAnother(name, ports))
                  .toList();
          int portsOfHost =
              Votes.usual(ports.stream().map(each -> hosts.portsOf(each.host()).size()));
          return 2 * rails.size() <= portsOfHost ? rails : List.of();
        });
  }

  /** Whether most hosts with this device on a leaf have it in place of the leaf's commonest. */
  private boolean displacesAnother(String name, List<CabledPort> ofLeaf) {
    String commonest = Votes.commonest(ofLeaf.stream().map(CabledPort::name)).orElseThrow();
    Set<String> inPlace =
        ofLeaf.stream()
            .filter(port -> port.name().equals(commonest))
            .map(CabledPort::host)
            .collect(toSet());
    // Hosts with other devices number them otherwise.
    Set<List<String>> theirDevices = inPlace.stream().map(this::devicesOf).collect(toSet());
    List<String> others =
        ofLeaf.stream().filter(port -> port.name().equals(name)).map(CabledPort::host).toList();
    return ofLeaf.size() >= MIN_PORTS_FOR_MAJORITY
        && 2
                * others.stream()
                    .filter(
                        host -> !inPlace.contains(host) && theirDevices.contains(devicesOf(host)))
                    .count()
            > others.size();
  }

  private List<String> devicesOf(String host) {
    return CabledHosts.namesOf(hosts.portsOf(host));
  }

  private Stream<CabledPort> misplaced(List<CabledPort> host) {
    return isInRailOrder(host)
        ? Stream.empty()
        : host.stream()
            .filter(port -> !railsAt(port).isEmpty() && !railsAt(port).contains(port.name()))
            .filter(this::isLikeItsNeighbours)
            .filter(port -> !rightLeaf(port).orElse(port.leaf()).equals(port.leaf()));
  }

  /** A host with a card more or less numbers its devices otherwise, but keeps their order. */
  private boolean isInRailOrder(List<CabledPort> host) {
    List<String> rails = host.stream().flatMap(port -> railsAt(port).stream().limit(1)).toList();
    return rails.size() == host.size()
        && rails.equals(rails.stream().distinct().sorted(Words.NATURAL_ORDER).toList());
  }

  /** A storage or management host may be cabled wherever there was room. */
  private boolean isLikeItsNeighbours(CabledPort port) {
    List<String> names = devicesOf(port.host());
    return hosts.beside(port).stream()
        .filter(other -> railsAt(port).contains(other.name()))
        .map(other -> devicesOf(other.host()))
        .anyMatch(theirs -> theirs.containsAll(names) && 2 * names.size() > theirs.size());
  }

  private Optional<String> rightLeaf(CabledPort port) {
    return hosts.usualLeaf(hosts.portsOf(port.host()), port.name());
  }

  private List<CableIssue> issuesOf(List<CabledPort> misplaced) {
    var rightLeaves = new LinkedHashMap<CabledPort, String>();
    misplaced.forEach(port -> rightLeaves.put(port, rightLeaf(port).orElseThrow()));
    var issues = new ArrayList<CableIssue>();
    while (!rightLeaves.isEmpty()) {
      Map.Entry<CabledPort, String> first = rightLeaves.pollFirstEntry();
      CabledPort port = first.getKey();
      // A host's own ports come first, since the ports are in the order of their hosts.
      Optional<CabledPort> partner =
          rightLeaves.entrySet().stream()
              .filter(
                  other ->
                      other.getKey().leaf().equals(first.getValue())
                          && other.getValue().equals(port.leaf()))
              .map(Map.Entry::getKey)
              .findFirst();
      partner.ifPresent(rightLeaves::remove);
      if (Stream.concat(Stream.of(port), partner.stream())
          .map(CabledPort::cable)
          .anyMatch(cabling::matters)) {
        issues.add(
            partner
                .map(other -> swapped(port, other))
                .orElseGet(() -> onWrongRail(port, first.getValue())));
      }
    }
    return issues;
  }

  private CableIssue swapped(CabledPort one, CabledPort other) {
    String message =
        "%s is on %s and %s on %s, the reverse of the other hosts there."
            .formatted(
                one.cable().near().label(),
                one.cable().far().label(),
                other.cable().near().label(),
                other.cable().far().label());
    List<Finding> both =
        (cabling.matters(one.cable()) ? Stream.of(one, other) : Stream.of(other, one))
            .map(port -> cabling.about(port.cable(), Reason.CablesSwapped, message))
            .toList();
    return new CableIssue(
        both.getFirst(),
        one.cable().label() + " with " + other.cable().label(),
        0,
        List.of(both.getLast()));
  }

  private CableIssue onWrongRail(CabledPort port, String rightLeaf) {
    return cabling.issue(
        port.cable(),
        Reason.WrongRail,
        "%s is on %s, where the other hosts have %s. They have %s on %s."
            .formatted(
                port.cable().near().label(),
                port.cable().far().label(),
                Words.list(railsAt(port)),
                port.name(),
                rightLeaf),
        0);
  }
}
