package io.rdmabench.analysis.recurring;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.analysis.Candidate;
import io.rdmabench.analysis.DraftNode;
import io.rdmabench.analysis.NodeScope;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.plan.Planner;
import io.rdmabench.analysis.plan.Policy;
import io.rdmabench.crds.encoding.Json;
import io.rdmabench.crds.recurring.NodeChangeSpec;
import io.rdmabench.crds.spec.BenchmarkSpec;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class NodeChangesTest {
  private static final Instant START = Instant.parse("2026-01-01T00:00:00Z");
  private static final String RDMA = "example.com/rdma";
  private static final String RAILS = "rails: [{resourceName: example.com/rdma}]\n";

  private final Map<String, Sighting> cluster = new TreeMap<>();
  private final Map<String, Instant> passedAt = new HashMap<>();
  private BenchmarkSpec template;
  private NodeChanges changes;
  private List<KnownNode> known;

  @Test
  void theNodesThatWereThereAreNotCheckedAndANewOneIsAfterTheDelay() {
    watch("", null, "a", "b", "c", "d", "e");
    assertThat(checkAt(0)).isEmpty();
    see("new", "1", true, null);
    assertThat(checkAt(10)).isEmpty();
    assertThat(checkAt(129)).isEmpty();
    assertThat(checkAt(130)).contains(new NodeCheck(List.of("new"), List.of("a", "b", "c", "d")));
  }

  @Test
  void theDelayCountsFromWhenTheResourceIsBack() {
    watch("", null, "a", "b");
    see("b", "2", false, null);
    assertThat(checkAt(0)).isEmpty();
    see("b", "2", true, null);
    assertThat(checkAt(600)).isEmpty();
    assertThat(checkAt(720)).contains(new NodeCheck(List.of("b"), List.of("a")));
  }

  @Test
  void aNodeThatRebootsWithoutItsCardsIsCheckedInTheEnd() {
    watch("", null, "a", "b");
    see("b", "2", false, null);
    assertThat(checkAt(0)).isEmpty();
    assertThat(checkAt(1919)).isEmpty();
    assertThat(checkAt(1920)).isPresent();
  }

  @Test
  void aNewNodeThatLacksOneRailIsInScope() {
    var scope =
        new NodeScope(
            Planner.plan(
                Json.read(
                    "{\"rails\": [{\"resourceName\": \"example.com/rdma\"}, {\"resourceName\":"
                        + " \"example.com/other\"}]}",
                    BenchmarkSpec.class),
                Policy.DEFAULT));
    see("new", "1", true, null);

    assertThat(scope.included(List.of(cluster.get("new").node()), Set.of())).containsExactly("new");
  }

  @Test
  void aBusyNodeWaitsAndIsNobodysPeer() {
    watch("", null, "a", "b", "c");
    see("a", "1", true, "ml/job");
    see("b", "2", true, "ml/job");
    checkAt(0);
    assertThat(checkAt(9000)).isEmpty();
    see("b", "2", true, null);
    assertThat(checkAt(9001)).contains(new NodeCheck(List.of("b"), List.of("c")));
  }

  @Test
  void aPassFromBeforeARebootProvesNothing() {
    watch("", List.of(NodeChangeSpec.Event.Join), "a", "b");
    see("a", "2", true, null);
    see("new", "1", true, null);
    checkAt(10);
    assertThat(checkAt(130)).contains(new NodeCheck(List.of("new"), List.of("b")));
  }

  @Test
  void afterAPowerCutNodesAreCheckedAgainstEachOtherInBatches() {
    String[] all = IntStream.range(100, 140).mapToObj(String::valueOf).toArray(String[]::new);
    watch("", null, all);
    Stream.of(all).forEach(node -> see(node, "2", true, null));
    checkAt(10);
    NodeCheck check = checkAt(130).orElseThrow();
    assertThat(check.nodes()).hasSize(32);
    assertThat(check.peers()).isEmpty();
    assertThat(check.spec(template, plan(template)).pattern().pairs()).hasSize(64);
  }

  @Test
  void aCheckKeepsOnlyTheStorageClientsThatAreInIt() {
    watch(
        "storageTests: [{name: some, claim: {name: a}, clients: [a, far], serverNode: filer},"
            + " {name: none, claim: {name: a}, clients: [far]}]",
        null,
        "a");

    assertThat(
            plan(new NodeCheck(List.of("new"), List.of("a")).spec(template, plan(template)))
                .storageTests())
        .singleElement()
        .satisfies(test -> assertThat(test.clients()).containsExactly("a"));
  }

  @Test
  void groupsThatTheTemplateKeepsApartStayApart() {
    watch(
        "nodes: {topologyLabel: leaf}\npattern: {type: Ring, scope: WithinGroup}",
        null,
        "a1",
        "b1",
        "b2");
    see("b3", "1", true, null);
    checkAt(0);
    assertThat(checkAt(120)).contains(new NodeCheck(List.of("b3"), List.of("b1", "b2")));
  }

  @Test
  void aCheckIsTheTemplateOnItsOwnPairs() {
    watch(
        """
        nodes: {selector: {}, minCount: 64}
        pattern: {type: AllPairs, seed: 1, maxConcurrentPairs: 8}
        baseline: {lastPassed: true}
        tests: [{name: a}, {name: b, pattern: {type: Incast}}, {name: c, pattern: {type: Loopback}}]\
        """,
        null);
    BenchmarkSpec spec =
        new NodeCheck(List.of("new"), List.of("p", "q", "r")).spec(template, plan(template));

    assertThat(plan(spec).tests())
        .extracting(test -> test.pattern().type().name())
        .containsExactly("Pairs", "Pairs", "Loopback");
    assertThat(spec.pattern().pairs())
        .extracting(pair -> pair.client() + ">" + pair.server())
        .containsExactlyInAnyOrder(
            "new>p", "p>new", "new>q", "q>new", "p>q", "q>p", "q>r", "r>q", "r>p", "p>r");
    assertThat(spec.pattern().maxConcurrentPairs()).isEqualTo(8);
    assertThat(spec.baseline()).isNull();
  }

  /** Starts with these nodes, which have all passed. */
  private void watch(String spec, List<NodeChangeSpec.Event> events, String... nodes) {
    template =
        Json.MAPPER.convertValue(
            new org.yaml.snakeyaml.Yaml().load(RAILS + spec), BenchmarkSpec.class);
    changes = new NodeChanges(new NodeChangeSpec(events, null), plan(template));
    for (String node : nodes) {
      see(node, "1", true, null);
      passedAt.put(node, START);
    }
    known = changes.first(List.copyOf(cluster.values()));
  }

  private void see(String name, String bootId, boolean hasCards, String job) {

    cluster.put(
        name,
        new Sighting(
            new DraftNode(name)
                .labelled("leaf", name.substring(0, 1))
                .offering(RDMA, hasCards ? 1 : 0)
                .busyWith(job)
                .build(),
            name,
            bootId));
  }

  private Optional<NodeCheck> checkAt(int seconds) {
    Instant now = START.plusSeconds(seconds);
    known = changes.notice(known, List.copyOf(cluster.values()), now);
    Map<String, Candidate> nodes =
        cluster.values().stream().map(Sighting::node).collect(toMap(Candidate::name, node -> node));
    return changes.next(changes.due(known, nodes, now), known, nodes, passedAt);
  }

  private static Plan plan(BenchmarkSpec spec) {
    return Planner.plan(spec, Policy.DEFAULT);
  }
}
