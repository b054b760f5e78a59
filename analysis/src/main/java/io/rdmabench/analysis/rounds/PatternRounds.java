package io.rdmabench.analysis.rounds;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.crds.spec.PatternSpec;
import io.rdmabench.crds.spec.PatternSpec.Scope;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Gatherers;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A pattern as rounds of meetings between nodes. No node is in two meetings of a round. */
final class PatternRounds {
  private final PatternSpec pattern;
  private final List<String> nodes;
  private final Map<String, String> groups;

  PatternRounds(PatternSpec pattern, List<String> roster, Map<String, String> groups) {
    this.pattern = pattern;
    this.groups = groups;
    nodes = new ArrayList<>(roster);
    if (pattern.seed() != null) {
      Collections.shuffle(nodes, new Random(pattern.seed()));
    }
  }

  /** Lazy, since all pairs of a large cluster are many. */
  Stream<List<NodePairing>> rounds() {
    return switch (pattern.type()) {
      case Ring -> bothWays(pack(ringEdges()));
      case AllPairs -> bothWays(allPairs());
      case Pairs -> pack(namedPairs());
      case Incast -> pack(incasts());
      case Loopback -> pack(nodes.stream().map(node -> NodePairing.of(node, node)).toList());
    };
  }

  private List<NodePairing> namedPairs() {
    Set<String> present = Set.copyOf(nodes);
    return requireNonNull(pattern.pairs()).stream()
        .map(pair -> NodePairing.of(pair.client(), pair.server()))
        .filter(meeting -> present.containsAll(meeting.nodes()))
        .toList();
  }

  private List<NodePairing> ringEdges() {
    if (pattern.scopeOrAny() != Scope.AcrossGroups) {
      return circles().stream().flatMap(PatternRounds::ring).toList();
    }
    // Dealt out one from each group in turn, neighbours differ until only the largest group is
    // left.
    List<List<String>> byGroup = byGroup();
    List<String> dealt =
        IntStream.range(0, nodes.size())
            .boxed()
            .flatMap(
                i -> byGroup.stream().filter(group -> i < group.size()).map(group -> group.get(i)))
            .toList();
    var edges = new ArrayList<>(ring(dealt).filter(this::isInScope).toList());
    Set<String> paired = edges.stream().flatMap(edge -> edge.nodes().stream()).collect(toSet());
    List<String> leftOver = dealt.stream().filter(node -> !paired.contains(node)).toList();
    List<String> strangers =
        leftOver.isEmpty()
            ? List.of()
            : nodes.stream()
                .filter(node -> isInScope(NodePairing.of(node, leftOver.getFirst())))
                .toList();
    for (int i = 0; i < leftOver.size() && !strangers.isEmpty(); i++) {
      edges.add(NodePairing.of(leftOver.get(i), strangers.get(i % strangers.size())));
    }
    return edges;
  }

  private static Stream<NodePairing> ring(List<String> circle) {
    int size = circle.size();
    return IntStream.range(0, size > 2 ? size : size - 1)
        .mapToObj(i -> NodePairing.of(circle.get(i), circle.get((i + 1) % size)));
  }

  private Stream<List<NodePairing>> allPairs() {
    List<List<String>> circles = circles();
    int rounds = circles.stream().mapToInt(PatternRounds::roundRobinLength).max().orElse(0);
    return IntStream.range(0, rounds)
        .boxed()
        .flatMap(
            round ->
                circles.stream()
                    .flatMap(circle -> roundRobin(circle, round))
                    .filter(this::isInScope)
                    .gather(
                        Gatherers.windowFixed(
                            Math.min(pattern.concurrentPairLimit(), nodes.size()))));
  }

  /** With an odd count, one node rests in each round. */
  private static int roundRobinLength(List<String> circle) {
    return circle.size() % 2 == 0 ? circle.size() - 1 : circle.size();
  }

  /** The circle method: the last seat stays put, and the others move on by one each round. */
  private static Stream<NodePairing> roundRobin(List<String> circle, int round) {
    int moving = roundRobinLength(circle);
    if (round >= moving) {
      return Stream.of();
    }
    Stream<NodePairing> withLast =
        moving < circle.size()
            ? Stream.of(NodePairing.of(circle.get(round), circle.getLast()))
            : Stream.of();
    return Stream.concat(
        withLast,
        IntStream.rangeClosed(1, moving / 2)
            .mapToObj(
                i ->
                    NodePairing.of(
                        circle.get((round + i) % moving),
                        circle.get((round - i + moving) % moving))));
  }

  /** Each target's senders are the nodes that follow it. A single sender is no incast. */
  private List<NodePairing> incasts() {
    int senders = requireNonNullElse(pattern.senders(), PatternSpec.DEFAULT_SENDERS);
    return IntStream.range(0, nodes.size())
        .filter(i -> pattern.target() == null || pattern.target().equals(nodes.get(i)))
        .mapToObj(
            i ->
                new NodePairing(
                    IntStream.range(1, nodes.size())
                        .mapToObj(step -> nodes.get((i + step) % nodes.size()))
                        .filter(node -> isInScope(NodePairing.of(node, nodes.get(i))))
                        .limit(senders)
                        .toList(),
                    nodes.get(i)))
        .filter(meeting -> meeting.clients().size() > 1)
        .toList();
  }

  private List<List<String>> circles() {
    return pattern.scopeOrAny() == Scope.WithinGroup ? byGroup() : List.of(nodes);
  }

  private List<List<String>> byGroup() {
    return List.copyOf(
        nodes.stream()
            .collect(groupingBy(this::groupOf, LinkedHashMap::new, Collectors.toList()))
            .values());
  }

  private String groupOf(String node) {
    return groups.getOrDefault(node, "");
  }

  private boolean isInScope(NodePairing meeting) {
    return pattern.scopeOrAny() == Scope.Any
        || groupOf(meeting.clients().getFirst()).equals(groupOf(meeting.server()))
            == (pattern.scope() == Scope.WithinGroup);
  }

  private Stream<List<NodePairing>> pack(List<NodePairing> meetings) {
    return RoundPacker.firstFit(
        meetings,
        NodePairing::nodes,
        meeting -> meeting.clients().size(),
        pattern.concurrentPairLimit())
        .stream();
  }

  private static Stream<List<NodePairing>> bothWays(Stream<List<NodePairing>> rounds) {
    return rounds.flatMap(
        round -> Stream.of(round, round.stream().map(NodePairing::reversed).toList()));
  }
}
