package io.rdmabench.analysis.cabling;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.topology.Topology;
import io.rdmabench.model.topology.TopologyNode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.lang3.math.NumberUtils;

/** Finds the hosts of which the switches see fewer ports than of like hosts. */
final class MissingPortChecks {
  /** So many hosts that lack the same ports have one cause. */
  private static final int MIN_HOSTS_OF_CLASS = 4;

  /** Fewer hosts do not show what is usual. */
  private static final int MIN_HOSTS_OF_FAMILY = 3;

  /** Hosts that have the same ports, where like hosts have others. */
  private record Shortfall(List<String> own, List<String> usual) {}

  private record Place(String leaf, int port) {}

  private final Cabling cabling;
  private final CabledHosts hosts;
  private final Map<String, TopologyNode> switchesByName = new HashMap<>();

  private MissingPortChecks(Cabling cabling, CabledHosts hosts) {
    this.cabling = cabling;
    this.hosts = hosts;
    Topology topology = cabling.topology();
    topology.switches().forEach(node -> switchesByName.put(topology.nameOf(node), node));
  }

  static List<CableIssue> of(Cabling cabling, CabledHosts hosts) {
    var checks = new MissingPortChecks(cabling, hosts);
    var issues = new ArrayList<CableIssue>();
    checks
        .shortfalls()
        .forEach((shortfall, alike) -> issues.addAll(checks.issuesOf(shortfall, alike)));
    return issues;
  }

  private Map<Shortfall, List<List<CabledPort>>> shortfalls() {
    var shortfalls = new LinkedHashMap<Shortfall, List<List<CabledPort>>>();
    for (var named :
        hosts.all().stream().collect(groupingBy(host -> host.getFirst().naming())).values()) {
      List<String> usualOfAll = usualNames(named);
      for (var family :
          named.stream().collect(groupingBy(host -> host.getFirst().adapter().family())).values()) {
        boolean hasFamily = family.size() >= MIN_HOSTS_OF_FAMILY;
        List<String> usual = hasFamily ? usualNames(family) : usualOfAll;
        family.stream()
            .filter(
                host -> host.size() < usual.size() && (hasFamily || 2 * host.size() > usual.size()))
            .filter(host -> host.stream().map(CabledPort::cable).allMatch(cabling::matters))
            .forEach(
                host ->
                    shortfalls
                        .computeIfAbsent(
                            new Shortfall(CabledHosts.namesOf(host), usual), _ -> new ArrayList<>())
                        .add(host));
      }
    }
    return shortfalls;
  }

  private static List<String> usualNames(List<List<CabledPort>> alike) {
    int usual = Votes.usual(alike.stream().map(List::size));
    return Votes.commonest(
            alike.stream().filter(host -> host.size() == usual).map(CabledHosts::namesOf))
        .orElseThrow();
  }

  private List<CableIssue> issuesOf(Shortfall shortfall, List<List<CabledPort>> alike) {
    int own = shortfall.own().size();
    int usual = shortfall.usual().size();
    boolean isClass = alike.size() >= MIN_HOSTS_OF_CLASS;
    List<String> names =
        alike.stream().map(host -> host.getFirst().host()).sorted(Words.NATURAL_ORDER).toList();
    String fact =
        "%s %s %s on the switches, and like hosts have %d."
            .formatted(
                Words.list(names, 16),
                names.size() == 1 ? "has" : "have",
                Figures.count(own, "port"),
                usual);
    List<String> absent =
        shortfall.usual().stream().filter(name -> !shortfall.own().contains(name)).toList();
    // Hosts that lack several whole rails were more likely built with fewer cards.
    if (isClass
        && (2 * own > usual || absent.size() == 1)
        && absent.stream()
            .allMatch(
                name -> alike.stream().allMatch(host -> hosts.usualLeaf(host, name).isEmpty()))) {
      Finding finding =
          Reason.HostPortMissing.about(
              Subject.RUN,
              "%s No host on their leaves has %s, so the leaf of that rail is probably missing."
                  .formatted(fact, Words.list(absent)),
              "Check that the leaf is on, and that its uplinks are cabled.");
      return List.of(new CableIssue(finding, Words.list(names, 2), names.size()));
    } else if (isClass && 2 * own <= usual) {
      Finding finding =
          Reason.UnevenFabric.about(
              Subject.RUN, fact, "If they should have as many, check their cards and cables.");
      return List.of(new CableIssue(finding, Words.list(names, 2), names.size()));
    }
    return alike.stream().flatMap(host -> issuesOf(host, shortfall.usual(), absent)).toList();
  }

  private Stream<CableIssue> issuesOf(
      List<CabledPort> host, List<String> usual, List<String> absent) {
    // When a card is gone, the devices after it may take its name. Its leaf still shows which it
    // was.
    Set<String> ownLeaves = host.stream().map(CabledPort::leaf).collect(toSet());
    List<String> ofOtherLeaves =
        usual.stream()
            .filter(
                name ->
                    hosts
                        .usualLeaf(host, name)
                        .filter(leaf -> !ownLeaves.contains(leaf))
                        .isPresent())
            .toList();
    int lacking = usual.size() - host.size();
    return (ofOtherLeaves.size() == lacking ? ofOtherLeaves : absent)
        .stream().limit(lacking).flatMap(name -> issueOf(host, name, usual.size()).stream());
  }

  private Optional<CableIssue> issueOf(List<CabledPort> host, String name, int usual) {
    Optional<String> leaf = hosts.usualLeaf(host, name);
    Optional<Place> place =
        probablePlace(host, name).filter(each -> leaf.equals(Optional.of(each.leaf())));
    if (place.filter(this::holdsUnnamedAdapter).isPresent()) {
      return Optional.empty();
    }
    Optional<String> port = place.filter(this::isFree).map(each -> Integer.toString(each.port()));
    String where = leaf.orElse("") + port.map(number -> "[" + number + "]").orElse("");
    String node = host.getFirst().host();
    Finding finding =
        Reason.HostPortMissing.about(
                Subject.card(node, name.replaceFirst(":.*", "")),
                "%s has %s on the switches, and like hosts have %d. It lacks their %s%s."
                    .formatted(
                        node,
                        Figures.count(host.size(), "port"),
                        usual,
                        name,
                        where.isEmpty() ? "" : ", which probably belongs on " + where))
            .at(leaf.orElse(null), port.orElse(null), null);
    return Optional.of(
        new CableIssue(finding, node + " " + name + (where.isEmpty() ? "" : " ↔ " + where), 0));
  }

  /** A host's ports are as far from those of its neighbour on each leaf. */
  private Optional<Place> probablePlace(List<CabledPort> host, String name) {
    var places = new ArrayList<Place>();
    for (CabledPort own : host) {
      for (CabledPort other : hosts.beside(own)) {
        hosts
            .portNamed(other.host(), name)
            .filter(
                theirs ->
                    !theirs.host().equals(own.host())
                        && Stream.of(own, other, theirs).allMatch(each -> numberOf(each) > 0))
            .filter(theirs -> !theirs.leaf().equals(own.leaf()) || other.name().equals(own.name()))
            .ifPresent(
                theirs ->
                    places.add(
                        new Place(
                            theirs.leaf(), numberOf(theirs) + numberOf(own) - numberOf(other))));
      }
    }
    return Votes.commonest(places.stream())
        .filter(
            place -> place.port() > 0 && 2 * Collections.frequency(places, place) > places.size());
  }

  /** The number of its switch port, or 0 if that has a name instead. */
  private static int numberOf(CabledPort port) {
    return NumberUtils.toInt(port.cable().far().port().name());
  }

  private boolean isFree(Place place) {
    return cabling.isFree(switchAt(place), Integer.toString(place.port()));
  }

  /** A card keeps the factory's description until its host has set one. */
  private boolean holdsUnnamedAdapter(Place place) {
    Topology topology = cabling.topology();
    return topology
        .end(switchAt(place).id(), Integer.toString(place.port()))
        .flatMap(topology::cableAt)
        .filter(cable -> cabling.isUnnamedAdapter(cable.far().node()))
        .isPresent();
  }

  private TopologyNode switchAt(Place place) {
    return Objects.requireNonNull(switchesByName.get(place.leaf()));
  }
}
