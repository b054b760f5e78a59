package io.rdmabench.analysis.rounds;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.crds.spec.PatternSpec;
import io.rdmabench.crds.spec.PatternSpec.Scope;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Gatherers;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Turns a traffic pattern into rounds of node pairings. Only in a collective is a node in two
 * pairings of a round.
 */
final class PatternRounds {
  private final PatternSpec pattern;
  private final List<String> nodes;
  private final Map<String, String> groups;

  PatternRounds(PatternSpec pattern, List<String> participants, Map<String, String> groups) {
    this.pattern = pattern;
    this.groups = groups;
    nodes = new ArrayList<>(participants);
    if (pattern.seed() != null) {
      Collections.shuffle(nodes, new Random(pattern.seed()));
    }
  }

  /** For a run with peers, in which a ring joins the named pairs to them. */
  Stream<List<NodePairing>> roundsWithRing() {
    if (pattern.type() != PatternSpec.Type.Pairs) {
      return rounds();
    }
    var pairings = new LinkedHashSet<>(namedPairs());
    bothWays(pack(ringEdges())).forEach(pairings::addAll);
    return pack(List.copyOf(pairings));
  }

  Stream<List<NodePairing>> rounds() {
    return switch (pattern.type()) {
      case Ring -> bothWays(pack(ringEdges()));
      case AllPairs -> bothWays(allPairs());
      case Pairs -> pack(namedPairs());
      case AllToAll -> atOnce(allToAll());
      case AllReduce -> atOnce(allReduce());
      case Incast -> pack(incasts());
      case Loopback -> pack(nodes.stream().map(node -> NodePairing.of(node, node)).toList());
    };
  }

  private List<NodePairing> namedPairs() {
    Set<String> present = Set.copyOf(nodes);
    return requireNonNull(pattern.pairs()).stream()
        .map(pair -> NodePairing.of(pair.client(), pair.server()))
        .filter(pairing -> present.containsAll(pairing.nodes()))
        .toList();
  }

  private List<NodePairing> ringEdges() {
    if (pattern.scopeOrAny() != Scope.AcrossGroups) {
      return partitions().stream().flatMap(PatternRounds::ring).toList();
    }
    List<String> interleaved = interleaved();
    var edges = new ArrayList<>(ring(interleaved).filter(this::isInScope).toList());
    // The rest of the largest group is paired with the nodes of the other groups, in turn.
    Set<String> paired = edges.stream().flatMap(edge -> edge.nodes().stream()).collect(toSet());
    List<String> rest = interleaved.stream().filter(not(paired::contains)).toList();
    List<String> peers =
        nodes.stream()
            .filter(node -> !rest.isEmpty() && isInScope(NodePairing.of(node, rest.getFirst())))
            .toList();
    for (int i = 0; i < rest.size() && !peers.isEmpty(); i++) {
      edges.add(NodePairing.of(rest.get(i), peers.get(i % peers.size())));
    }
    return edges;
  }

  /** Neighbours are in different topology groups, until only the largest group is left. */
  private List<String> interleaved() {
    List<List<String>> byGroup = byGroup();
    var interleaved = new ArrayList<String>();
    for (int i = 0; interleaved.size() < nodes.size(); i++) {
      for (List<String> group : byGroup) {
        if (i < group.size()) {
          interleaved.add(group.get(i));
        }
      }
    }
    return interleaved;
  }

  /**
   * The nodes of each topology group are dealt out, so that most flows still cross the spine. They
   * are shuffled first, since their names may follow the leaves in any way.
   */
  private List<NodePairing> allToAll() {
    var pairings = new ArrayList<NodePairing>();
    for (List<String> partition : partitions()) {
      var order = new ArrayList<>(partition);
      int count = pattern.groupsOf(order.size());
      if (count > 1) {
        Collections.shuffle(order, new Random(0));
        order.sort(comparing(this::groupOf));
      }
      for (int first = 0; first < count; first++) {
        List<String> members =
            IntStream.iterate(first, i -> i < order.size(), i -> i + count)
                .mapToObj(order::get)
                .toList();
        for (String server : members) {
          List<String> clients =
              members.stream()
                  .filter(
                      client -> !client.equals(server) && isInScope(NodePairing.of(client, server)))
                  .toList();
          if (!clients.isEmpty()) {
            pairings.add(new NodePairing(clients, server));
          }
        }
      }
    }
    return pairings;
  }

  /** As in a job, a ring takes its nodes in their order, so that few links leave a leaf. */
  private List<NodePairing> allReduce() {
    var links = new ArrayList<NodePairing>();
    for (List<String> order :
        pattern.scopeOrAny() == Scope.AcrossGroups ? List.of(interleaved()) : partitions()) {
      int count = pattern.groupsOf(order.size());
      for (int group = 0; group < count; group++) {
        List<String> members =
            order.subList(group * order.size() / count, (group + 1) * order.size() / count);
        for (int i = 0; i < members.size() && members.size() > 1; i++) {
          links.add(NodePairing.of(members.get(i), members.get((i + 1) % members.size())));
        }
      }
    }
    return links;
  }

  private static Stream<List<NodePairing>> atOnce(List<NodePairing> pairings) {
    return pairings.isEmpty() ? Stream.empty() : Stream.of(pairings);
  }

  private static Stream<NodePairing> ring(List<String> members) {
    int size = members.size();
    return IntStream.range(0, size > 2 ? size : size - 1)
        .mapToObj(i -> NodePairing.of(members.get(i), members.get((i + 1) % size)));
  }

  private Stream<List<NodePairing>> allPairs() {
    List<List<String>> partitions = partitions();
    int rounds = partitions.stream().mapToInt(PatternRounds::roundRobinLength).max().orElse(0);
    int pairsAtOnce = Math.min(pattern.concurrentPairLimit(), nodes.size());
    return IntStream.range(0, rounds)
        .boxed()
        .flatMap(
            round ->
                partitions.stream()
                    .flatMap(members -> roundRobin(members, round).stream())
                    .filter(this::isInScope)
                    .gather(Gatherers.windowFixed(pairsAtOnce)));
  }

  /** With an odd count, one node is idle in each round. */
  private static int roundRobinLength(List<String> members) {
    return members.size() % 2 == 0 ? members.size() - 1 : members.size();
  }

  /** One round of a round-robin tournament: the last node stays in place, and the others rotate. */
  private static List<NodePairing> roundRobin(List<String> members, int round) {
    int rotating = roundRobinLength(members);
    if (round >= rotating) {
      return List.of();
    }
    var pairings = new ArrayList<NodePairing>();
    if (rotating < members.size()) {
      pairings.add(NodePairing.of(members.get(round), members.getLast()));
    }
    for (int i = 1; i <= rotating / 2; i++) {
      String client = members.get((round + i) % rotating);
      pairings.add(NodePairing.of(client, members.get((round - i + rotating) % rotating)));
    }
    return pairings;
  }

  /** A single sender is no incast. */
  private List<NodePairing> incasts() {
    return IntStream.range(0, nodes.size())
        .filter(i -> pattern.target() == null || pattern.target().equals(nodes.get(i)))
        .mapToObj(i -> new NodePairing(sendersTo(i), nodes.get(i)))
        .filter(pairing -> pairing.clients().size() > 1)
        .toList();
  }

  /** A target's senders are the nodes that follow it. */
  private List<String> sendersTo(int target) {
    return IntStream.range(1, nodes.size())
        .mapToObj(distance -> nodes.get((target + distance) % nodes.size()))
        .filter(node -> isInScope(NodePairing.of(node, nodes.get(target))))
        .limit(requireNonNullElse(pattern.senders(), PatternSpec.DEFAULT_SENDERS))
        .toList();
  }

  /** The sets of nodes that each get a ring or a round robin of their own. */
  private List<List<String>> partitions() {
    return pattern.scopeOrAny() == Scope.WithinGroup ? byGroup() : List.of(nodes);
  }

  private List<List<String>> byGroup() {
    return List.copyOf(
        nodes.stream().collect(groupingBy(this::groupOf, LinkedHashMap::new, toList())).values());
  }

  private String groupOf(String node) {
    return groups.getOrDefault(node, "");
  }

  private boolean isInScope(NodePairing pairing) {
    return pattern.scopeOrAny() == Scope.Any
        || groupOf(pairing.clients().getFirst()).equals(groupOf(pairing.server()))
            == (pattern.scope() == Scope.WithinGroup);
  }

  private Stream<List<NodePairing>> pack(List<NodePairing> pairings) {
    int limit = pattern.concurrentPairLimit();
    return RoundPacker.firstFit(pairings, NodePairing::nodes, one -> one.clients().size(), limit)
        .stream();
  }

  private static Stream<List<NodePairing>> bothWays(Stream<List<NodePairing>> rounds) {
    return rounds.flatMap(
        round -> Stream.of(round, round.stream().map(NodePairing::reversed).toList()));
  }
}
