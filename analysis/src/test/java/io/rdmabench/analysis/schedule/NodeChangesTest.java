package io.rdmabench.analysis.schedule;

import static io.rdmabench.analysis.schedule.FinishedRunTest.failed;
import static io.rdmabench.analysis.schedule.FinishedRunTest.passed;
import static io.rdmabench.analysis.schedule.FinishedRunTest.unknown;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.plan.Planner;
import io.rdmabench.analysis.plan.Policy;
import io.rdmabench.analysis.select.NodeInfo;
import io.rdmabench.analysis.select.NodeScope;
import io.rdmabench.analysis.simulation.DraftNode;
import io.rdmabench.crds.RdmaBenchmarkSchedule.Trigger;
import io.rdmabench.crds.schedule.NodeChangeSpec;
import io.rdmabench.crds.spec.BenchmarkSpec;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.protocol.Selection;
import io.rdmabench.model.results.NodeSummary;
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
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class NodeChangesTest {
  static final Instant START = Instant.parse("2026-01-01T00:00:00Z");
  private static final String RDMA = "example.com/rdma";
  private static final String RAILS = "rails: [{resourceName: example.com/rdma}]\n";

  private final Map<String, ObservedNode> cluster = new TreeMap<>();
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
    check(1920, failed("b", Reason.ResourceMissing));
    assertThat(checkAt(90_000)).as("while it is not up").isEmpty();

    see("b", "2", true, null);
    checkAt(90_001);
    check(90_121, failed("b", Reason.SlowPort));
    assertThat(known).as("once it has been measured").noneMatch(KnownNode::unchecked);
  }

  @Test
  void aCheckWithNoVerdictIsRepeatedLaterEachTimeWithOtherPeers() {
    watch("", null, "a", "b", "c", "d", "e", "f", "g", "h");
    see("new", "1", true, null);
    checkAt(0);
    check(120, unknown("new"));
    assertThat(checkAt(195).orElseThrow().peers()).containsExactly("e", "f", "g", "h");

    int end = 180;
    for (int wait : List.of(15, 60, 240, 960, 3840, 15_360, 21_600, 21_600)) {
      assertThat(checkAt(end + wait - 1)).isEmpty();
      check(end + wait, unknown("new"));
      end += wait + 60;
    }
    check(end + 21_600, passed("new"));
    assertThat(known).noneMatch(KnownNode::unchecked);
  }

  @Test
  void aTimedRunSettlesACheckOnlyByAPassSinceTheChange() {
    watch("", null, "a", "b");
    see("b", "2", true, null);
    checkAt(100);
    end("before", Trigger.Time, 90, passed("b"));
    end("too-soon", Trigger.Time, 110, failed("b", Reason.PortDown));
    assertThat(checkAt(220)).isPresent();

    end("after", Trigger.Time, 230, passed("b"));
    assertThat(checkAt(300)).isEmpty();
  }

  @Test
  void aNodeThatLosesItsLabelKeepsItsFaultForAWeek() {
    watch("nodes: {selector: {matchLabels: {leaf: a}}}", null, "a1", "a2");
    end("night", Trigger.Time, 0, failed("a1", Reason.PortDown));
    use("nodes: {selector: {matchLabels: {leaf: b}}}", null);
    checkAt(100);
    checkAt(99 + 7 * 86_400);
    assertThat(known).extracting(KnownNode::hasFailed).containsExactly(true, false);

    checkAt(100 + 7 * 86_400);
    assertThat(known).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aRebootIsCheckedOnceTheLabelThatWentWithItIsBack(boolean noticedFirst) {
    String selected = "nodes: {selector: {matchLabels: {leaf: a}}}";
    List<NodeChangeSpec.Event> reboots = List.of(NodeChangeSpec.Event.Reboot);
    watch(selected, reboots, "a1", "a2");
    see("a2", "2", true, null);
    if (noticedFirst) {
      checkAt(0);
    }
    cluster.put("a2", new ObservedNode(new DraftNode("a2").offering(RDMA, 1).build(), "2", START));
    checkAt(10);
    assertThat(checkAt(9000)).isEmpty();
    assertThat(known).noneMatch(KnownNode::awaitsCheck);

    see("a2", "2", true, null);
    checkAt(9001);
    assertThat(checkAt(9121)).contains(new NodeCheck(List.of("a2"), List.of("a1")));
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
    assertThat(check.spec(template).pattern().pairs()).hasSize(64);
  }

  @Test
  void aCheckKeepsOnlyTheStorageClientsThatAreInIt() {
    watch(
        "storageTests: [{name: some, claim: {name: a}, clients: [a, far], serverNode: filer},"
            + " {name: none, claim: {name: a}, clients: [far]}]",
        null,
        "a");

    assertThat(plan(new NodeCheck(List.of("new"), List.of("a")).spec(template)).storageTests())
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
    BenchmarkSpec spec = new NodeCheck(List.of("new"), List.of("p", "q", "r")).spec(template);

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

  @Test
  void aCheckOfATemplateWithLoadsIsValid() {
    watch(
        """
        tests:
          - {}
          - {pattern: {type: AllReduce, groupSize: 8}, messageSizes: [1Gi]}
          - {name: heavy, pattern: {type: AllToAll}}
          - {measure: Latency, beside: heavy, expect: [{queuePairs: 1, maxTailRatio: 5}, {maxP99Latency: 9us, maxTailRatio: 9}]}\
        """,
        null);
    Plan check = plan(new NodeCheck(List.of("new"), List.of("p", "q")).spec(template));

    assertThat(check.tests())
        .extracting(test -> test.name() + " " + test.pattern().type())
        .containsExactly(
            "write-bw Pairs", "all-reduce AllReduce", "heavy Pairs", "write-lat Pairs");
    assertThat(check.tests().getLast().thresholds())
        .singleElement()
        .matches(each -> each.value() == 9);
  }

  /** Starts with these nodes, which have all passed. */
  private void watch(String spec, List<NodeChangeSpec.Event> events, String... nodes) {
    use(spec, events);
    for (String node : nodes) {
      see(node, "1", true, null);
      passedAt.put(node, START);
    }
    known = changes.initialNodes(List.copyOf(cluster.values()));
  }

  private void use(String spec, List<NodeChangeSpec.Event> events) {
    template =
        Json.MAPPER.convertValue(
            new org.yaml.snakeyaml.Yaml().load(RAILS + spec), BenchmarkSpec.class);
    changes = new NodeChanges(new NodeChangeSpec(events, null, null), plan(template));
  }

  private void see(String name, String bootId, boolean hasCards, String job) {
    cluster.put(name, observed(name, bootId, hasCards, job));
  }

  static ObservedNode observed(String name, String bootId, boolean hasCards, String job) {
    return new ObservedNode(
        new DraftNode(name)
            .labelled("leaf", name.substring(0, 1))
            .offering(RDMA, hasCards ? 1 : 0)
            .busyWith(job)
            .build(),
        bootId,
        START);
  }

  /** Starts the check that is due, and lets it end a minute later with this word on its node. */
  private void check(int seconds, NodeSummary found) {
    assertThat(checkAt(seconds).orElseThrow().nodes()).containsExactly(found.node());
    known =
        known.stream()
            .map(node -> node.name().equals(found.node()) ? node.withCheck("check") : node)
            .toList();
    end("check", Trigger.NodeChange, seconds, found);
  }

  private void end(String name, Trigger trigger, int startSeconds, NodeSummary found) {
    Instant endedAt = START.plusSeconds(startSeconds + 60L);
    known =
        new FinishedRun(
                name,
                trigger,
                START.plusSeconds(startSeconds),
                endedAt,
                new Selection(List.of(), Map.of(), List.of()),
                List.of(found),
                List.of(),
                false,
                Set.of())
            .update(known, List.copyOf(cluster.values())).stream()
                .map(
                    node ->
                        node.check() == null ? node : node.afterInconclusiveCheck(name, endedAt))
                .toList();
  }

  private Optional<NodeCheck> checkAt(int seconds) {
    Instant now = START.plusSeconds(seconds);
    known = changes.update(known, List.copyOf(cluster.values()), now);
    Map<String, NodeInfo> nodes =
        cluster.values().stream()
            .map(ObservedNode::node)
            .collect(toMap(NodeInfo::name, node -> node));
    return changes.nextCheck(changes.dueForCheck(known, nodes, now), known, nodes, passedAt);
  }

  private static Plan plan(BenchmarkSpec spec) {
    return Planner.plan(spec, Policy.DEFAULT);
  }
}
