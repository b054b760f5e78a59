package io.rdmabench.report.view;

import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.topology.Cable;
import io.rdmabench.model.topology.Topology;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Switches that are shown together: an InfiniBand subnet, all subnets that have only one switch, or
 * all that is known of Ethernet.
 *
 * @param switches from the leaves upwards, and in each tier by name
 */
public record FabricPart(Kind kind, List<SwitchView> switches) {
  /** On Ethernet, only the cables that LLDP or a probe happened to show are known. */
  public enum Kind {
    Subnet,
    LoneSwitches,
    Ethernet
  }

  static List<FabricPart> of(Topology topology) {
    List<SwitchView> all =
        topology
            .switches()
            .map(node -> SwitchView.of(node, topology))
            .sorted(
                comparingInt(SwitchView::tier).thenComparing(SwitchView::name, Words.NATURAL_ORDER))
            .toList();
    Set<String> ethernetIds =
        connected(all).stream()
            .filter(joined -> joined.stream().allMatch(SwitchView::isEthernet))
            .flatMap(List::stream)
            .map(SwitchView::id)
            .collect(toSet());
    Predicate<SwitchView> isEthernet = each -> ethernetIds.contains(each.id());
    var parts = new ArrayList<FabricPart>();
    for (List<SwitchView> joined :
        connectedOrLone(all.stream().filter(isEthernet.negate()).toList())) {
      boolean areLone = connected(joined).size() > 1;
      parts.add(new FabricPart(areLone ? Kind.LoneSwitches : Kind.Subnet, joined));
    }
    if (!ethernetIds.isEmpty()) {
      parts.add(new FabricPart(Kind.Ethernet, all.stream().filter(isEthernet).toList()));
    }
    return parts;
  }

  /** The sets that cables among these switches join. All that are joined to none form one set. */
  public static List<List<SwitchView>> connectedOrLone(List<SwitchView> switches) {
    return Groups.by(
            connected(switches).stream(), set -> set.size() == 1 ? "" : set.getFirst().id())
        .map(sets -> sets.stream().flatMap(List::stream).toList())
        .toList();
  }

  /** Keeps the order of the switches. */
  private static List<List<SwitchView>> connected(List<SwitchView> switches) {
    var unvisited = new HashMap<String, SwitchView>();
    switches.forEach(each -> unvisited.put(each.id(), each));
    var rootById = new HashMap<String, String>();
    for (SwitchView root : switches) {
      var next = new ArrayDeque<>(List.of(root.id()));
      while (!next.isEmpty()) {
        SwitchView reached = unvisited.remove(next.pop());
        if (reached != null) {
          rootById.put(reached.id(), root.id());
          reached.toSwitches().forEach(cable -> next.push(cable.far().node().id()));
        }
      }
    }
    return Groups.by(switches.stream(), each -> requireNonNull(rootById.get(each.id()))).toList();
  }

  /** A subnet has no name of its own, so it goes by that of its first leaf. */
  public String title() {
    return switch (kind) {
      case Subnet -> "Subnet of " + switches.getFirst().name();
      case LoneSwitches -> switches.size() + " subnets of one switch";
      case Ethernet -> "Ethernet";
    };
  }

  /** Such as {@code 31 leaves, 9 spines, 542 host ports}. */
  public static String countSwitches(Stream<SwitchView> switches) {
    List<SwitchView> all = switches.sorted(comparingInt(SwitchView::tier)).toList();
    long hostPorts = all.stream().mapToLong(each -> each.toHosts().size()).sum();
    return Groups.by(all.stream(), each -> each.noun(1))
            .map(tier -> tier.size() + " " + tier.getFirst().noun(tier.size()))
            .collect(joining(", ", "", ", "))
        + Figures.count(hostPorts, "host port");
  }

  /** Its switches and cables, counted. */
  public String summary() {
    String rates = rates(cables());
    return countSwitches(switches.stream())
        + (rates.isEmpty() ? "." : ". Links: %s.".formatted(rates))
        + (kind == Kind.Ethernet ? " Only what LLDP and probes showed is known." : "");
  }

  /** Such as {@code 17 at 4X NDR, 1 at 2X NDR}; empty if no rate is known. */
  public static String rates(Stream<Cable> cables) {
    return Groups.by(cables.map(Cable::link).filter(Objects::nonNull), rate -> rate)
        .sorted(comparingInt(same -> -same.size()))
        .map(same -> same.size() + " at " + same.getFirst().label())
        .collect(joining(", "));
  }

  /** Each with its near end on the switch. */
  public Stream<Cable> hostCables() {
    return switches.stream().flatMap(each -> each.toHosts().stream());
  }

  /** Each once, with its near end in the lower tier. */
  public Stream<Cable> switchCables() {
    return switches.stream()
        .flatMap(
            each ->
                Stream.concat(
                    each.up().stream(),
                    each.across().stream()
                        .filter(cable -> cable.near().label().compareTo(cable.far().label()) < 0)));
  }

  public Stream<Cable> cables() {
    return Stream.concat(hostCables(), switchCables());
  }
}
