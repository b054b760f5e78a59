package io.rdmabench.analysis.links;

import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNull;
import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.analysis.experiment.Fault;
import io.rdmabench.analysis.results.Reading;
import io.rdmabench.analysis.switches.SwitchLink;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Narrows one slow path down to a link. The suspects are its links that no faster flow has crossed.
 * Each is tried with flows that cross as few of the others as can be, and the one that remains with
 * a flow that avoids it.
 */
final class PathSearch {
  private static final int MAX_TRIES_OF_OWN_PATH = 2;
  private static final int MIN_FLOWS_ACROSS = 2;
  private static final int MAX_ROUTES_ACROSS = 4;

  /**
   * A probe cannot tell parallel cables apart, and a few flows may all take the slow one of two.
   */
  private static final int MIN_FLOWS_ACROSS_PROBED = 6;

  private static final int MAX_FLOWS_AROUND = 2;

  /** The paths to measure next. */
  final Set<SinglePath> due = new LinkedHashSet<>();

  private final LinkLoads loads;
  private final Fault fault;
  private final SinglePath own;
  private List<SwitchLink> suspects = List.of();
  private @Nullable SlowLinks result;

  PathSearch(LinkLoads loads, Fault fault, SinglePath own) {
    this.loads = loads;
    this.fault = fault;
    this.own = own;
    List<Reading> tries = loads.triesOf(own);
    Optional<Reading> slow =
        tries.stream().filter(each -> loads.isAsSlow(each, fault.typical())).findFirst();
    if (slow.isPresent()) {
      suspects =
          loads.crossedBy(slow.get()).stream()
              .filter(link -> !loads.isCleared(link, slow.get()))
              .toList();
      if (!suspects.isEmpty()) {
        examine(slow.get());
      }
    } else if (tries.size() < MAX_TRIES_OF_OWN_PATH
        && tries.stream().noneMatch(loads.exam::counts)
        && loads.canMeasure(own.pair())) {
      due.add(own);
    }
  }

  List<SwitchLink> suspects() {
    return suspects;
  }

  /** Present once no experiment is due, if they have all agreed. */
  Optional<SlowLinks> result() {
    return Optional.ofNullable(result);
  }

  private void examine(Reading slow) {
    List<Reading> across =
        loads.traced().stream()
            .filter(each -> loads.isAsSlow(each, slow) && suspectsIn(loads.crossedBy(each)) > 0)
            .toList();
    if (suspects.size() > 1 && own.flowLabel() != null) {
      new RouteSearches(loads, own, suspects).due().forEach(due::add);
      if (!due.isEmpty()) {
        return;
      }
    }
    Map<SinglePath, List<SwitchLink>> untried = loads.untriedPaths(loads.pairsNear(own.pair()));
    suspects.forEach(link -> nextAcross(link, slow, across, untried).ifPresent(due::add));
    List<SwitchLink> common =
        suspects.stream()
            .filter(link -> across.stream().allMatch(each -> loads.crossedBy(each).contains(link)))
            .toList();
    if (due.isEmpty() && !common.isEmpty() && own.flowLabel() != null) {
      moreAcross(common, untried).forEach(due::add);
    }
    if (due.isEmpty() && !common.isEmpty()) {
      conclude(slow, common, across, untried);
    }
  }

  private Optional<SinglePath> nextAcross(
      SwitchLink link,
      Reading slow,
      List<Reading> across,
      Map<SinglePath, List<SwitchLink>> untried) {
    List<List<SwitchLink>> tried =
        loads.traced().stream()
            .filter(not(slow::equals))
            .map(loads::crossedBy)
            .filter(links -> links.contains(link))
            .toList();
    Set<SwitchLink> used =
        across.stream().flatMap(each -> loads.crossedBy(each).stream()).collect(toSet());
    return untried.entrySet().stream()
        .filter(each -> each.getValue().contains(link))
        .min(
            Map.Entry.comparingByValue(
                comparingLong(this::suspectsIn)
                    .thenComparingLong(links -> links.stream().filter(used::contains).count())))
        .filter(best -> addsTo(tried, best.getValue()))
        .map(Map.Entry::getKey);
  }

  /**
   * A route that shares only the suspect with those before it shows that their other links were not
   * the limit.
   */
  private boolean addsTo(List<List<SwitchLink>> tried, List<SwitchLink> route) {
    List<List<SwitchLink>> asTelling =
        tried.stream().filter(links -> suspectsIn(links) <= suspectsIn(route)).toList();
    return asTelling.size() < MIN_FLOWS_ACROSS
        || (suspects.size() > 1
            && !asTelling.contains(route)
            && asTelling.stream().distinct().count() < MAX_ROUTES_ACROSS);
  }

  private Stream<SinglePath> moreAcross(
      List<SwitchLink> links, Map<SinglePath, List<SwitchLink>> untried) {
    long missing =
        MIN_FLOWS_ACROSS_PROBED
            - loads.traced().stream()
                .filter(each -> loads.crossedBy(each).containsAll(links))
                .count();
    List<SinglePath> known =
        untried.keySet().stream()
            .filter(path -> requireNonNull(untried.get(path)).containsAll(links))
            .toList();
    if (missing <= 0) {
      return Stream.empty();
    }
    return known.isEmpty()
        ? new RouteSearches(loads, own, links).nextSearch(own.pair())
        : known.stream().limit(missing);
  }

  private void conclude(
      Reading slow,
      List<SwitchLink> common,
      List<Reading> across,
      Map<SinglePath, List<SwitchLink>> untried) {
    List<Reading> around =
        loads.traced().stream().filter(each -> goesAround(loads.crossedBy(each), common)).toList();
    List<Reading> fast = around.stream().filter(each -> loads.isFaster(each, slow)).toList();
    if (fast.isEmpty() && around.size() < MAX_FLOWS_AROUND) {
      firstThat(untried, links -> goesAround(links, common)).ifPresent(due::add);
    }
    // If the leaf's other links are slow too, it is not this one alone.
    if (!due.isEmpty() || (fast.isEmpty() && !around.isEmpty())) {
      return;
    }
    var clues = new LinkClues(loads, slow, common);
    Optional<LinkClues.Clue> clue = clues.best();
    if (clue.isEmpty() && clues.wantsWayBack()) {
      List<SwitchLink> back = common.stream().map(SwitchLink::reversed).toList();
      firstThat(
              loads.untriedPaths(loads.pairsNear(own.pair().reversed())),
              links -> links.containsAll(back))
          .ifPresent(due::add);
    }
    if (due.isEmpty()) {
      result =
          new SlowLinks(
              fault,
              clue.map(each -> List.of(each.link())).orElse(common),
              clue.map(LinkClues.Clue::evidence).orElse(null),
              across,
              fast);
    }
  }

  /**
   * Whether a route takes another link of the same switch, in the same direction. It must start on
   * the same leaf, since another knows the slow link by another address.
   */
  private boolean goesAround(List<SwitchLink> route, List<SwitchLink> slow) {
    SwitchLink first = slow.getFirst();
    return Collections.disjoint(route, slow)
        && route.stream()
            .anyMatch(
                link ->
                    link.upwards() == first.upwards()
                        && link.lower().name().equals(first.lower().name()))
        && route
            .getFirst()
            .from()
            .name()
            .equals(loads.of(own).orElseThrow().getFirst().from().name());
  }

  private static Optional<SinglePath> firstThat(
      Map<SinglePath, List<SwitchLink>> paths, Predicate<List<SwitchLink>> wanted) {
    return paths.entrySet().stream()
        .filter(each -> wanted.test(each.getValue()))
        .map(Map.Entry::getKey)
        .findFirst();
  }

  private long suspectsIn(List<SwitchLink> route) {
    return route.stream().filter(suspects::contains).count();
  }
}
