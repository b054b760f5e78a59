package io.rdmabench.analysis.fabric;

import static java.util.Comparator.comparingInt;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.analysis.findings.Reason;
import io.rdmabench.analysis.findings.Subject;
import io.rdmabench.analysis.findings.Words;
import io.rdmabench.analysis.plan.Rail;
import io.rdmabench.crds.host.Host;
import io.rdmabench.crds.host.Port;
import io.rdmabench.crds.report.Finding;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.IntSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Finds rails where none is declared: the ports of the best kind of card, lined up across the
 * nodes.
 */
final class FoundRails {
  private FoundRails() {}

  /** A node's ports of the chosen kind, in bus order. */
  private record Offer(Host host, List<Port> ports) {
    List<Port> active() {
      return ports.stream().filter(RailChoice::isActive).toList();
    }
  }

  /** A mark by which the ports of one rail might know one another. */
  private record Mark(String name, BiFunction<Offer, Port, String> of) {}

  private static final Mark POSITION =
      new Mark("their order on the bus", (offer, port) -> "#" + offer.ports().indexOf(port));
  private static final List<Mark> MARKS =
      List.of(
          new Mark("subnet", (_, port) -> Addressing.subnetOf(port)),
          new Mark(
              "PCI address",
              (_, port) ->
                  port.card().pci() == null ? "" : RailChoice.pciAddress(port) + "/" + port.port()),
          new Mark("device name", (_, port) -> port.label()));

  static List<Seat> seats(
      List<Host> hosts, @Nullable String resourceName, Consumer<Finding> findings) {
    List<Offer> offers = offers(hosts, resourceName, findings);
    if (offers.stream().allMatch(offer -> offer.active().isEmpty())) {
      hosts.forEach(
          host ->
              host.ports().stream()
                  .findFirst()
                  .ifPresent(
                      port ->
                          findings.accept(
                              RailChoice.portDown(new Seat(host, Rail.found(0), port)))));
      return List.of();
    }
    Mark mark = bestMark(offers);
    Map<String, Map<String, Port>> lines = new LinkedHashMap<>();
    offers.stream()
        .sorted(comparingInt(offer -> -offer.active().size()))
        .forEach(
            offer ->
                offer
                    .active()
                    .forEach(
                        port ->
                            lines
                                .computeIfAbsent(
                                    mark.of().apply(offer, port), _ -> new LinkedHashMap<>())
                                .put(offer.host().node(), port)));
    var seats = new ArrayList<Seat>();
    var chosen = new ArrayList<String>();
    for (Map<String, Port> line : lines.values()) {
      if (line.size() == 1 && hosts.size() > 2) {
        line.forEach((node, port) -> findings.accept(lonePort(node, port)));
      } else {
        Rail rail = Rail.found(chosen.size());
        Port example = line.values().iterator().next();
        chosen.add(rail.name() + " (" + example.label() + ")");
        for (Offer offer : offers) {
          Port port = line.get(offer.host().node());
          if (port == null) {
            findings.accept(absence(offer, rail, example));
          } else {
            seats.add(new Seat(offer.host(), rail, port));
          }
        }
      }
    }
    if (chosen.size() > 1) {
      findings.accept(
          Reason.RailsFound.about(
              Subject.RUN,
              "Found %d rails, matched across the nodes by %s: %s."
                  .formatted(chosen.size(), mark.name(), Words.list(chosen, 16)),
              "To choose otherwise, declare rails."));
    }
    return seats;
  }

  private static List<Offer> offers(
      List<Host> hosts, @Nullable String resourceName, Consumer<Finding> findings) {
    String best =
        RailChoice.bestKind(
                hosts.stream().flatMap(host -> RailChoice.granted(host, resourceName).stream()))
            .orElse("");
    return hosts.stream()
        .map(
            host -> {
              List<Port> ports = RailChoice.granted(host, resourceName);
              // Two hosts may simply differ. In a cluster, a node with only its management card has
              // lost its others.
              boolean differs =
                  hosts.size() == 2
                      && ports.stream().noneMatch(port -> RailChoice.kindOf(port).equals(best));
              String kind =
                  differs
                      ? RailChoice.bestKind(
                              ports.stream().filter(port -> best.endsWith(port.linkLayer().name())))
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
                  ports.stream().filter(port -> RailChoice.kindOf(port).equals(kind)).toList());
            })
        .toList();
  }

  /**
   * A mark will do if it tells a node's ports apart, and makes no more rails than a node has ports.
   */
  private static Mark bestMark(List<Offer> offers) {
    IntSummaryStatistics counts =
        offers.stream()
            .mapToInt(offer -> offer.active().size())
            .filter(count -> count > 0)
            .summaryStatistics();
    for (Mark mark : MARKS) {
      var all = new HashSet<String>();
      boolean distinct = true;
      for (Offer offer : offers) {
        Set<String> own =
            offer.active().stream().map(port -> mark.of().apply(offer, port)).collect(toSet());
        distinct &= own.size() == offer.active().size() && !own.contains("");
        all.addAll(own);
      }
      if (distinct && all.size() == counts.getMax()) {
        return mark;
      }
    }
    return counts.getMin() == counts.getMax()
        ? new Mark(POSITION.name(), (offer, port) -> "#" + offer.active().indexOf(port))
        : POSITION;
  }

  private static Finding absence(Offer offer, Rail rail, Port example) {
    return offer.ports().stream()
        .filter(port -> !RailChoice.isActive(port) && port.port() == example.port())
        .filter(
            port ->
                port.device().equals(example.device())
                    || (port.card().pci() != null
                        && RailChoice.pciAddress(port).equals(RailChoice.pciAddress(example))))
        .findFirst()
        .map(port -> RailChoice.portDown(new Seat(offer.host(), rail, port)))
        .orElseGet(() -> RailChoice.railMissing(offer.host(), rail));
  }

  /** To blame all the others would be as wrong as to pass them. */
  private static Finding lonePort(String node, Port port) {
    return Reason.RailUnclear.about(
        Subject.port(node, port),
        "%s/%s is active, and no other node has a port on its rail. Either it is a spare, or all the others have lost theirs."
            .formatted(node, port.label()),
        "Declare the rails that the nodes should have.");
  }
}
