package io.rdmabench.analysis.rounds;

import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.crds.spec.PatternSpec;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The rounds in which a latency test is measured beside another test. As in GPCNeT, a fifth of the
 * nodes measure while the others make the load. They take turns, until each has measured once.
 */
record LoadedRounds(
    PatternSpec latency, PatternSpec load, List<String> nodes, Map<String, String> groups) {
  private static final int NODES_PER_PAIR = 10;

  /** The pairs that measure in one round, and the flows beside them. */
  record Turn(List<NodePairing> measuring, List<NodePairing> load) {}

  Stream<Turn> turns() {
    int pairsAtOnce = Math.max(1, nodes.size() / NODES_PER_PAIR);
    return RoundPacker.firstFit(pairs(), NodePairing::nodes, _ -> 1, pairsAtOnce).stream()
        .map(pairs -> new Turn(pairs, loadBeside(pairs)));
  }

  /** Some of the test's own pairs, since each needs a quiet reading; all, if they are named. */
  private List<NodePairing> pairs() {
    var unmeasured = new HashSet<>(nodes);
    boolean areNamed = latency.type() == PatternSpec.Type.Pairs;
    return new PatternRounds(latency, nodes, groups)
        .rounds()
        .flatMap(List::stream)
        .takeWhile(_ -> areNamed || !unmeasured.isEmpty())
        .filter(pair -> unmeasured.removeAll(pair.nodes()) || areNamed)
        .toList();
  }

  /** Where too few nodes are left for the load, those that measure carry it too. */
  private List<NodePairing> loadBeside(List<NodePairing> measuring) {
    Set<String> taken = measuring.stream().flatMap(pair -> pair.nodes().stream()).collect(toSet());
    return Stream.of(nodes.stream().filter(not(taken::contains)).toList(), nodes)
        .flatMap(among -> new PatternRounds(load, among, groups).rounds().limit(1))
        .findFirst()
        .orElse(List.of());
  }
}
