package io.rdmabench.analysis.rounds;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.simulation.MadeUp;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.workload.PortId;
import io.rdmabench.model.workload.PortPair;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Properties of the patterns, over seeded sizes, odd ones included. */
class PlannedRoundsTest {
  private record Case(
      int nodes, List<String> rails, int pairsAtOnce, long seed, Map<String, String> groups) {
    List<List<PortPair>> rounds(String pattern) {
      Plan plan =
          MadeUp.plan(
              "nodes: {topologyLabel: leaf}\ntests: [{}]\npattern: {%s, maxConcurrentPairs: %d}"
                  .formatted(pattern.replace("SEED", "seed: " + seed), pairsAtOnce));
      var planned = new PlannedRounds(plan, MadeUp.names(nodes), groups, rails);
      List<List<PortPair>> rounds =
          planned
              .roundsFrom(0)
              .map(groups -> groups.stream().flatMap(group -> group.pairs().stream()).toList())
              .toList();
      assertThat(planned.totals().measurements())
          .isEqualTo(rounds.stream().mapToLong(List::size).sum());
      assertThat(rounds)
          .allSatisfy(round -> assertThat(round.size()).isBetween(1, pairsAtOnce * rails.size()));
      return rounds;
    }

    /** All links, once it is known that no port is in two pairs of a round. */
    List<PortPair> links(String pattern) {
      List<List<PortPair>> rounds = rounds(pattern);
      rounds.forEach(
          round ->
              assertThat(
                      round.stream()
                          .flatMap(link -> Stream.of(link.client(), link.server()).distinct()))
                  .doesNotHaveDuplicates());
      return rounds.stream().flatMap(List::stream).toList();
    }

    List<PortPair> every(BiPredicate<PortId, PortId> wanted) {
      List<PortId> ports =
          MadeUp.names(nodes).stream()
              .flatMap(node -> rails.stream().map(rail -> new PortId(node, rail)))
              .toList();
      return ports.stream()
          .flatMap(
              a ->
                  ports.stream()
                      .filter(b -> !a.node().equals(b.node()) && wanted.test(a, b))
                      .map(b -> new PortPair(a, b)))
          .toList();
    }

    boolean inOneGroup(PortId a, PortId b) {
      return groups.get(a.node()).equals(groups.get(b.node()));
    }
  }

  private static Stream<Case> cases() {
    var random = new SplittableRandom(1);
    return IntStream.range(0, 120)
        .mapToObj(
            i -> {
              int nodes = 2 + i % 20;
              int groups = random.nextInt(2, 5);
              return new Case(
                  nodes,
                  List.of("a", "b", "c").subList(0, random.nextInt(1, 4)),
                  random.nextBoolean() ? 4096 : random.nextInt(3, 6),
                  random.nextInt(Integer.MAX_VALUE),
                  MadeUp.names(nodes).stream()
                      .collect(
                          toMap(
                              node -> node,
                              node ->
                                  "g"
                                      + (node.equals("n0")
                                          ? 0
                                          : node.equals("n1") ? 1 : random.nextInt(groups)))));
            });
  }

  private static void assertSame(List<PortPair> actual, List<PortPair> expected) {
    assertThat(actual).hasSameSizeAs(expected);
    assertThat(Set.copyOf(actual).equals(Set.copyOf(expected))).as("the same links").isTrue();
  }

  @Test
  void allPairsMeasuresEveryPairOnceInEachDirection() {
    cases()
        .forEach(
            given -> {
              assertSame(
                  given.links("type: AllPairs, SEED"),
                  given.every((a, b) -> a.rail().equals(b.rail())));
              assertSame(
                  given.links("type: AllPairs, crossRail: true"), given.every((_, _) -> true));
              assertSame(
                  given.links("type: AllPairs, scope: WithinGroup"),
                  given.every((a, b) -> a.rail().equals(b.rail()) && given.inOneGroup(a, b)));
              assertSame(
                  given.links("type: AllPairs, scope: AcrossGroups"),
                  given.every((a, b) -> a.rail().equals(b.rail()) && !given.inOneGroup(a, b)));
            });
  }

  @Test
  void allPairsTakesTheFewestRoundsPossible() {
    cases()
        .filter(given -> given.pairsAtOnce() > given.nodes())
        .forEach(
            given ->
                assertThat(given.rounds("type: AllPairs"))
                    .hasSize(2 * (given.nodes() % 2 == 0 ? given.nodes() - 1 : given.nodes())));
  }

  @Test
  void aRingGivesEachPortTwoNeighboursBothWays() {
    cases()
        .forEach(
            given -> {
              List<PortPair> links = given.links("type: Ring, SEED");
              assertSame(
                  links,
                  links.stream()
                      .map(link -> new PortPair(link.server(), link.client()))
                      .distinct()
                      .toList());
              assertThat(links.stream().collect(groupingBy(PortPair::client, counting())).values())
                  .hasSize(given.nodes() * given.rails().size())
                  .containsOnly(given.nodes() == 2 ? 1L : 2L);
              assertThat(
                      given.pairsAtOnce() < given.nodes() || given.rounds("type: Ring").size() <= 6)
                  .isTrue();
            });
  }

  @Test
  void aRingKeepsToItsScope() {
    cases()
        .forEach(
            given -> {
              List<PortPair> across = given.links("type: Ring, scope: AcrossGroups, SEED");
              assertThat(across)
                  .doesNotHaveDuplicates()
                  .noneMatch(link -> given.inOneGroup(link.client(), link.server()));
              assertThat(across.stream().map(link -> link.client().node()).distinct())
                  .hasSize(given.nodes());
              assertThat(given.links("type: Ring, scope: WithinGroup"))
                  .allMatch(link -> given.inOneGroup(link.client(), link.server()));
            });
  }

  @Test
  void aSeedShufflesTheSameWayEachTime() {
    var given = new Case(12, List.of("a"), 4096, 7, Map.of());

    assertThat(given.links("type: Ring, SEED"))
        .isEqualTo(given.links("type: Ring, SEED"))
        .isNotEqualTo(given.links("type: Ring"))
        .isNotEqualTo(given.links("type: Ring, seed: 8"));
  }

  @Test
  void anIncastSharesOnlyItsTarget() {
    cases()
        .filter(given -> given.nodes() > 3)
        .forEach(
            given -> {
              List<List<PortPair>> rounds = given.rounds("type: Incast, senders: 3, SEED");
              rounds.forEach(
                  round ->
                      assertThat(
                              Stream.concat(
                                  round.stream().map(PortPair::client),
                                  round.stream().map(PortPair::server).distinct()))
                          .doesNotHaveDuplicates());
              assertThat(
                      rounds.stream()
                          .flatMap(
                              round ->
                                  round.stream()
                                      .collect(groupingBy(PortPair::server, counting()))
                                      .values()
                                      .stream()))
                  .hasSize(given.nodes() * given.rails().size())
                  .containsOnly(3L);
            });
  }

  @Test
  void namedPairsGoOnlyAsWritten() {
    var given = new Case(4, List.of("a"), 4096, 0, Map.of());

    assertThat(
            given.links(
                "type: Pairs, pairs: [{client: n0, server: n1}, {client: n0, server: n2}, {client:"
                    + " n3, server: n2}]"))
        .map(link -> link.client().node() + link.server().node())
        .containsExactlyInAnyOrder("n0n1", "n0n2", "n3n2");
    assertThat(given.links("type: Loopback"))
        .hasSize(4)
        .allMatch(link -> link.client().equals(link.server()));
  }

  @Test
  void allPairsOf256NodesOn8RailsFitsAndMuchMoreIsRefused() {
    Plan plan = MadeUp.plan("pattern: {type: AllPairs}");
    List<String> rails = IntStream.range(0, 8).mapToObj(i -> "rail" + i).toList();

    assertThat(RunSizeLimit.refusal(new PlannedRounds(plan, MadeUp.names(256), Map.of(), rails)))
        .isEmpty();
    Finding refusal =
        RunSizeLimit.refusal(new PlannedRounds(plan, MadeUp.names(512), Map.of(), rails))
            .orElseThrow();
    assertThat(refusal.message()).contains("6,279,168 measurements", "limit is 2,000,000");
    assertThat(refusal.remedy()).contains("Ring", "24,576");
    assertThat(
            RunSizeLimit.refusal(new PlannedRounds(plan, MadeUp.names(4096), Map.of(), rails))
                .orElseThrow()
                .message())
        .contains("8,000,000 or more measurements");
  }
}
