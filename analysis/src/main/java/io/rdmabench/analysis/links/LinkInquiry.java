package io.rdmabench.analysis.links;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.analysis.experiment.Examination;
import io.rdmabench.analysis.experiment.Fault;
import io.rdmabench.analysis.experiment.Investigation;
import io.rdmabench.analysis.results.Reading;
import io.rdmabench.analysis.results.ReadingLog;
import io.rdmabench.analysis.results.WorkloadCriteria;
import io.rdmabench.analysis.switches.SwitchLink;
import io.rdmabench.analysis.switches.SwitchMap;
import io.rdmabench.analysis.switches.TracedRoutes;
import io.rdmabench.model.workload.Experiment;
import io.rdmabench.model.workload.FlowGroup;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Lays the faults that the {@link Investigation} has proved over the switches. Like that, it keeps
 * nothing between passes. Where no route is known, each fault stays as it is.
 */
public final class LinkInquiry {
  private static final int MAX_TRACED_ROUNDS = 80;

  /** So many are spent before it is known whether any router answers. */
  private static final int MAX_ROUNDS_WITHOUT_ROUTE = 3;

  private static final int MAX_DEAD_PATHS = 3;

  private final Investigation found;
  private final ReadingLog readings;
  private final TracedRoutes routes;
  private final Map<Examination, LinkLoads> loads = new HashMap<>();
  private final Set<List<FlowGroup>> rounds = new LinkedHashSet<>();
  private final Set<SwitchLink> underWay = new HashSet<>();
  private final List<SlowLinks> slowLinks = new ArrayList<>();
  private final List<Fault> faults = new ArrayList<>();
  private final IdentityHashMap<Fault, Trail> trails = new IdentityHashMap<>();
  private int deadPaths;

  /**
   * What is known of the way of a fault that is not pinned on a link.
   *
   * @param links the route of a slow path, or the links that a slow port cannot be told from
   * @param routers for a path that fails, those that answered before the probes were lost
   */
  public record Trail(List<SwitchLink> links, List<String> routers) {}

  /** It asks for experiments only if it may trace. */
  public LinkInquiry(Investigation found, SwitchMap map, ReadingLog readings, boolean mayTrace) {
    this.found = found;
    this.readings = readings;
    routes = new TracedRoutes(map, readings.tracedOutcomes());
    for (Fault fault : withoutDeadLinks(mayTrace)) {
      WorkloadCriteria criteria = fault.examination().criteria();
      if (!mayTrace
          || !fault.examination().isRdma()
          || criteria.isLatency()
          || criteria.test().isIncast()
          || fault.typical().remarks().stall() != null) {
        faults.add(fault);
      } else {
        switch (fault.scope()) {
          case PATH, GROUP -> searchPath(fault);
          case PORT -> checkPort(fault);
          default -> faults.add(fault);
        }
      }
    }
  }

  /** Each has one flow, so that nothing else is on its links. */
  public List<List<FlowGroup>> nextRounds() {
    int limit =
        routes.isEmpty() && routes.map().leaves().isEmpty()
            ? MAX_ROUNDS_WITHOUT_ROUTE
            : MAX_TRACED_ROUNDS;
    return rounds.stream().limit(Math.max(0, limit - readings.tracedOutcomes().size())).toList();
  }

  public List<SlowLinks> slowLinks() {
    return slowLinks;
  }

  public Investigation investigation() {
    return found;
  }

  /** Those that no link accounts for. */
  public List<Fault> faults() {
    return faults;
  }

  public Optional<Trail> trailOf(Fault fault) {
    return Optional.ofNullable(trails.get(fault));
  }

  /** The faults that are left once each rail's dead link, if it has one, stands for its paths. */
  private List<Fault> withoutDeadLinks(boolean mayTrace) {
    var left = new ArrayList<>(found.faults());
    found.faults().stream()
        .filter(fault -> fault.examination().isRdma())
        .filter(fault -> mayTrace && fault.scope() == Fault.Scope.PATH && fault.typical().failed())
        .collect(groupingBy(fault -> fault.port().rail(), LinkedHashMap::new, toList()))
        .values()
        .forEach(
            dead ->
                DeadLink.behind(dead, loadsOf(dead.getFirst()))
                    .ifPresent(
                        link -> {
                          slowLinks.add(link);
                          left.removeAll(Set.copyOf(dead));
                        }));
    return left;
  }

  private LinkLoads loadsOf(Fault fault) {
    return loads.computeIfAbsent(
        fault.examination(), exam -> new LinkLoads(found, exam, routes, readings));
  }

  private void searchPath(Fault fault) {
    LinkLoads own = loadsOf(fault);
    SinglePath path = pathOf(fault);
    List<SwitchLink> route = own.of(path).orElse(List.of());
    Set<SwitchLink> cables = route.stream().map(SwitchLink::cable).collect(toSet());
    if (fault.scope() == Fault.Scope.PATH
        && !fault.typical().failed()
        && slowLinks.stream().anyMatch(slow -> slow.explains(fault, route))) {
      return;
    }
    boolean isTraced =
        fault.typical().failed()
            ? path.flowLabel() != null && ++deadPaths <= MAX_DEAD_PATHS
            : path.flowLabel() != null || !route.isEmpty();
    if (isTraced && Collections.disjoint(cables, underWay)) {
      var search = new PathSearch(own, fault, path);
      if (search.result().isPresent()) {
        slowLinks.add(search.result().get());
        return;
      } else if (!search.due.isEmpty()) {
        search.due.forEach(due -> rounds.add(own.roundOf(due)));
        (search.suspects().isEmpty() ? route : search.suspects())
            .forEach(link -> underWay.add(link.cable()));
      }
    }
    faults.add(fault);
    trails.put(
        fault,
        new Trail(
            route,
            fault.typical().failed()
                ? routes.routersBeforeSilence(own.flowsOf(path).getFirst())
                : List.of()));
  }

  /** Of a pair that fails on some flow labels, one of those. */
  private static SinglePath pathOf(Fault fault) {
    Stream<Reading> dead =
        fault.experiments().stream()
            .filter(each -> each.failed() && each.is(Experiment.Kind.OnePath));
    return SinglePath.of(
        fault.typical().failed() ? dead.findFirst().orElse(fault.typical()) : fault.typical());
  }

  private void checkPort(Fault fault) {
    LonePort port = LonePort.of(loadsOf(fault), fault);
    if (fault.typical().failed() || port.links().isEmpty()) {
      faults.add(fault);
      return;
    }
    port.nextRound().ifPresent(rounds::add);
    Fault unsure = fault.withScope(Fault.Scope.PAIR);
    faults.add(unsure);
    trails.put(unsure, new Trail(port.links(), List.of()));
  }
}
