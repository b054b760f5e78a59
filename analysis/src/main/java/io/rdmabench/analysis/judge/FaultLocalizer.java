package io.rdmabench.analysis.judge;

import static java.util.Objects.requireNonNull;
import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.analysis.fabric.Fabric;
import io.rdmabench.analysis.judge.Component.DirectedComponent;
import io.rdmabench.analysis.judge.WorkloadGrader.PairCounts;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Finds the components that explain the slow pairs: whole rails first, then the uplinks of topology
 * groups, then ports, and last the groups' own switches.
 */
final class FaultLocalizer {
  /** A port is at fault only if it is slow with this many peers that are fast with others. */
  static final int MIN_GOOD_PEERS = 2;

  private static final int MIN_SLOW_PAIRS_PER_GOOD = 3;
  private static final int MIN_SLOW_PAIRS_PER_GOOD_ON_RAIL = 9;
  private static final int MIN_SLOW_PAIRS_OF_GROUP = 4;

  private final List<WorkloadGrader> graders;
  private final Fabric fabric;
  private final FaultSet faults = new FaultSet();
  private final Map<Component, List<SlowPair>> evidence = new LinkedHashMap<>();

  FaultLocalizer(List<WorkloadGrader> graders, Fabric fabric) {
    this.graders = graders;
    this.fabric = fabric;
    for (Component.Kind kind : Component.Kind.values()) {
      // Faults take effect only after their whole kind, so the order within a kind is irrelevant.
      var found = new ArrayList<DirectedComponent>();
      for (WorkloadGrader grader : graders) {
        for (DirectedComponent suspect : grader.counts().keySet()) {
          if (suspect.component().kind() == kind
              && addEvidence(suspect.component(), evidenceAgainst(suspect, grader))) {
            found.add(suspect);
          }
        }
      }
      found.forEach(faults::add);
    }
    findSlowSwitches();
  }

  /** Each faulty component, with the slow pairs that show its fault. */
  Map<Component, List<SlowPair>> evidence() {
    return evidence;
  }

  FaultSet faults() {
    return faults;
  }

  /** The slow pairs that no faulty component explains. */
  List<SlowPair> unexplained() {
    return graders.stream()
        .flatMap(grader -> grader.slowPairs().stream())
        .filter(not(faults::explains))
        .toList();
  }

  /** The unexplained pairs that were slow once, and have not been retested. */
  List<SlowPair> unconfirmed() {
    return unexplained().stream()
        .filter(slow -> !slow.isConfirmed() && !slow.missedExpectation())
        .toList();
  }

  /** Whether this many ports are three quarters of a topology group's on its rail. */
  boolean isMostOfGroup(int ports, Component group) {
    long size =
        fabric.ports().keySet().stream()
            .filter(port -> Component.groupOf(port, fabric).equals(group))
            .count();
    return !group.name().isEmpty()
        && ports >= MIN_GOOD_PEERS
        && ports >= MIN_SLOW_PAIRS_PER_GOOD * (size - ports);
  }

  /** Whether the other end of a port's slow pair is fast with other ports. */
  static boolean hasGoodPeer(SlowPair slow, Component port) {
    return isFastWithOthers(peerOf(slow, port), slow.grader());
  }

  private static DirectedComponent peerOf(SlowPair slow, Component port) {
    return slow.grader().portOf(slow.pair(), !slow.pair().client().equals(port.port()));
  }

  private static boolean isFastWithOthers(DirectedComponent crossed, WorkloadGrader grader) {
    return requireNonNull(grader.counts().get(crossed)).good > 0;
  }

  private boolean addEvidence(Component component, List<SlowPair> slow) {
    return !slow.isEmpty()
        && evidence.computeIfAbsent(component, _ -> new ArrayList<>()).addAll(slow);
  }

  /** Empty unless the component is at fault. */
  private List<SlowPair> evidenceAgainst(DirectedComponent suspect, WorkloadGrader grader) {
    PairCounts counts = requireNonNull(grader.counts().get(suspect));
    List<SlowPair> slow = counts.slow.stream().filter(not(faults::explains)).toList();
    return switch (suspect.component().kind()) {
      case RAIL ->
          slow.size() >= MIN_SLOW_PAIRS_PER_GOOD_ON_RAIL * counts.good && haveNoCommonNode(slow)
              ? slow
              : List.of();
      case GROUP ->
          slow.size() >= MIN_SLOW_PAIRS_PER_GOOD * counts.good
                  && hasSlowUplinks(suspect.component(), slow, grader)
              ? slow
              : List.of();
      case PORT -> evidenceAgainstPort(suspect.component(), slow, counts.good);
    };
  }

  /** Whether there are enough of these pairs, and no one node could explain them all. */
  private static boolean haveNoCommonNode(List<SlowPair> slow) {
    return slow.size() >= MIN_SLOW_PAIRS_OF_GROUP
        && slow.getFirst().pair().nodes().stream()
            .noneMatch(node -> slow.stream().allMatch(each -> each.pair().nodes().contains(node)));
  }

  /**
   * Whether several ports of a group are slow with groups that are fast with others, and those
   * ports are either fast within the group or most of it.
   */
  private boolean hasSlowUplinks(Component group, List<SlowPair> slow, WorkloadGrader grader) {
    Set<DirectedComponent> ports =
        slow.stream()
            .map(SlowPair::pair)
            .map(pair -> grader.portOf(pair, fabric.groupOf(pair.client()).equals(group.name())))
            .collect(toSet());
    long goodPeerGroups =
        slow.stream()
            .flatMap(each -> each.path().stream())
            .filter(crossed -> crossed.component().kind() == Component.Kind.GROUP)
            .filter(crossed -> isFastWithOthers(crossed, grader))
            .map(crossed -> crossed.component().name())
            .filter(not(group.name()::equals))
            .distinct()
            .limit(MIN_GOOD_PEERS)
            .count();
    return ports.size() >= MIN_GOOD_PEERS
        && goodPeerGroups == MIN_GOOD_PEERS
        && (slow.size() >= MIN_SLOW_PAIRS_OF_GROUP || slow.stream().allMatch(SlowPair::isConfirmed))
        && (ports.stream().allMatch(port -> isFastWithOthers(port, grader))
            || isMostOfGroup(ports.size(), group));
  }

  private static List<SlowPair> evidenceAgainstPort(
      Component port, List<SlowPair> slow, int goodPairs) {
    List<SlowPair> withGoodPeers = slow.stream().filter(each -> hasGoodPeer(each, port)).toList();
    long goodPeers =
        withGoodPeers.stream().map(each -> peerOf(each, port).component()).distinct().count();
    if (goodPeers >= MIN_GOOD_PEERS
        && withGoodPeers.size() >= MIN_SLOW_PAIRS_PER_GOOD * goodPairs
        && withGoodPeers.stream().anyMatch(SlowPair::isConfirmed)) {
      return withGoodPeers;
    }
    // In loopback, and as the target of an incast, a port has no peer that could be at fault.
    return slow.stream()
        .filter(each -> each.pair().client().equals(each.pair().server()) && each.isConfirmed())
        .toList();
  }

  /**
   * Where most of a topology group is slow within itself, none of its ports has a good peer. What
   * they share is the switch.
   */
  private void findSlowSwitches() {
    Map<Component, List<SlowPair>> withinGroups = new LinkedHashMap<>();
    for (SlowPair slow : unexplained()) {
      if (slow.isConfirmed() && !slow.grader().groupKey(slow.pair()).acrossGroups()) {
        Component group = Component.groupOf(slow.pair().client(), fabric);
        withinGroups.computeIfAbsent(group, _ -> new ArrayList<>()).add(slow);
      }
    }
    withinGroups.forEach(
        (group, slow) -> {
          Set<DirectedComponent> ports =
              slow.stream()
                  .flatMap(each -> each.path().stream())
                  .filter(crossed -> crossed.component().kind() == Component.Kind.PORT)
                  .collect(toSet());
          int nodes = (int) ports.stream().map(port -> port.component().name()).distinct().count();
          if (haveNoCommonNode(slow) && isMostOfGroup(nodes, group)) {
            ports.forEach(faults::add);
            addEvidence(group, slow);
          }
        });
  }
}
