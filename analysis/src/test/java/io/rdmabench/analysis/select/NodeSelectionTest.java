package io.rdmabench.analysis.select;

import static io.rdmabench.analysis.simulation.Verdicts.finding;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Toleration;
import io.rdmabench.analysis.judge.Verdict;
import io.rdmabench.analysis.plan.NodeConstraints;
import io.rdmabench.analysis.plan.Policy;
import io.rdmabench.analysis.simulation.DraftNode;
import io.rdmabench.analysis.simulation.MadeUp;
import io.rdmabench.crds.spec.MemorySpec;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.protocol.Selection;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests which nodes a run selects, and the findings about the others. */
class NodeSelectionTest {
  private static final String RDMA = "rdma/hca";
  private static final String GPU = "nvidia.com/gpu";

  private static Policy policy(String resource, Map<String, String> nodeSelector) {
    return new Policy(
        Duration.ofMinutes(5),
        Duration.ofMinutes(1),
        resource,
        List.of(),
        Policy.DEFAULT.tolerance(),
        Map.of(MemorySpec.Type.Cuda, GPU),
        new NodeConstraints(
            nodeSelector,
            List.of("amd64"),
            List.of(new Toleration(null, GPU, "Exists", null, null))));
  }

  private static final Policy POLICY = policy(RDMA, Map.of());

  private static DraftNode inPool(String name) {
    return new DraftNode(name).labelled("pool", "gpu");
  }

  private static DraftNode healthy(String name) {
    return inPool(name)
        .labelled("feature.node.kubernetes.io/pci-15b3.present", "true")
        .offering(RDMA, 8);
  }

  private static List<NodeInfo> cluster(DraftNode... others) {
    return Stream.concat(Stream.of(healthy("gpu-10"), healthy("gpu-2")), Stream.of(others))
        .map(DraftNode::build)
        .toList();
  }

  private static Selection select(String spec, DraftNode... others) {
    return NodeSelection.select(MadeUp.plan(spec, POLICY), cluster(others));
  }

  private static List<String> said(Selection selection) {
    return selection.findings().stream()
        .map(finding -> finding.reason() + " " + finding.node())
        .toList();
  }

  @Test
  void byDefaultItTakesTheNodesThatHaveTheResource() {
    Selection selection =
        select(
            "{}",
            new DraftNode("cpu"),
            inPool("small").withCpus(8),
            new DraftNode("never-had-a-card").withCpus(8).offering(RDMA, 0));

    assertThat(selection.nodes()).containsExactly("gpu-2", "gpu-10");
    assertThat(said(selection)).containsExactly("NodeWithoutResource never-had-a-card");
    assertThat(selection.uids()).containsEntry("gpu-2", "uid-gpu-2");
  }

  @Test
  void aNodeWhoseCapacityDroppedToZeroFails() {
    Selection selection =
        select(
            "{}",
            inPool("lost").offering(RDMA, 0),
            new DraftNode("master")
                .labelled("node-role.kubernetes.io/control-plane", "")
                .offering(RDMA, 0),
            new DraftNode("inference")
                .labelled("node.kubernetes.io/instance-type", "g6.xlarge")
                .offering(GPU, 1)
                .offering(RDMA, 0));

    assertThat(selection.nodes()).containsExactly("gpu-2", "gpu-10");
    assertThat(Verdict.unmeasured(selection.findings(), false))
        .extracting(Verdict::phase, Verdict::suspects)
        .containsExactly(Phase.Failed, List.of("lost"));
    assertThat(said(selection))
        .contains("NodeWithoutResource master", "NodeWithoutResource inference");
  }

  @Test
  void aNodeThatShouldOfferTheResourceIsAWarningAndIsWatchedBySchedules() {
    DraftNode[] others = {
      inPool("new"),
      new DraftNode("cpu"),
      inPool("master").labelled("node-role.kubernetes.io/control-plane", "")
    };

    assertThat(said(select("{}", others))).containsExactly("NodeWithoutResource new");
    assertThat(new NodeScope(MadeUp.plan("{}", POLICY)).included(cluster(others), Set.of()))
        .containsExactlyInAnyOrder("gpu-2", "gpu-10", "new");
  }

  @Test
  void aPoolWithUnhealthyUnitsFailsAndIsStillMeasured() {
    Selection selection = select("{}", inPool("ailing").offering(RDMA, 8, 1));

    assertThat(selection.nodes()).contains("ailing");
    assertThat(finding(selection.findings(), "ResourceMissing").message())
        .isEqualTo("Only 1 of the 8 units of rdma/hca on ailing are healthy.");
  }

  @Test
  void aNodeThatNoRunnerCanGoToIsAFindingBeforeAnyPod() {
    DraftNode[] others = {
      healthy("arm").labelled("kubernetes.io/arch", "arm64"),
      healthy("full").withHeld(RDMA, 8),
      healthy("tainted").tainted("team", "a", "NoSchedule"),
      healthy("tolerated")
          .tainted(GPU, "present", "NoSchedule")
          .tainted(RDMA, null, "NoSchedule")
          .tainted("soft", null, "PreferNoSchedule")
    };
    Selection selection = select("{}", others);

    assertThat(selection.nodes()).containsExactly("gpu-2", "gpu-10", "tolerated");
    assertThat(selection.findings())
        .allMatch(finding -> finding.reason().equals("RunnerNotScheduled"))
        .map(Finding::message)
        .containsExactly(
            "No runner can go to arm: it is arm64, and the runner's image is for amd64.",
            "No runner can go to full: other pods hold its rdma/hca.",
            "No runner can go to tainted: it has the taint team=a:NoSchedule.");
    assertThat(select("nodes: {tolerations: [{key: team, value: a}]}", others).nodes())
        .contains("tainted");
    assertThat(select("nodes: {tolerations: [{key: team, value: b}]}", others).nodes())
        .doesNotContain("tainted");
    assertThat(
            select("nodes: {tolerations: [{operator: Exists, effect: NoExecute}]}", others).nodes())
        .doesNotContain("tainted");
  }

  @Test
  void aJobThatHoldsEveryUnitIsWaitedFor() {
    assertThat(
            select(
                    "nodes: {whenBusy: Wait}",
                    healthy("full").withHeld(RDMA, 8).busyWith("team/job"))
                .nodes())
        .contains("full");
  }

  @Test
  void theChartsNodeSelectorBoundsTheDefaultSelectionAndRefusesANamedNode() {
    Policy policy = policy(null, Map.of("pool", "gpu"));
    List<NodeInfo> cluster = cluster(new DraftNode("cpu"));

    assertThat(NodeSelection.select(MadeUp.plan("{}", policy), cluster))
        .returns(List.of("gpu-2", "gpu-10"), Selection::nodes)
        .returns(List.of(), Selection::findings);
    assertThat(
            said(
                NodeSelection.select(
                    MadeUp.plan("nodes: {names: [gpu-2, gpu-10, cpu]}", policy), cluster)))
        .containsExactly("RunnerNotScheduled cpu");
  }

  @Test
  void withNoResourceASystemNodeThatTakesNoRunnerIsLeftOut() {
    Selection selection =
        NodeSelection.select(
            MadeUp.plan("{}", policy(null, Map.of())),
            cluster(
                new DraftNode("master")
                    .tainted("node-role.kubernetes.io/control-plane", null, "NoSchedule"),
                new DraftNode("windows").labelled("kubernetes.io/os", "windows")));

    assertThat(said(selection))
        .containsExactly("NodeWithoutRdma master", "NodeWithoutRdma windows");
  }

  @Test
  void withNoResourceATaintedNodeOfAGpuClusterIsLeftOutOnlyIfItHasNoGpus() {
    Selection selection =
        NodeSelection.select(
            MadeUp.plan("{}", policy(null, Map.of())),
            cluster(
                new DraftNode("ingress").tainted("dedicated", "ingress", "NoSchedule"),
                new DraftNode("reserved").offering(GPU, 8).tainted("team", "a", "NoSchedule")));

    assertThat(said(selection))
        .containsExactly("NodeWithoutRdma ingress", "RunnerNotScheduled reserved");
  }

  @Test
  void gpusThatAnExemptPodHoldsAreNotRequested() {
    Selection selection =
        select(
            "nodes: {names: [free, slurm]}\ntests: [{memory: {type: Cuda}}]",
            healthy("free").offering(GPU, 8),
            healthy("slurm").offering(GPU, 8).withHeld(GPU, 8));

    assertThat(selection.nodes()).containsExactly("free", "slurm");
    assertThat(selection.gpus()).isEqualTo(Map.of("free", 8L));
  }

  @Test
  void ineligibleNodesOfASelectorFailTheRunAndTheRestAreMeasured() {
    Stream<DraftNode> unfit =
        Stream.of(
            healthy("a").notReady(), healthy("b").notReady(), inPool("c").offering(RDMA, 8, 0));
    Selection selection =
        select(
            "nodes: {selector: {matchLabels: {pool: gpu}}}",
            Stream.concat(unfit, MadeUp.names(123).stream().map(NodeSelectionTest::healthy))
                .toArray(DraftNode[]::new));

    assertThat(selection.nodes()).hasSize(125);
    assertThat(Verdict.unmeasured(selection.findings(), false))
        .extracting(Verdict::phase, Verdict::suspects)
        .containsExactly(Phase.Failed, List.of("a", "b", "c"));
  }

  @Test
  void expressionsWorkOnNodesThatLackTheLabel() {
    var bare = new DraftNode("bare").offering(RDMA, 8);

    assertThat(
            select(
                    "nodes: {selector: {matchExpressions: [{key: pool, operator: NotIn, values:"
                        + " [cpu]}]}}",
                    bare)
                .nodes())
        .hasSize(3);
    assertThat(
            select(
                    "nodes: {selector: {matchExpressions: [{key: pool, operator: In, values:"
                        + " [gpu]}]}}",
                    bare)
                .nodes())
        .hasSize(2);
  }

  @Test
  void aCordonedNodeIsTestedOnlyWhenNamed() {
    var cordoned = healthy("drained").cordoned();

    assertThat(finding(select("{}", cordoned).findings(), "NodeCordoned").node())
        .isEqualTo("drained");
    assertThat(select("nodes: {names: [drained, gpu-2]}", cordoned).nodes())
        .containsExactly("drained", "gpu-2");
    assertThat(
            select("pattern: {type: Pairs, pairs: [{client: gpu-10, server: drained}]}", cordoned)
                .nodes())
        .containsExactly("gpu-10", "drained");
  }

  @Test
  void aBusyNodeIsSkippedUnlessAskedFor() {
    var busy = healthy("busy").busyWith("team/training-0");

    assertThat(finding(select("{}", busy).findings(), "NodeBusy").message())
        .contains("team/training-0");
    assertThat(select("{}", busy).nodes()).doesNotContain("busy");
    assertThat(select("nodes: {whenBusy: Run}", busy).nodes()).contains("busy");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "nodes: {names: [gpu-2, gpu-3]}|no node called gpu-3. It has: gpu-2, gpu-10",
        "rails: [{resourceName: rdma/other}]|rdma/other. The extended resources on offer: rdma/hca",
        "nodes: {selector: {matchLabels: {pool: none}}}|No node matches",
        "nodes: {names: [gpu-2]}|use pattern Loopback",
        "nodes: {topologyLabel: leaf}|leaf is missing from gpu-2, gpu-10"
      })
  void badSelectionsEndInErrorBeforeAnyPod(String spec, String words) {
    Selection selection = select(spec);
    Verdict verdict = Verdict.unmeasured(selection.findings(), false);

    assertThat(selection.nodes()).isEmpty();
    assertThat(verdict.phase()).isEqualTo(Phase.Error);
    assertThat(verdict.message()).contains(words);
  }
}
