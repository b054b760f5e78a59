package io.rdmabench.analysis;

import static io.rdmabench.analysis.Verdicts.finding;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.analysis.judge.Verdict;
import io.rdmabench.analysis.plan.Policy;
import io.rdmabench.crds.report.Phase;
import io.rdmabench.crds.run.Selection;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which nodes a run takes, and what it says of the others. */
class NodeChoiceTest {
  private static final Map<String, Long> RDMA = Map.of("rdma/hca", 8L);
  private static final Map<String, Long> NO_RDMA = Map.of("rdma/hca", 0L);
  private static final Map<String, String> GPU_POOL = Map.of("pool", "gpu");
  private static final Policy POLICY =
      new Policy(
          Duration.ofMinutes(5),
          Duration.ofMinutes(1),
          "rdma/hca",
          List.of(),
          Policy.DEFAULT.tolerance());

  private static Candidate healthy(String name) {
    return new Candidate(name, GPU_POOL, true, false, RDMA, RDMA, null);
  }

  private static Selection select(String spec, Candidate... others) {
    return NodeChoice.select(
        MadeUp.plan(spec, POLICY),
        Stream.concat(Stream.of(healthy("gpu-10"), healthy("gpu-2")), Stream.of(others)).toList());
  }

  @Test
  void byDefaultItTakesTheNodesThatHaveTheResource() {
    Selection selection =
        select(
            "{}",
            new Candidate("cpu", Map.of(), true, false, Map.of(), Map.of(), null),
            new Candidate("odd", Map.of(), true, false, NO_RDMA, NO_RDMA, null));

    assertThat(selection.nodes()).containsExactly("gpu-2", "gpu-10");
    assertThat(selection.findings())
        .map(finding -> finding.reason() + " " + finding.node())
        .containsExactly("NodeWithoutResource odd");
  }

  @Test
  void ofASelectorsNodesThoseThatAreUnfitFailTheRunAndTheRestAreMeasured() {
    Stream<Candidate> unfit =
        Stream.of(
            new Candidate("a", GPU_POOL, false, false, RDMA, RDMA, null),
            new Candidate("b", GPU_POOL, false, false, RDMA, RDMA, null),
            new Candidate("c", GPU_POOL, true, false, RDMA, NO_RDMA, null));
    Selection selection =
        select(
            "nodes: {selector: {matchLabels: {pool: gpu}}}",
            Stream.concat(unfit, MadeUp.names(123).stream().map(NodeChoiceTest::healthy))
                .toArray(Candidate[]::new));

    assertThat(selection.nodes()).hasSize(125);
    assertThat(Verdict.unmeasured(selection.findings(), false))
        .extracting(Verdict::phase, Verdict::suspects)
        .containsExactly(Phase.Failed, List.of("a", "b", "c"));
  }

  @Test
  void expressionsWorkOnNodesThatLackTheLabel() {
    var bare = new Candidate("bare", Map.of(), true, false, RDMA, RDMA, null);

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
    var cordoned = new Candidate("drained", GPU_POOL, true, true, RDMA, RDMA, null);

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
    var busy = new Candidate("busy", GPU_POOL, true, false, RDMA, RDMA, "team/training-0");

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
  void badChoicesEndInErrorBeforeAnyPod(String spec, String words) {
    Selection selection = select(spec);
    Verdict verdict = Verdict.unmeasured(selection.findings(), false);

    assertThat(selection.nodes()).isEmpty();
    assertThat(verdict.phase()).isEqualTo(Phase.Error);
    assertThat(verdict.message()).contains(words);
  }
}
