package io.rdmabench.analysis.links;

import io.rdmabench.analysis.experiment.Examination;
import io.rdmabench.analysis.experiment.Fault;
import io.rdmabench.analysis.results.Reading;
import io.rdmabench.analysis.switches.SwitchLink;
import io.rdmabench.model.workload.Experiment;
import io.rdmabench.model.workload.FlowGroup;
import java.util.List;
import java.util.Optional;

/**
 * A slow InfiniBand port, and the links that all its slow flows have crossed and no fast one has. A
 * port that has its leaf to itself receives everything over one link, which can be the slow part.
 */
record LonePort(LinkLoads loads, Fault fault, List<SwitchLink> links) {
  private static final int MAX_OTHER_PEERS = 3;

  static LonePort of(LinkLoads loads, Fault fault) {
    Examination exam = loads.exam;
    List<List<SwitchLink>> routes =
        loads
            .experimentsAgainst(fault.port())
            .filter(
                each ->
                    each.isAttempt()
                        && !each.failed()
                        && exam.counts(each)
                        && exam.fallsShort(each))
            .map(loads::crossedBy)
            .toList();
    List<SwitchLink> common =
        loads.crossedBy(fault.typical()).stream()
            .filter(link -> routes.stream().allMatch(route -> crosses(route, link)))
            .filter(link -> !loads.isCleared(link, fault.typical()))
            .toList();
    return new LonePort(loads, fault, common);
  }

  /** A round with a peer that is reached without some of the links, if there is one left to try. */
  Optional<List<FlowGroup>> nextRound() {
    return loads
        .experimentsAgainst(fault.port())
        .filter(Reading::isAttempt)
        .map(Reading::pair)
        .flatMap(pair -> loads.otherPairsOf(pair, fault.port()))
        .distinct()
        .filter(
            pair ->
                loads
                    .of(new SinglePath(pair, null))
                    .filter(route -> !links.stream().allMatch(link -> crosses(route, link)))
                    .isPresent())
        .limit(MAX_OTHER_PEERS)
        .filter(pair -> loads.exam.experimentsOn(pair).stream().noneMatch(Reading::isAttempt))
        .findFirst()
        .map(pair -> loads.roundOf(pair, Experiment.of(Experiment.Kind.OtherPeer)));
  }

  private static boolean crosses(List<SwitchLink> route, SwitchLink link) {
    return route.contains(link) || route.contains(link.reversed());
  }
}
