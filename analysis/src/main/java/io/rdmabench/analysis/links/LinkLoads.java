package io.rdmabench.analysis.links;

import static java.util.Objects.requireNonNull;
import static java.util.function.Function.identity;
import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.analysis.experiment.Examination;
import io.rdmabench.analysis.experiment.Investigation;
import io.rdmabench.analysis.results.Reading;
import io.rdmabench.analysis.results.ReadingLog;
import io.rdmabench.analysis.switches.SwitchLink;
import io.rdmabench.analysis.switches.TracedRoutes;
import io.rdmabench.crds.spec.Operation;
import io.rdmabench.model.workload.Experiment;
import io.rdmabench.model.workload.FlowGroup;
import io.rdmabench.model.workload.PortId;
import io.rdmabench.model.workload.PortPair;
import io.rdmabench.model.workload.Settings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** One workload's flows, laid over the links that they cross. */
final class LinkLoads {
  final Examination exam;
  final TracedRoutes routes;

  private final Investigation found;
  private final List<Reading> traced;
  private final Map<SwitchLink, Double> bestGbps = new HashMap<>();

  LinkLoads(Investigation found, Examination exam, TracedRoutes routes, ReadingLog readings) {
    this.found = found;
    this.exam = exam;
    this.routes = routes;
    traced =
        readings.tracedOf(exam.series().workload()).stream()
            .filter(
                each ->
                    Objects.equals(
                        requireNonNull(each.experiment()).resize(), exam.criteria().resize()))
            .toList();
  }

  /** The links that its data crosses, in order. */
  Optional<List<SwitchLink>> of(SinglePath path) {
    var links = new ArrayList<SwitchLink>();
    for (TracedRoutes.Flow flow : flowsOf(path)) {
      Optional<List<SwitchLink>> route = routes.of(flow);
      if (route.isEmpty()) {
        return Optional.empty();
      }
      links.addAll(route.get());
    }
    return Optional.of(links);
  }

  /** Empty also if its route is unknown. */
  List<SwitchLink> crossedBy(Reading reading) {
    return of(SinglePath.of(reading)).orElse(List.of());
  }

  /** One for each direction in which its data goes. */
  List<TracedRoutes.Flow> flowsOf(SinglePath path) {
    Settings settings = exam.criteria().workload().settings();
    var out = new TracedRoutes.Flow(path.pair().client(), path.pair().server(), path.flowLabel());
    var back = new TracedRoutes.Flow(path.pair().server(), path.pair().client(), path.flowLabel());
    return settings.bidirectional()
        ? List.of(out, back)
        : List.of(settings.operation() == Operation.Read ? back : out);
  }

  /** Whether a link has carried clearly more than this reading got, and so was not its limit. */
  boolean isCleared(SwitchLink link, Reading slow) {
    if (bestGbps.isEmpty()) {
      Stream.of(exam.planned(), exam.experiments().stream(), traced.stream())
          .flatMap(identity())
          .filter(each -> each.sample().isEvidence() && !each.failed())
          .forEach(
              each ->
                  crossedBy(each)
                      .forEach(crossed -> bestGbps.merge(crossed, exam.valueOf(each), Math::max)));
    }
    return exam.isClearlyWorse(exam.valueOf(slow), bestGbps.getOrDefault(link, 0.0));
  }

  boolean isFaster(Reading reading, Reading slow) {
    return reading.sample().isEvidence()
        && exam.isClearlyWorse(exam.valueOf(slow), exam.valueOf(reading));
  }

  /** Whether it may have met the same limit. */
  boolean isAsSlow(Reading reading, Reading slow) {
    return exam.counts(reading)
        && !reading.failed()
        && !isFaster(reading, slow)
        && !isFaster(slow, reading);
  }

  boolean canMeasure(PortPair pair) {
    return found.canMeasure(pair);
  }

  Stream<Reading> experimentsAgainst(PortId port) {
    return found.experimentsAgainst(exam, port);
  }

  List<Reading> traced() {
    return traced;
  }

  List<Reading> triesOf(SinglePath path) {
    return traced.stream().filter(each -> SinglePath.of(each).equals(path)).toList();
  }

  /** The pair itself, and those that keep one of its ends and have a sound port at the other. */
  Stream<PortPair> pairsNear(PortPair pair) {
    return Stream.of(
            Stream.of(pair).filter(found::canMeasure),
            otherPairsOf(pair, pair.client()),
            otherPairsOf(pair, pair.server()))
        .flatMap(identity());
  }

  Stream<PortPair> otherPairsOf(PortPair pair, PortId kept) {
    return found.otherPairsOf(exam, pair, kept).filter(found::canMeasure);
  }

  /** The paths of these pairs that have not been measured, each with its links, if it has any. */
  Map<SinglePath, List<SwitchLink>> untriedPaths(Stream<PortPair> pairs) {
    Set<SinglePath> tried = traced.stream().map(SinglePath::of).collect(toSet());
    var paths = new LinkedHashMap<SinglePath, List<SwitchLink>>();
    pairs
        .flatMap(this::pathsOf)
        .filter(not(tried::contains))
        .forEach(
            path -> of(path).filter(not(List::isEmpty)).ifPresent(links -> paths.put(path, links)));
    return paths;
  }

  /** Those whose routes may be known. */
  Stream<SinglePath> pathsOf(PortPair pair) {
    var any = new SinglePath(pair, null);
    TracedRoutes.Flow flow = flowsOf(any).getFirst();
    return exam.flowLabelOf(pair) == null
        ? Stream.of(any)
        : routes.flowLabels(flow.from(), flow.to()).stream()
            .map(label -> new SinglePath(pair, label));
  }

  /**
   * A round in which this path is measured alone, and traced. Routers give few answers, so only a
   * new route brings a search.
   */
  List<FlowGroup> roundOf(SinglePath path) {
    boolean isNew = path.flowLabel() != null && of(path).isEmpty();
    return roundOf(
        path.pair(),
        Experiment.of(isNew ? Experiment.Kind.RouteSearch : Experiment.Kind.Traced)
            .withFlowLabel(path.flowLabel()));
  }

  List<FlowGroup> roundOf(PortPair pair, Experiment experiment) {
    return List.of(
        new FlowGroup(
            List.of(pair),
            List.of(exam.criteria().position()),
            experiment.resizing(exam.criteria().resize())));
  }
}
