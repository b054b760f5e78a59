package io.rdmabench.analysis.links;

import static java.util.function.Predicate.not;

import io.rdmabench.analysis.switches.SwitchLink;
import io.rdmabench.analysis.switches.TracedRoutes;
import io.rdmabench.model.workload.Experiment;
import io.rdmabench.model.workload.PathAttributes;
import io.rdmabench.model.workload.PortId;
import io.rdmabench.model.workload.PortPair;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Chooses the RoCE pairs whose routes may tell the suspects of a slow path apart. Probes find only
 * the routes of a pair that is measured. A router answers each leaf from another address, so all
 * these pairs keep the path's sender.
 */
record RouteSearches(LinkLoads loads, SinglePath slow, List<SwitchLink> suspects) {
  /** Some of them could have a slow link of their own. */
  private static final int OTHER_LEAVES = 3;

  private static final int MAX_SEARCHES_OF_PAIR = 3;

  /** Each pair is searched until one of its routes crosses a suspect. */
  Stream<SinglePath> due() {
    return pairs().stream().filter(not(this::hasRouteAcross)).flatMap(this::nextSearch);
  }

  /** Where leaves are unknown, the farthest by name is the likeliest to be on another. */
  private List<PortPair> pairs() {
    TracedRoutes.Flow flow = loads.flowsOf(slow).getFirst();
    var leaves = new HashSet<String>();
    Stream.of(flow.from(), flow.to())
        .forEach(port -> loads.routes.leafOf(port).ifPresent(leaves::add));
    var pairs = new ArrayList<PortPair>();
    for (PortPair pair : loads.otherPairsOf(slow.pair(), flow.from()).toList().reversed()) {
      PortId receiver = pair.client().equals(flow.from()) ? pair.server() : pair.client();
      if (pairs.size() < OTHER_LEAVES
          && loads.routes.leafOf(receiver).map(leaves::add).orElse(true)) {
        pairs.add(pair);
      }
    }
    return pairs;
  }

  private boolean hasRouteAcross(PortPair pair) {
    return loads
        .pathsOf(pair)
        .flatMap(path -> loads.of(path).stream())
        .anyMatch(links -> !Collections.disjoint(links, suspects));
  }

  /** The first of the labels that have not been probed, unless the pair has had its searches. */
  Stream<SinglePath> nextSearch(PortPair pair) {
    int searches =
        (int)
            loads.traced().stream()
                .filter(each -> each.pair().equals(pair) && each.is(Experiment.Kind.RouteSearch))
                .count();
    Integer first = loads.exam.flowLabelOf(pair);
    return first == null || searches >= MAX_SEARCHES_OF_PAIR
        ? Stream.empty()
        : IntStream.range(0, 2 * MAX_SEARCHES_OF_PAIR)
            .mapToObj(
                i ->
                    new SinglePath(
                        pair,
                        PathAttributes.flowLabelAfter(
                            first, i * (1 + Experiment.OTHER_LABELS_TRACED))))
            .filter(path -> loads.of(path).isEmpty() && loads.triesOf(path).isEmpty())
            .limit(1);
  }
}
