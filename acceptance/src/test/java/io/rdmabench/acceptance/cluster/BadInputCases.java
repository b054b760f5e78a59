package io.rdmabench.acceptance.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.crds.status.BenchmarkStatus;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.finding.Reason;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Mistakes that the schema cannot see. Each ends in Error, with its cause and its remedy. */
class BadInputCases extends Cases {
  @Test
  void anUnknownNode() {
    Machine known = nodes(1).getFirst();
    assertRefused(
        submitSpec("nodes: {names: [%s, gpu-71]}".formatted(known.name)),
        Reason.UnknownNode,
        "gpu-71",
        "kubectl get nodes");
  }

  @Test
  void aResourceThatNoNodeHas() {
    nodes(2);
    assertRefused(
        submit("rails: [{resourceName: example.com/absent}]"),
        Reason.NoNodes,
        "example.com/absent",
        Machine.RDMA_RESOURCE,
        "device plugin");
  }

  @Test
  void aSelectorThatMatchesNothing() {
    nodes(1);
    assertRefused(
        submitSpec("nodes: {selector: {matchLabels: {pool: none}}}"),
        Reason.NoNodes,
        "selector",
        "--show-labels");
  }

  @Test
  void aLeftoverPlaceholder() {
    assertRefused(
        submitSpec("rails: [{match: {device: <changeme>}}]"),
        Reason.InvalidSpec,
        "spec.rails[0].match.device",
        "<changeme>");
  }

  @Test
  void anExpectationThatMatchesNothing() {
    assertRefused(
        submitSpec(
            "tests: [{messageSizes: [64Ki], expect: [{messageSize: 4Mi, minBandwidth: 90%}]}]"),
        Reason.InvalidSpec,
        "expect[0]",
        "4 MiB",
        "64 KiB");
  }

  @Test
  void aPlanThatIsTooLarge() {
    nodes(24);
    String test = "{name: t%d, sweep: {from: 1, to: 1Mi}, queuePairs: [1, 2, 3, 4, 5, 6, 7, 8]}";
    Submission run =
        submit(
            "pattern: {type: AllPairs, crossRail: true}\nrails: [{}, {}, {}, {}]\ntests: [%s, %s]"
                .formatted(test.formatted(1), test.formatted(2)));
    assertRefused(run, Reason.PlanTooLarge, "the limit is", "Ring");
  }

  @Test
  void anUnknownDevice() {
    nodes(2);
    BenchmarkStatus status = submit("rails: [{match: {device: mlx5_9}}]").reaches(Phase.Error);
    assertThat(finding(status, Reason.UnknownDevice).message())
        .contains("mlx5_9", "mlx5_0", "mlx5_1");
  }

  private static void assertRefused(Submission run, Reason reason, String... words) {
    BenchmarkStatus status = run.reaches(Phase.Error);
    assertThat(status.message()).contains(words).contains(finding(status, reason).remedy());
    assertThat(conditions(status)).isEqualTo(Map.of("Complete", "True", "Passed", "Unknown"));
    assertThat(run.roles()).as("no runner was started").doesNotContain("runner", "state");
  }
}
