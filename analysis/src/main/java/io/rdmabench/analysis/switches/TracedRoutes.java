package io.rdmabench.analysis.switches;

import static java.util.Objects.requireNonNull;
import static java.util.function.Predicate.not;

import io.rdmabench.model.host.Counters;
import io.rdmabench.model.measurement.Observations;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.topology.Cable;
import io.rdmabench.model.topology.FlowRoute;
import io.rdmabench.model.workload.Experiment;
import io.rdmabench.model.workload.PortId;
import io.rdmabench.model.workload.PortPair;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The routes of a run's flows: as their ends traced them, and else as the tables give them. */
public final class TracedRoutes {
  private final SwitchMap map;
  private final Map<Flow, List<SwitchLink>> routes = new LinkedHashMap<>();
  private final Map<Flow, List<String>> unfinished = new HashMap<>();
  private final Map<Sent, List<Crossing>> crossings = new HashMap<>();
  private final Map<PortId, String> gateways = new HashMap<>();
  private final Map<PortId, Boolean> bridged = new HashMap<>();
  private boolean tablesAreStale;

  /**
   * Data from one port to another.
   *
   * @param flowLabel absent on InfiniBand
   */
  public record Flow(PortId from, PortId to, @Nullable Integer flowLabel) {}

  /**
   * What the counters of an InfiniBand link showed while a flow crossed it.
   *
   * @param before the rise at the port that feeds the link's switch with this flow
   */
  public record Crossing(
      SwitchLink link,
      @Nullable Counters before,
      @Nullable Counters sender,
      @Nullable Counters receiver) {}

  private record Sent(PortId from, int round) {}

  private record Trace(PortId from, PortId to, int round, FlowRoute route) {
    Flow flow() {
      return new Flow(from, to, route.flowLabel());
    }
  }

  public TracedRoutes(SwitchMap map, List<Outcome> traced) {
    this.map = map;
    List<Trace> traces = traced.stream().flatMap(TracedRoutes::tracesIn).toList();
    for (Trace trace : traces) {
      if (trace.route().flowLabel() != null && !trace.route().hops().isEmpty()) {
        Optional.ofNullable(trace.route().hops().getFirst().node())
            .ifPresent(address -> gateways.put(trace.from(), address));
      }
    }
    traces.forEach(
        trace -> {
          if (trace.route().flowLabel() == null) {
            addFollowed(trace);
          } else {
            addProbed(trace);
          }
        });
  }

  public static boolean isTraced(Outcome outcome) {
    Experiment experiment = outcome.experiment();
    return experiment != null && experiment.kind().isTraced();
  }

  /** Whether no trace has given a route. */
  public boolean isEmpty() {
    return routes.isEmpty();
  }

  public SwitchMap map() {
    return map;
  }

  /** The links between switches, in the order of the data. */
  public Optional<List<SwitchLink>> of(Flow flow) {
    return Optional.ofNullable(routes.get(flow))
        .or(() -> tablesAreStale ? Optional.empty() : map.route(flow.from(), flow.to()));
  }

  /** The flow labels whose routes from one port to the other are known. */
  public List<Integer> flowLabels(PortId from, PortId to) {
    return routes.keySet().stream()
        .filter(flow -> flow.from().equals(from) && flow.to().equals(to))
        .flatMap(flow -> Stream.ofNullable(flow.flowLabel()))
        .toList();
  }

  /**
   * Where the probes of a flow got no further answer, the routers up to there. Some routers never
   * answer, so it counts only if another flow of that sender got further.
   */
  public List<String> routersBeforeSilence(Flow flow) {
    return routes.keySet().stream().anyMatch(other -> other.from().equals(flow.from()))
        ? unfinished.getOrDefault(flow, List.of())
        : List.of();
  }

  public List<Crossing> crossingsOf(PortId sender, int round) {
    return crossings.getOrDefault(new Sent(sender, round), List.of());
  }

  /** The name of a port's switch, or else the address of its first router. */
  public Optional<String> leafOf(PortId port) {
    return Optional.ofNullable(map.leaves().getOrDefault(port, gateways.get(port)));
  }

  /** A probe may leave a bond by another member than the flow, so one on two leaves has none. */
  private Optional<String> firstRouterOf(PortId port) {
    if (map.hasSeveralLeaves(port)) {
      return Optional.empty();
    }
    return bridged.computeIfAbsent(port, map::isBridged)
        ? Optional.ofNullable(gateways.get(port))
        : leafOf(port);
  }

  /** The cables that probes have found. */
  List<SwitchLink> routerLinks() {
    return routes.values().stream()
        .flatMap(List::stream)
        .filter(link -> link.lower().port() == null)
        .map(SwitchLink::cable)
        .distinct()
        .toList();
  }

  private static Stream<Trace> tracesIn(Outcome outcome) {
    PortPair pair = outcome.pair();
    return Stream.concat(
        routesIn(outcome.clientObservations())
            .map(route -> new Trace(pair.client(), pair.server(), outcome.round(), route)),
        routesIn(outcome.serverObservations())
            .map(route -> new Trace(pair.server(), pair.client(), outcome.round(), route)));
  }

  private static Stream<FlowRoute> routesIn(@Nullable Observations seen) {
    return seen == null ? Stream.empty() : seen.routes().stream();
  }

  private void addFollowed(Trace trace) {
    var crossed = new ArrayList<Crossing>();
    Counters before = null;
    for (FlowRoute.Hop hop : trace.route().hops()) {
      Optional<Cable> cable =
          map.topology()
              .end(String.valueOf(hop.node()), String.valueOf(hop.port()))
              .flatMap(map.topology()::cableAt);
      if (cable.isEmpty()) {
        tablesAreStale = true;
        return;
      } else if (cable.get().joinsSwitches()) {
        crossed.add(new Crossing(map.linkOf(cable.get()), before, hop.sender(), hop.receiver()));
      }
      before = hop.sender();
    }
    List<SwitchLink> links = crossed.stream().map(Crossing::link).toList();
    tablesAreStale |= map.route(trace.from(), trace.to()).filter(not(links::equals)).isPresent();
    routes.put(trace.flow(), links);
    crossings.put(new Sent(trace.from(), trace.round()), crossed);
  }

  /** The last router may answer from any of its addresses, so the receiver's leaf stands for it. */
  private void addProbed(Trace trace) {
    List<FlowRoute.Hop> hops = trace.route().hops();
    List<String> answered =
        hops.stream()
            .takeWhile(hop -> hop.node() != null)
            .map(hop -> requireNonNull(hop.node()))
            .toList();
    Optional<String> first = firstRouterOf(trace.from());
    Optional<String> last = firstRouterOf(trace.to());
    if (answered.size() < hops.size() && first.isPresent() && !answered.isEmpty()) {
      unfinished.put(
          trace.flow(), Stream.concat(first.stream(), answered.stream().skip(1)).toList());
    }
    if (hops.size() < 3 || answered.size() < hops.size() - 1 || first.isEmpty() || last.isEmpty()) {
      return;
    }
    var routers = new ArrayList<>(answered.subList(0, hops.size() - 1));
    routers.set(0, first.get());
    routers.add(last.get());
    var links = new ArrayList<SwitchLink>();
    for (int i = 1; i < routers.size(); i++) {
      var from = new SwitchPort(routers.get(i - 1), null);
      var to = new SwitchPort(routers.get(i), null);
      links.add(
          2 * i < routers.size()
              ? new SwitchLink(from, to, true, null)
              : new SwitchLink(to, from, false, null));
    }
    routes.put(trace.flow(), links);
  }
}
