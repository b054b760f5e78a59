package io.rdmabench.analysis.judge;

import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.analysis.judge.Component.DirectedComponent;
import io.rdmabench.analysis.judge.WorkloadGrader.PairCounts;
import io.rdmabench.analysis.results.OutcomeReader;
import io.rdmabench.analysis.results.WorkloadCriteria;
import io.rdmabench.model.workload.FlowGroup;
import io.rdmabench.model.workload.PortId;
import io.rdmabench.model.workload.PortPair;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Chooses what to measure again: a suspect port against peers that did well, and any other slow
 * pair once more.
 */
final class RetestPlanner {
  private final OutcomeReader outcomes;
  private final List<WorkloadGrader> graders;
  private final FaultSet faults;
  private final Set<String> excludedNodes;
  private final Map<RetestGroup, SortedSet<Integer>> workloadsOf = new LinkedHashMap<>();

  /** The unsuspected ports of each rail. A chosen one goes to the back, which spreads the work. */
  private final Map<String, Deque<PortId>> goodPorts;

  /**
   * The pairs of one flow group. Each workload of an incast needs a group of its own, since flows
   * start together only at the start of a round.
   */
  private record RetestGroup(List<PortPair> pairs, @Nullable Integer incastWorkload) {}

  RetestPlanner(
      OutcomeReader outcomes,
      List<WorkloadGrader> graders,
      FaultSet faults,
      Set<String> excludedNodes) {
    this.outcomes = outcomes;
    this.graders = graders;
    this.faults = faults;
    this.excludedNodes = excludedNodes;
    Set<Component> suspects =
        graders.stream()
            .flatMap(grader -> grader.counts().entrySet().stream())
            .filter(counts -> isSuspect(counts.getValue()))
            .map(counts -> counts.getKey().component())
            .collect(toSet());
    goodPorts =
        outcomes.measuredPorts().stream()
            .filter(port -> !suspects.contains(Component.of(port)))
            .filter(port -> !excludedNodes.contains(port.node()))
            .collect(groupingBy(PortId::rail, toCollection(ArrayDeque::new)));
  }

  List<FlowGroup> plan() {
    // The first pass retests a port in one workload only. That may be enough to prove its fault.
    var underTest = new FaultSet();
    for (WorkloadGrader grader : graders) {
      plan(grader, outcomes.hasRetests() ? new FaultSet() : underTest);
    }
    return workloadsOf.entrySet().stream()
        .map(retest -> new FlowGroup(retest.getKey().pairs(), List.copyOf(retest.getValue())))
        .toList();
  }

  private void plan(WorkloadGrader grader, FaultSet underTest) {
    for (var entry : grader.counts().entrySet()) {
      DirectedComponent suspect = entry.getKey();
      PairCounts counts = entry.getValue();
      if (suspect.component().kind() == Component.Kind.PORT
          && isSuspect(counts)
          && counts.retested < FaultLocalizer.MIN_GOOD_PEERS
          && !underTest.explains(suspect)) {
        List<SlowPair> unexplained = counts.slow.stream().filter(not(faults::explains)).toList();
        List<PortPair> pairs = withGoodPeers(suspect.component(), unexplained, grader);
        if (pairs.size() == FaultLocalizer.MIN_GOOD_PEERS) {
          pairs.forEach(pair -> add(List.of(pair), grader.criteria()));
          underTest.add(suspect);
        }
      }
    }
    grader.slowPairs().stream()
        .filter(slow -> !slow.isConfirmed() && !faults.explains(slow) && !underTest.explains(slow))
        .forEach(slow -> add(outcomes.flowsOf(slow.row()), grader.criteria()));
  }

  private static boolean isSuspect(PairCounts counts) {
    return counts.slow.size() > counts.good;
  }

  /**
   * Pairs a suspect with new peers, which also tells a slow port from a slow path. If there are too
   * few, it uses the suspect's earlier peers that are fast with others.
   */
  private List<PortPair> withGoodPeers(
      Component suspect, List<SlowPair> slow, WorkloadGrader grader) {
    if (slow.isEmpty()
        || excludedNodes.contains(suspect.name())
        || grader.criteria().test().isIncast()
        || slow.getFirst().pair().client().equals(slow.getFirst().pair().server())) {
      return List.of();
    }
    PortPair example = slow.getFirst().pair();
    boolean asClient = example.client().equals(suspect.port());
    Set<PortPair> known = slow.stream().map(SlowPair::pair).collect(toSet());
    Deque<PortId> peers =
        goodPorts.getOrDefault(
            (asClient ? example.server() : example.client()).rail(), new ArrayDeque<>());
    var pairs = new ArrayList<PortPair>();
    for (int left = peers.size();
        left > 0 && pairs.size() < FaultLocalizer.MIN_GOOD_PEERS;
        left--) {
      PortId peer = peers.removeFirst();
      peers.addLast(peer);
      var pair = asClient ? new PortPair(suspect.port(), peer) : new PortPair(peer, suspect.port());
      if (!peer.node().equals(suspect.name())
          && !known.contains(pair)
          && grader.groupKey(pair).equals(grader.groupKey(example))) {
        pairs.add(pair);
      }
    }
    Stream<PortPair> earlier =
        slow.stream()
            .filter(each -> FaultLocalizer.hasGoodPeer(each, suspect))
            .map(SlowPair::pair)
            .filter(pair -> !pair.touches(excludedNodes));
    return Stream.concat(pairs.stream(), earlier).limit(FaultLocalizer.MIN_GOOD_PEERS).toList();
  }

  private void add(List<PortPair> pairs, WorkloadCriteria criteria) {
    if (pairs.stream().noneMatch(pair -> pair.touches(excludedNodes))) {
      int workload = criteria.position();
      workloadsOf
          .computeIfAbsent(
              new RetestGroup(pairs, criteria.test().isIncast() ? workload : null),
              _ -> new TreeSet<>())
          .add(workload);
    }
  }
}
