package io.rdmabench.analysis.links;

import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.analysis.experiment.Fault;
import io.rdmabench.analysis.results.Reading;
import io.rdmabench.analysis.switches.SwitchLink;
import io.rdmabench.model.workload.PortPair;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Finds the InfiniBand cable that drops all it gets while it stays in the tables. A flow needs its
 * route in both directions, since its acknowledgements come back.
 */
final class DeadLink {
  private static final int MIN_DEAD_PAIRS = 2;

  private DeadLink() {}

  /** Present if all these paths that fail share one cable that no working flow has needed. */
  static Optional<SlowLinks> behind(List<Fault> dead, LinkLoads loads) {
    if (dead.size() < MIN_DEAD_PAIRS || dead.stream().anyMatch(DeadLink::carriesSomething)) {
      return Optional.empty();
    }
    List<List<SwitchLink>> needed =
        dead.stream().map(fault -> needs(fault.typical().pair(), loads)).toList();
    if (needed.stream().anyMatch(List::isEmpty)) {
      return Optional.empty();
    }
    Set<SwitchLink> working =
        Stream.concat(loads.exam.planned(), loads.exam.experiments().stream())
            .filter(each -> each.sample().isEvidence() && !each.failed())
            .flatMap(each -> needs(each.pair(), loads).stream())
            .collect(toSet());
    List<SwitchLink> cables =
        needed.getFirst().stream()
            .map(SwitchLink::cable)
            .distinct()
            .filter(
                cable ->
                    needed.stream()
                        .allMatch(
                            links ->
                                links.stream()
                                    .anyMatch(
                                        link ->
                                            link.cable().equals(cable) && !working.contains(link))))
            .toList();
    List<Reading> across = dead.stream().map(Fault::typical).toList();
    return cables.size() == 1
        ? Optional.of(new SlowLinks(dead.getFirst(), cables, null, across, List.of()))
        : Optional.empty();
  }

  /** A path that drops only large packets has a finding of its own. */
  private static boolean carriesSomething(Fault fault) {
    return fault.experiments().stream().anyMatch(not(Reading::failed));
  }

  private static List<SwitchLink> needs(PortPair pair, LinkLoads loads) {
    return Stream.of(pair, pair.reversed())
        .flatMap(each -> loads.of(new SinglePath(each, null)).stream())
        .flatMap(List::stream)
        .toList();
  }
}
