package io.rdmabench.analysis.judge;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.analysis.fabric.Fabric;
import io.rdmabench.analysis.judge.Component.DirectedComponent;
import io.rdmabench.analysis.judge.WorkloadGrader.Tally;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds the parts that account for the low links: whole rails first, then groups' uplinks, then
 * ports.
 */
final class FaultLocalizer {
  /** A port is blamed only when it is slow with this many peers that are fast with others. */
  static final int WITNESSES = 2;

  private static final int LOW_LINKS_PER_GOOD = 3;
  private static final int LOW_LINKS_PER_GOOD_ON_A_RAIL = 9;
  private static final int MIN_LINKS_OF_A_GROUP = 4;

  private final List<WorkloadGrader> comparisons;
  private final Fabric fabric;
  private final FaultSet blamed = new FaultSet();
  private final Map<Component, List<SlowPair>> evidence = new LinkedHashMap<>();

  FaultLocalizer(List<WorkloadGrader> comparisons, Fabric fabric) {
    this.comparisons = comparisons;
    this.fabric = fabric;
    for (Component.Kind kind : Component.Kind.values()) {
      // Decided on the wider parts alone, so that the order within a kind plays no role.
      List<Map.Entry<DirectedComponent, List<SlowPair>>> found =
          comparisons.stream()
              .flatMap(
                  comparison ->
                      comparison.tallies().entrySet().stream()
                          .filter(tally -> tally.getKey().part().kind() == kind)
                          .map(
                              tally ->
                                  Map.entry(
                                      tally.getKey(),
                                      caseAgainst(tally.getKey(), tally.getValue(), comparison))))
              .filter(charge -> !charge.getValue().isEmpty())
              .toList();
      for (var charge : found) {
        blamed.add(charge.getKey());
        evidence
            .computeIfAbsent(charge.getKey().part(), _ -> new ArrayList<>())
            .addAll(charge.getValue());
      }
    }
    blameLeaves();
  }

  /**
   * Where most of a group is slow within itself, no port of it has a good peer, and the switch is
   * what they share.
   */
  private void blameLeaves() {
    Map<Component, List<SlowPair>> withinGroups =
        unexplained()
            .filter(
                low ->
                    low.isCertain()
                        && fabric
                            .groupOf(low.link().client())
                            .equals(fabric.groupOf(low.link().server())))
            .collect(
                groupingBy(
                    low ->
                        new Component(
                            Component.Kind.GROUP,
                            fabric.groupOf(low.link().client()),
                            low.link().client().rail()),
                    LinkedHashMap::new,
                    Collectors.toList()));
    withinGroups.forEach(
        (group, lows) -> {
          Set<DirectedComponent> faces =
              lows.stream()
                  .flatMap(low -> low.faces().stream())
                  .filter(face -> face.part().kind() == Component.Kind.PORT)
                  .collect(toSet());
          int nodes = (int) faces.stream().map(face -> face.part().name()).distinct().count();
          if (!group.name().isEmpty()
              && isSpreadOut(lows)
              && isMostOfGroup(nodes, group.name(), group.rail())) {
            faces.forEach(blamed::add);
            evidence.computeIfAbsent(group, _ -> new ArrayList<>()).addAll(lows);
          }
        });
  }

  FaultSet blamed() {
    return blamed;
  }

  /** Each part to blame, with the low links that show it. */
  Map<Component, List<SlowPair>> evidence() {
    return evidence;
  }

  /** The low links that no blamed part accounts for. */
  Stream<SlowPair> unexplained() {
    return comparisons.stream()
        .flatMap(comparison -> comparison.lows().stream())
        .filter(low -> !blamed.covers(low));
  }

  /** The face of the port at a link's other end. */
  static DirectedComponent across(SlowPair low, Component port) {
    return low.comparison().portFace(low.link(), !low.link().client().equals(port.port()));
  }

  static boolean isFastWithOthers(DirectedComponent face, WorkloadGrader comparison) {
    return requireNonNull(comparison.tallies().get(face)).goodLinks > 0;
  }

  private List<SlowPair> caseAgainst(
      DirectedComponent face, Tally tally, WorkloadGrader comparison) {
    List<SlowPair> lows = tally.lows.stream().filter(low -> !blamed.covers(low)).toList();
    return switch (face.part().kind()) {
      case RAIL ->
          lows.size() >= LOW_LINKS_PER_GOOD_ON_A_RAIL * tally.goodLinks && isSpreadOut(lows)
              ? lows
              : List.of();
      case GROUP ->
          lows.size() >= LOW_LINKS_PER_GOOD * tally.goodLinks
                  && pointsAtUplinks(face, lows, comparison)
              ? lows
              : List.of();
      case PORT -> caseAgainstPort(face.part(), lows, tally, comparison);
    };
  }

  /** Whether no single node is in all of these links, and so could account for them. */
  private static boolean isSpreadOut(List<SlowPair> lows) {
    return lows.size() >= MIN_LINKS_OF_A_GROUP
        && Stream.of(lows.getFirst().link().client(), lows.getFirst().link().server())
            .allMatch(
                end -> lows.stream().anyMatch(low -> !low.link().touches(Set.of(end.node()))));
  }

  /**
   * Several of the group's ports are slow with groups that are fast with others, and they are fast
   * within it or are most of it.
   */
  private boolean pointsAtUplinks(
      DirectedComponent uplinks, List<SlowPair> lows, WorkloadGrader comparison) {
    String group = uplinks.part().name();
    Set<DirectedComponent> ports =
        lows.stream()
            .map(
                low ->
                    comparison.portFace(
                        low.link(), fabric.groupOf(low.link().client()).equals(group)))
            .collect(toSet());
    boolean othersAreFast =
        lows.stream()
                .flatMap(low -> low.faces().stream())
                .filter(
                    face ->
                        face.part().kind() == Component.Kind.GROUP
                            && isFastWithOthers(face, comparison))
                .map(face -> face.part().name())
                .filter(name -> !name.equals(group))
                .distinct()
                .limit(WITNESSES)
                .count()
            == WITNESSES;
    return ports.size() >= WITNESSES
        && othersAreFast
        && (lows.size() >= MIN_LINKS_OF_A_GROUP || lows.stream().allMatch(SlowPair::isCertain))
        && (ports.stream().allMatch(port -> isFastWithOthers(port, comparison))
            || isMostOfGroup(ports.size(), group, uplinks.part().rail()));
  }

  boolean isMostOfGroup(int ports, String group, String rail) {
    long size =
        fabric.ports().keySet().stream()
            .filter(port -> port.rail().equals(rail) && fabric.groupOf(port).equals(group))
            .count();
    return ports >= WITNESSES && ports >= LOW_LINKS_PER_GOOD * (size - ports);
  }

  private static List<SlowPair> caseAgainstPort(
      Component port, List<SlowPair> lows, Tally tally, WorkloadGrader comparison) {
    // In loopback, and as the target of an incast, a port has nobody else to blame.
    List<SlowPair> alone =
        lows.stream()
            .filter(low -> low.link().client().equals(low.link().server()) && low.isCertain())
            .toList();
    List<SlowPair> witnessed =
        lows.stream().filter(low -> isFastWithOthers(across(low, port), comparison)).toList();
    boolean proven =
        witnessed.stream().map(low -> across(low, port).part()).distinct().count() >= WITNESSES
            && witnessed.size() >= LOW_LINKS_PER_GOOD * tally.goodLinks
            && witnessed.stream().anyMatch(SlowPair::isCertain);
    return proven ? witnessed : alone;
  }
}
