package io.rdmabench.analysis.compare;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.rdmabench.analysis.judge.BaselineRule;
import io.rdmabench.analysis.judge.Verdict;
import io.rdmabench.analysis.simulation.DraftRun;
import io.rdmabench.analysis.simulation.MadeUp;
import io.rdmabench.analysis.simulation.Simulation;
import io.rdmabench.analysis.simulation.Simulation.Flow;
import io.rdmabench.crds.spec.Measure;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.StorageTransport;
import io.rdmabench.model.results.ResultTable;
import io.rdmabench.model.store.Chunk;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Nights on a made-up fabric, each compared with the earlier passes of its nodes. */
class NodeBaselinesTest {
  private static final ToDoubleFunction<Flow> HEALTHY = _ -> 1;

  private static final Tolerance TOLERANCE = new Tolerance(0.1, 1);

  private final List<Host> cluster = new ArrayList<>(MadeUp.cluster(6, 2));
  private final Map<String, String> uids =
      cluster.stream().collect(toMap(Host::node, Host::node, (one, _) -> one, HashMap::new));
  private final Map<String, NodeBaseline> first = new HashMap<>();
  private final Map<String, NodeBaseline> last = new HashMap<>();
  private String spec = "{}";
  private int nights;
  private NodeBaselines measured;

  @ParameterizedTest
  @ValueSource(strings = {"Ring", "AllPairs", "Loopback"})
  void aNightOfFewNodesIsNoBaselineForTheOthers(String pattern) {
    spec = "pattern: {type: %s}".formatted(pattern);
    assertThat(reasons(night(cluster, HEALTHY))).containsExactly("NotInBaseline");
    assertThat(reasons(night(cluster.subList(0, 2), HEALTHY))).isEmpty();

    Verdict third = night(cluster, flow -> flow.touches("n4/mlx5_1") ? 0.94 : 1);

    assertThat(third.suspects()).containsExactly("n4/mlx5_1");
    assertThat(reasons(third)).containsExactly("BelowBaseline");
    assertThat(third.message()).contains("night1", "rdmabench.io/schedule=nightly");
    assertThat(last.get("n4").run()).isEqualTo("night1");
    assertThat(last.get("n3").run()).isEqualTo("night3");
  }

  @Test
  void anIncastIsComparedWithItsSum() {
    spec = "tests: [{name: in, pattern: {type: Incast, senders: 3}}]";
    night(cluster, _ -> 0.33);
    assertThat(reasons(night(cluster, _ -> 0.33))).isEmpty();
    assertThat(night(cluster, flow -> flow.to().node().equals("n2") ? 0.31 : 0.33).findings())
        .filteredOn(finding -> finding.reason().equals("BelowBaseline"))
        .extracting(Finding::node)
        .containsOnly("n2");
  }

  @Test
  void aDeclineInStepsWithinTheToleranceIsFound() {
    night(cluster, HEALTHY);
    assertThat(night(cluster, flow -> flow.touches("n1/mlx5_0") ? 0.97 : 1).phase())
        .isEqualTo(Phase.Passed);

    Verdict third = night(cluster, flow -> flow.touches("n1/mlx5_0") ? 0.94 : 1);

    assertThat(third.suspects()).containsExactly("n1/mlx5_0");
    assertThat(third.message()).contains("night1");
  }

  @Test
  void aPeerThatIsFartherAwayIsNoRiseInLatency() {
    night(cluster, HEALTHY);
    List<Host> apart = List.of(cluster.get(0), cluster.get(3));

    Verdict far = night(apart, flow -> isLatency(flow) ? 0.4 : 1);

    assertThat(far.phase()).isEqualTo(Phase.Passed);
    assertThat(reasons(far)).containsExactly("NotInBaseline");
    assertThat(reasons(night(apart, flow -> isLatency(flow) ? 0.15 : 1)))
        .as("with the same peer")
        .contains("BelowBaseline");
  }

  @Test
  void cardsOfAnotherModelStartAfresh() {
    night(cluster, HEALTHY);
    cluster.replaceAll(
        host ->
            MadeUp.host(
                host.node(),
                MadeUp.infiniBand(0).with(port -> port.model = "2c9:1023"),
                MadeUp.infiniBand(1).with(port -> port.model = "2c9:1023")));

    assertThat(reasons(night(cluster, _ -> 0.94))).containsExactly("NotInBaseline");
  }

  @Test
  void aReplacedNodeStartsAfreshAndItsPeersAreNotBlamed() {
    night(cluster, HEALTHY);
    uids.put("n1", "another");

    Verdict second = night(cluster, flow -> flow.touches("n1/") ? 0.94 : 1);

    assertThat(second.phase()).as(second.message()).isEqualTo(Phase.Passed);
    assertThat(second.findings())
        .filteredOn(finding -> finding.reason().equals("NotInBaseline"))
        .singleElement()
        .satisfies(finding -> assertThat(finding.message()).contains("n1 (rail0"));
  }

  @Test
  void aRailThatIsGoneEverywhereClearsNoNode() {
    night(cluster, HEALTHY);

    Verdict second = night(MadeUp.cluster(6, 1), HEALTHY);

    assertThat(second.phase()).isEqualTo(Phase.Error);
    assertThat(second.clearedNodes()).isEmpty();
  }

  @Test
  void onlyAChangeToWhatIsMeasuredStartsAfresh() {
    night(cluster, HEALTHY);
    spec = "{timeout: 1h, nodes: {minCount: 2}}";
    assertThat(night(cluster, _ -> 0.94).message()).startsWith("Most ports are slower");
    spec = "tests: [{name: other}]";
    assertThat(night(cluster, _ -> 0.94).phase()).isEqualTo(Phase.Passed);
  }

  @Test
  void aStorageClientHasABaselineToo() {
    var before = new NodeBaselines(nfs(80).run("old"), Map.of());

    assertThat(
            new NodeBaselines(nfs(20).run("new"), Map.of())
                .compareWith(Stream.of("n0", "n1").map(node -> stored(before, node)), TOLERANCE)
                .slower())
        .extracting(slower -> tuple(slower.node(), slower.test()))
        .containsExactly(tuple("n1", "home"));
  }

  @Test
  void clientsWhoseBaselinesHaveAnotherCountAreNotLost() {
    NodeBaselines all = atOnce(3);
    NodeBaselines fewer = atOnce(2);
    List<NodeBaseline> kept = List.of(stored(fewer, "n0"), stored(fewer, "n1"), stored(all, "n2"));
    assertThat(findingsOf(all.compareWith(kept.stream(), TOLERANCE)))
        .extracting(Finding::reason)
        .containsExactly("NotInBaseline");
    assertThat(all.uncomparedTests(kept.subList(0, 1))).containsExactly("home");
    assertThat(all.uncomparedTests(kept.subList(2, 3))).isEmpty();
  }

  @Test
  void aClientThatGaveNoFigureDoesNotAffectTheOthers() {
    var before = new NodeBaselines(nfs(80).run("old"), Map.of());
    ComparedRun alone =
        new DraftRun("tests: [{name: bw}]")
            .nfs(0, 80, StorageTransport.TransportType.Rdma)
            .run("new");
    RunComparison comparison =
        new NodeBaselines(alone, Map.of())
            .compareWith(Stream.of("n0", "n1").map(node -> stored(before, node)), TOLERANCE);

    assertThat(findingsOf(comparison))
        .extracting(Finding::reason, Finding::node)
        .containsExactly(tuple("NotMeasured", "n1"));
    assertThat(alone.testsWithSoleClient("n0")).containsExactly("home");
    assertThat(nfs(80).run("old").testsWithSoleClient("n0")).isEmpty();
  }

  @Test
  void latencyWithOtherNeighboursIsNotCompared() {
    spec = "tests: [{name: bw}, {name: lat, measure: Latency}]";
    night(cluster, HEALTHY);
    List<NodeBaseline> kept = List.of(last.get("n0"));
    night(cluster, HEALTHY);
    assertThat(measured.uncomparedTests(kept)).isEmpty();

    night(List.of(cluster.get(0), cluster.get(3)), HEALTHY);
    assertThat(measured.uncomparedTests(kept)).containsExactly("lat");
  }

  @Test
  void theFirstPassSurvivesANightWithNewPeers() {
    night(cluster, HEALTHY);
    BaselineHistory passes = BaselineHistory.of(last.get("n0"));
    uids.put("n1", "another");
    for (int i = 0; i < 2; i++) {
      night(cluster.subList(0, 2), HEALTHY);
      passes = passes.after(measured, last.get("n0"));
    }
    assertThat(passes.earliestFor(measured).run()).isEqualTo("night2");

    night(cluster, HEALTHY);
    assertThat(passes.earliestFor(measured).run()).isEqualTo("night1");
  }

  private static NodeBaselines atOnce(int clients) {
    var draft = new DraftRun("tests: [{name: bw}]");
    draft.clientsAtOnce = clients;
    for (int node = 0; node < clients; node++) {
      draft.nfs(node, 80, StorageTransport.TransportType.Rdma);
    }
    return new NodeBaselines(draft.run("night"), Map.of());
  }

  private static DraftRun nfs(int gbpsOfSecond) {
    return new DraftRun("tests: [{name: bw}]")
        .nfs(0, 80, StorageTransport.TransportType.Rdma)
        .nfs(1, gbpsOfSecond, StorageTransport.TransportType.Rdma);
  }

  private static List<Finding> findingsOf(RunComparison comparison) {
    var passed = new Verdict(Phase.Passed, "", List.of(), List.of(), Set.of(), ResultTable.EMPTY);
    return BaselineRule.applyLastPassed(passed, "nightly", comparison, comparison).findings();
  }

  private static boolean isLatency(Flow flow) {
    return flow.workload().settings().measure() == Measure.Latency;
  }

  private static List<String> reasons(Verdict verdict) {
    return verdict.findings().stream()
        .map(Finding::reason)
        .filter(reason -> reason.contains("Baseline") || reason.equals("NotMeasured"))
        .toList();
  }

  /** The tolerance for the baselines is 4%, so that the run's own judge lets these drops pass. */
  private Verdict night(List<Host> free, ToDoubleFunction<Flow> share) {
    Simulation fabric =
        new Simulation(spec, free)
            .over(flow -> Simulation.HEALTHY_GBPS * share.applyAsDouble(flow));
    Verdict alone = fabric.run();
    nights++;
    var run =
        new ComparedRun(
            "night" + nights,
            new DraftRun(spec).spec,
            free,
            alone.results(),
            List.of(),
            alone.findings());
    measured = new NodeBaselines(run, Map.copyOf(uids));
    var tolerance = new Tolerance(0.04, 1);
    Verdict verdict =
        BaselineRule.applyLastPassed(
            alone,
            "nightly",
            measured.compareWith(last.values().stream(), tolerance),
            measured.compareWith(first.values().stream(), tolerance));
    for (String node : verdict.clearedNodes()) {
      last.put(node, stored(measured, node));
      first.putIfAbsent(node, last.get(node));
    }
    return verdict;
  }

  private static NodeBaseline stored(NodeBaselines measured, String node) {
    return Chunk.of(measured.of(node, Simulation.START).orElseThrow())
        .read(NodeBaseline.class)
        .getFirst();
  }
}
