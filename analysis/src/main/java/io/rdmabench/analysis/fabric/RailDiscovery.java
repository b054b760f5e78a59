package io.rdmabench.analysis.fabric;

import static java.util.Comparator.comparingInt;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.analysis.plan.Rail;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.Port;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.IntSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.IntFunction;

/**
 * Finds the rails among all that a runner was granted: the ports of the best kind of card, lined up
 * across the nodes.
 *
 * @param search the declared rail whose resource or claim grants them, or a stand-in where there is
 *     none
 */
record RailDiscovery(DevicePools pools, Rail search, Consumer<Finding> findings) {

  /**
   * A node's ports of the chosen kind, in bus order.
   *
   * @param withheldUnits how many more its pool has, which the runner could not take
   */
  private record Offer(Host host, List<Port> ports, long withheldUnits) {
    /** Counts the cards that it was not granted, if others may hold some of its pool. */
    int position(Port port) {
      return withheldUnits == 0
          ? ports.indexOf(port)
          : host.ports().stream()
              .filter(other -> PortKinds.of(other).equals(PortKinds.of(port)))
              .sorted(PortSelection.BUS_ORDER)
              .map(PortSelection::physicalPort)
              .distinct()
              .toList()
              .indexOf(PortSelection.physicalPort(port));
    }

    List<Port> linked() {
      return ports.stream().filter(PortKinds::hasLink).toList();
    }
  }

  /** A mark by which the ports of one rail might know one another. */
  private record Mark(String name, BiFunction<Offer, Port, String> of) {}

  private static final Mark POSITION =
      new Mark("their order on the bus", (offer, port) -> "#" + offer.position(port));
  private static final List<Mark> MARKS =
      List.of(
          new Mark("subnet", (_, port) -> GidSelection.subnetOf(port)),
          new Mark(
              "PCI address",
              (_, port) -> port.card().pci() == null ? "" : PortSelection.physicalPort(port)),
          new Mark("device name", (_, port) -> port.label()));

  /**
   * A pool may hold several virtual functions of one port, and a claim moves its interfaces into
   * the pod.
   */
  static List<Port> granted(Host host, Rail search) {
    List<Port> ports = DevicePools.granted(host, search);
    var physicalPorts = new HashSet<String>();
    return ports.stream()
        .filter(
            port ->
                !DevicePools.isNamedGrant(host, search)
                    || physicalPorts.add(PortSelection.physicalPort(port)))
        .filter(
            port ->
                search.spec().claimTemplate() == null
                    || !port.usesRoce()
                    || !port.addresses().isEmpty()
                    || !PortKinds.hasLink(port))
        .toList();
  }

  boolean offersSeveral(List<Host> hosts) {
    return offers(hosts).stream().anyMatch(offer -> offer.ports().size() > 1);
  }

  /** How many rails {@link #seats} would find, or leave unclear. */
  int count(List<Host> hosts) {
    List<Offer> offers = offers(hosts);
    return lines(offers, bestMark(offers)).size();
  }

  /** The names say which rail each is, by its number among those that were found. */
  List<CandidatePort> seats(List<Host> hosts, IntFunction<Rail> names) {
    List<Offer> offers = offers(hosts);
    if (offers.stream().allMatch(offer -> offer.linked().isEmpty())) {
      offers.forEach(
          offer ->
              findings.accept(
                  offer.ports().isEmpty()
                      ? PortSelection.railMissing(offer.host(), search)
                      : PortSelection.portDown(
                          new CandidatePort(offer.host(), search, offer.ports().getFirst()))));
      return List.of();
    }
    Mark mark = bestMark(offers);
    Map<String, Map<String, Port>> lines = lines(offers, mark);
    var seats = new ArrayList<CandidatePort>();
    var chosen = new ArrayList<String>();
    for (Map<String, Port> line : lines.values()) {
      if (line.size() == 1 && hosts.size() > 2) {
        line.forEach((node, port) -> findings.accept(lonePort(node, port)));
      } else {
        Rail rail = lines.size() == 1 ? search : names.apply(chosen.size());
        Port example = line.values().iterator().next();
        chosen.add(rail.name() + " (" + example.label() + ")");
        for (Offer offer : offers) {
          Port port = line.get(offer.host().node());
          if (port == null) {
            absence(offer, rail, example).ifPresent(findings);
          } else if (PortSelection.isActive(port)) {
            seats.add(new CandidatePort(offer.host(), rail, port));
          } else {
            findings.accept(PortSelection.portDown(new CandidatePort(offer.host(), rail, port)));
          }
        }
      }
    }

    if (chosen.size() > 1) {
      findings.accept(
          Reason.RailsFound.about(
              Subject.RUN,
              "Found %d rails%s: %s."
                  .formatted(
                      chosen.size(),
                      hosts.size() == 1 ? "" : ", matched across the nodes by " + mark.name(),
                      Words.list(chosen, 16)),
              "To choose otherwise, declare rails."));
    }
    return seats;
  }

  /** Each node's port, by node, for each value of the mark. */
  private static Map<String, Map<String, Port>> lines(List<Offer> offers, Mark mark) {
    Map<String, Map<String, Port>> lines = new LinkedHashMap<>();
    offers.stream()
        .sorted(comparingInt(offer -> -offer.linked().size()))
        .forEach(
            offer ->
                offer
                    .linked()
                    .forEach(
                        port ->
                            lines
                                .computeIfAbsent(
                                    mark.of().apply(offer, port), _ -> new LinkedHashMap<>())
                                .put(offer.host().node(), port)));
    return lines;
  }

  private List<Offer> offers(List<Host> hosts) {
    String best =
        PortKinds.best(hosts.stream().map(host -> granted(host, search)).toList()).orElse("");
    return hosts.stream()
        .map(
            host -> {
              List<Port> ports = granted(host, search);
              // Two hosts may simply differ. In a cluster, a node with only its management card has
              // lost its others.
              boolean differs =
                  hosts.size() == 2
                      && ports.stream().noneMatch(port -> PortKinds.of(port).equals(best));
              String kind =
                  differs
                      ? PortKinds.best(
                              List.of(
                                  ports.stream()
                                      .filter(port -> best.endsWith(port.linkLayer().name()))
                                      .toList()))
                          .orElse(best)
                      : best;
              if (!kind.equals(best)) {
                findings.accept(
                    Reason.DifferentCards.about(
                        Subject.node(host.node()),
                        "%s has a card of another model (%s) than its peer (%s), so the slower of the two sets the ceiling."
                            .formatted(host.node(), kind, best),
                        "If it should have the same, check lspci and the kernel log."));
              }
              return new Offer(
                  host,
                  ports.stream().filter(port -> PortKinds.of(port).equals(kind)).toList(),
                  pools.withheldUnits(host, search));
            })
        .toList();
  }

  /**
   * A mark will do if it tells a node's ports apart, and makes no more rails than a node has ports.
   */
  private static Mark bestMark(List<Offer> offers) {
    IntSummaryStatistics counts =
        offers.stream()
            .mapToInt(offer -> offer.linked().size())
            .filter(count -> count > 0)
            .summaryStatistics();
    long mostPorts =
        offers.stream()
            .mapToLong(offer -> offer.linked().size() + offer.withheldUnits())
            .max()
            .orElseThrow();
    for (Mark mark : MARKS) {
      var all = new HashSet<String>();
      boolean distinct = true;
      for (Offer offer : offers) {
        Set<String> own =
            offer.linked().stream().map(port -> mark.of().apply(offer, port)).collect(toSet());
        distinct &= own.size() == offer.linked().size() && !own.contains("");
        all.addAll(own);
      }
      if (distinct && all.size() <= mostPorts) {
        return mark;
      }
    }
    return counts.getMin() == mostPorts
        ? new Mark(POSITION.name(), (offer, port) -> "#" + offer.linked().indexOf(port))
        : POSITION;
  }

  /** A port that others hold is not missing. */
  private static Optional<Finding> absence(Offer offer, Rail rail, Port example) {
    return offer.ports().stream()
        .filter(port -> !PortSelection.isActive(port) && port.port() == example.port())
        .filter(
            port ->
                port.device().equals(example.device())
                    || (port.card().pci() != null
                        && PortSelection.physicalPort(port)
                            .equals(PortSelection.physicalPort(example))))
        .findFirst()
        .map(port -> PortSelection.portDown(new CandidatePort(offer.host(), rail, port)))
        .or(
            () ->
                Optional.of(PortSelection.railMissing(offer.host(), rail))
                    .filter(_ -> offer.withheldUnits() == 0));
  }

  /** To blame all the others would be as wrong as to pass them. */
  private static Finding lonePort(String node, Port port) {
    return Reason.RailUnclear.about(
        Subject.port(node, port),
        "%s/%s has a link, and no other node has a port on its rail. Either it is a spare, or all the others have lost theirs."
            .formatted(node, port.label()),
        "Declare the rails that the nodes should have.");
  }
}
