package io.rdmabench.analysis.select;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.plan.TestPlan;
import io.rdmabench.crds.spec.PatternSpec;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;

/** Chooses among {@code nodes.peers}, and places the chosen ones between the nodes under test. */
public record GoodPeers(Plan plan) {
  /** With this many, and two for each node under test, the peers' own pairs set the reference. */
  private static final int MIN_PEERS = 4;

  /** How many peers so many nodes are compared with. */
  public static int wantedFor(int tested) {
    return Math.max(MIN_PEERS, 2 * tested);
  }

  /** The same, or more where it takes more to load a port as the tests ask. */
  public int wanted(int tested) {
    int together =
        plan.tests().stream()
            .map(TestPlan::pattern)
            .mapToInt(
                pattern ->
                    switch (pattern.type()) {
                      case AllToAll -> pattern.maxGroupSize();
                      case Incast ->
                          1 + requireNonNullElse(pattern.senders(), PatternSpec.DEFAULT_SENDERS);
                      default -> 0;
                    })
            .max()
            .orElse(0);
    return Math.max(wantedFor(tested), together - tested);
  }

  /**
   * The nodes of the run, in an order in which each one under test has peers for neighbours.
   *
   * @param free the peers that can take part, the preferred first
   */
  public List<String> around(
      List<String> tested, List<String> free, UnaryOperator<String> groupOf) {
    List<String> peers = choose(tested, free, groupOf);
    var order = new ArrayList<String>();
    for (int i = 0; i < tested.size(); i++) {
      order.add(tested.get(i));
      order.addAll(
          peers.subList(i * peers.size() / tested.size(), (i + 1) * peers.size() / tested.size()));
    }
    return order;
  }

  /** A pattern with a scope needs peers in the right topology groups. */
  private List<String> choose(
      List<String> tested, List<String> free, UnaryOperator<String> groupOf) {
    Set<PatternSpec.Scope> scopes =
        plan.tests().stream().map(test -> test.pattern().scopeOrAny()).collect(toSet());
    if (Set.of(PatternSpec.Scope.Any).containsAll(scopes)) {
      return free.stream().limit(wanted(tested.size())).toList();
    }
    Map<String, Long> testedByGroup =
        tested.stream().collect(groupingBy(groupOf, LinkedHashMap::new, counting()));
    var peers = new ArrayList<String>();
    testedByGroup.forEach(
        (group, count) ->
            free.stream()
                .filter(peer -> groupOf.apply(peer).equals(group))
                .limit(wanted(count.intValue()))
                .forEach(peers::add));
    if (scopes.contains(PatternSpec.Scope.AcrossGroups)) {
      free.stream()
          .filter(peer -> !testedByGroup.containsKey(groupOf.apply(peer)))
          .limit(wanted(tested.size()))
          .forEach(peers::add);
    }
    return peers;
  }
}
