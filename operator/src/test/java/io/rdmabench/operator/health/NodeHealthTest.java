package io.rdmabench.operator.health;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeCondition;
import io.fabric8.kubernetes.api.model.Taint;
import io.rdmabench.analysis.health.HealthSettings;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.store.NodeMarks;
import io.rdmabench.operator.ApiRequest;
import io.rdmabench.operator.ManualCluster;
import io.rdmabench.operator.ManualNode;
import io.rdmabench.operator.schedule.ManualSchedule;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The condition and the taints, as an administrator sees them on the nodes. */
class NodeHealthTest {
  private static final String ONE_TEST =
      "tests: [{name: bw, messageSizes: [1Mi], queuePairs: [4]}]";

  private ManualCluster cluster = new ManualCluster("nodeHealth.taint=true");
  private int runs;

  @Test
  void aProvedFaultIsMarkedByTheTimeOfTheVerdictAndAPassRemovesOnlyOurTaint() {
    ManualNode slow = cluster.join(5).get(2);
    var theirs = new Taint("PreferNoSchedule", "example.com/theirs", null, "yes");
    setTaints(slow, theirs);
    slow.share = 0.5;

    run(ONE_TEST, Phase.Failed);

    assertThat(tainted(NodeMarks.FAULTY_TAINT)).containsExactly("n3");
    assertThat(condition("n3").getStatus() + " " + condition("n3").getReason())
        .isEqualTo("True SlowPort");
    assertThat(condition("n3").getMessage()).contains("n3/mlx5_0", "rerun run1 --failed");
    assertThat(condition("n1").getStatus()).isEqualTo("False");
    assertThat(node("n3").getStatus().getConditions())
        .extracting(NodeCondition::getType)
        .contains("Ready");

    slow.share = 1;
    cluster.startOperator();
    assertThat(
            cluster
                .submit("again", "nodes: {names: [n3], peers: [n1, n2, n4, n5]}, " + ONE_TEST)
                .reaches(Phase.Passed)
                .nodes())
        .hasSize(5);

    assertThat(node("n3").getSpec().getTaints()).containsExactly(theirs);
    assertThat(condition("n3").getStatus()).isEqualTo("False");
    assertThat(eventsOf("n3")).containsExactly("RdmaFaulty", "Tainted", "TaintRemoved");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "tests: [{measure: Latency}]",
        "tests: [{messageSizes: [64], queuePairs: [4]}]",
        "tests: [{messageSizes: [1Mi], queuePairs: [16]}]",
        "pattern: {type: Loopback}, " + ONE_TEST,
        "pattern: {type: Pairs, pairs: [{client: n3, server: n1}]}, " + ONE_TEST,
        "nodes: {names: [n1, n2]}, " + ONE_TEST,
        "mode: Inspect"
      })
  void aPassThatCouldNotHaveFoundTheFaultLeavesIt(String spec) {
    ManualNode slow = cluster.join(5).get(2);
    slow.share = 0.5;
    run(ONE_TEST, Phase.Failed);
    slow.share = 1;

    run(spec, Phase.Passed);

    assertThat(tainted(NodeMarks.FAULTY_TAINT)).containsExactly("n3");
  }

  @Test
  void aWideToleranceDoesNotClearAPortThatIsStillSlow() {
    cluster.join(5).get(2).share = 0.5;
    run(ONE_TEST, Phase.Failed);

    run(
        "tolerance: {bandwidth: 90%}, tests: [{messageSizes: [1Mi], queuePairs: [4], expect:"
            + " [{minBandwidth: 1Gb/s}]}]",
        Phase.Passed);

    assertThat(tainted(NodeMarks.FAULTY_TAINT)).containsExactly("n3");
  }

  @Test
  void anMtuThatWasTooSmallMustHaveRisen() {
    ManualNode small = cluster.join(5).get(2);
    small.mtuBytes = 2048;
    run("rails: [{mtu: 4096}], " + ONE_TEST, Phase.Failed);

    run(ONE_TEST, Phase.Passed);
    assertThat(condition("n3").getReason()).isEqualTo("MtuTooSmall");

    small.mtuBytes = 4096;
    run(ONE_TEST, Phase.Passed);
    assertThat(tainted(NodeMarks.FAULTY_TAINT)).isEmpty();
  }

  @Test
  void aNodeThatFailsWithNoProvedFaultIsNoLongerCalledSound() {
    ManualNode node = cluster.join(4).getFirst();
    run(ONE_TEST, Phase.Passed);
    cluster.patch(
        node(node.name),
        Json.write(Map.of("status", Map.of("allocatable", Map.of(ManualNode.RDMA_RESOURCE, "0")))));

    run(ONE_TEST, Phase.Failed);

    assertThat(condition("n1").getStatus() + " " + condition("n1").getMessage())
        .startsWith("Unknown The benchmark run2 failed it with ResourceMissing");
    assertThat(tainted(NodeMarks.FAULTY_TAINT)).isEmpty();
  }

  @Test
  void anErrorAndASlowFabricChangeNothing() {
    List<ManualNode> nodes = cluster.join(6);
    nodes.get(2).share = 0.5;
    run(ONE_TEST, Phase.Failed);
    nodes.get(2).share = 1;
    nodes.getFirst().hangs = true;

    run(ONE_TEST, Phase.Error);
    nodes.getFirst().hangs = false;
    nodes.forEach(node -> node.share = 0.5);
    run(ONE_TEST, Phase.Failed);

    assertThat(tainted(NodeMarks.FAULTY_TAINT)).containsExactly("n3");
    assertThat(condition("n1").getStatus()).isEqualTo("False");
  }

  @Test
  void taintsStopAtTheirShareAndTheNextNodeGetsOneThatIsFreed() {
    List<ManualNode> nodes = cluster.join(10);
    nodes.get(1).share = 0.5;
    nodes.get(6).share = 0.5;

    run(ONE_TEST, Phase.Failed);

    assertThat(tainted(NodeMarks.FAULTY_TAINT)).containsExactly("n2");
    assertThat(condition("n7").getMessage()).contains("It is not tainted", "maxTaintedPercent");
    assertThat(eventsOf("n7")).containsExactly("TaintLimitReached");

    nodes.get(1).share = 1;
    run("nodes: {names: [n2], peers: [n7, n1, n3, n4, n5]}, " + ONE_TEST, Phase.Passed);

    assertThat(tainted(NodeMarks.FAULTY_TAINT)).containsExactly("n7");
  }

  @Test
  void aTaintThatIsRemovedByHandStaysOffUntilTheFaultIsProvedAgain() {
    ManualNode slow = cluster.join(5).get(2);
    slow.share = 0.5;
    run(ONE_TEST, Phase.Failed);

    setTaints(slow);
    cluster.runFor(Duration.ofMinutes(1));
    assertThat(tainted(NodeMarks.FAULTY_TAINT)).isEmpty();
    assertThat(condition("n3").getStatus()).isEqualTo("True");

    run(ONE_TEST, Phase.Failed);
    assertThat(tainted(NodeMarks.FAULTY_TAINT)).containsExactly("n3");
  }

  @Test
  void theConditionAloneTouchesOnlyTheStatusAndTheDefaultsTouchNothing() {
    cluster = new ManualCluster();
    cluster.join(5).get(2).share = 0.5;
    run(ONE_TEST, Phase.Failed);
    assertThat(nodePatches()).isEmpty();

    cluster.upgrade("1.0.0", "nodeHealth.condition=true");
    run(ONE_TEST, Phase.Failed);
    int writes = nodePatches().size();
    cluster.runFor(Duration.ofMinutes(1));

    assertThat(condition("n3").getStatus()).isEqualTo("True");
    assertThat(nodePatches())
        .hasSize(writes)
        .extracting(ApiRequest::subresource)
        .containsOnly("status");
  }

  @Test
  void aNewNodeIsHeldFromWhenItsPluginIsUpUntilItsCheckPasses() {
    holdNewNodes(3);
    ManualNode joined = cluster.join(1, node -> node.offersResource = false).getFirst();
    cluster.runFor(Duration.ofMinutes(1));
    assertThat(tainted(NodeMarks.UNCHECKED_TAINT)).as("the device plugin must get in").isEmpty();

    offer(joined, 63);
    cluster.runFor(Duration.ofSeconds(3));
    assertThat(tainted(NodeMarks.UNCHECKED_TAINT)).containsExactly("n4");
    assertThat(condition("n4").getReason()).isEqualTo("AwaitingCheck");

    offer(joined, 0);
    cluster.runFor(Duration.ofSeconds(3));
    assertThat(tainted(NodeMarks.UNCHECKED_TAINT)).as("and get in again").isEmpty();

    offer(joined, 63);
    cluster.runFor(Duration.ofSeconds(3));
    cluster.startOperator();
    cluster.runFor(Duration.ofSeconds(3));
    assertThat(tainted(NodeMarks.UNCHECKED_TAINT)).containsExactly("n4");
    cluster.runUntil(() -> tainted(NodeMarks.UNCHECKED_TAINT).isEmpty());
    assertThat(condition("n4").getReason()).isEqualTo("Passed");
  }

  @Test
  void aNodeThatCannotBeCheckedSaysWhyAgainAndAgain() {
    holdNewNodes(3).forEach(peer -> cluster.startJob(peer, "nvidia.com/gpu"));
    cluster.join(1);

    cluster.runFor(Duration.ofMinutes(61));

    assertThat(tainted(NodeMarks.UNCHECKED_TAINT)).containsExactly("n4");
    assertThat(condition("n4").getMessage()).contains("To be checked when a peer");
    assertThat(eventsOf("n4")).containsExactly("Tainted", "StillHeld", "StillHeld");
  }

  @Test
  void aNodeThatRegisteredWithTheTaintIsNotKeptFromItsPluginForLong() {
    holdNewNodes(3);
    ManualNode joined = cluster.join(1, node -> node.offersResource = false).getFirst();
    setTaints(joined, new Taint("NoSchedule", NodeMarks.UNCHECKED_TAINT, null, null));

    cluster.runFor(Duration.ofMinutes(14));
    assertThat(condition("n4").getMessage()).contains("must tolerate");
    cluster.runFor(Duration.ofMinutes(2));

    assertThat(tainted(NodeMarks.UNCHECKED_TAINT)).isEmpty();
  }

  private List<ManualNode> holdNewNodes(int existing) {
    cluster = new ManualCluster("nodeHealth.holdNewNodes=true");
    List<ManualNode> nodes = cluster.join(existing);
    cluster.tick();
    ManualSchedule.named(
        cluster,
        HealthSettings.NEW_NODE_SCHEDULE,
        "onNodeChange: {events: [Join], acceptUnprovedPeers: true}",
        ONE_TEST);
    cluster.runFor(Duration.ofSeconds(3));
    assertThat(tainted(NodeMarks.UNCHECKED_TAINT)).isEmpty();
    return nodes;
  }

  private void run(String spec, Phase phase) {
    cluster.submit("run" + ++runs, spec).reaches(phase);
  }

  private void offer(ManualNode node, int units) {
    var resources = Map.of(ManualNode.RDMA_RESOURCE, String.valueOf(units));
    cluster.patch(
        node(node.name),
        Json.write(Map.of("status", Map.of("capacity", resources, "allocatable", resources))));
  }

  private void setTaints(ManualNode node, Taint... taints) {
    cluster.patch(node(node.name), Json.write(Map.of("spec", Map.of("taints", taints))));
  }

  private Node node(String name) {
    return cluster.client.nodes().withName(name).require();
  }

  private NodeCondition condition(String name) {
    return node(name).getStatus().getConditions().stream()
        .filter(each -> each.getType().equals("RdmaFaulty"))
        .findFirst()
        .orElseThrow();
  }

  private List<String> tainted(String key) {
    return cluster.api.all(Node.class).stream()
        .filter(
            node ->
                node.getSpec().getTaints().stream().anyMatch(taint -> taint.getKey().equals(key)))
        .map(node -> node.getMetadata().getName())
        .toList();
  }

  private List<ApiRequest> nodePatches() {
    return cluster.api.writes().stream()
        .filter(write -> write.plural().equals("nodes") && write.method().equals("PATCH"))
        .toList();
  }

  private List<String> eventsOf(String node) {
    return cluster.api.all(Event.class).stream()
        .filter(event -> event.getInvolvedObject().getName().equals(node))
        .map(Event::getReason)
        .toList();
  }
}
