package io.rdmabench.acceptance.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.crds.status.BenchmarkStatus;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.crds.status.TestSummary;
import io.rdmabench.model.finding.Reason;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Runs that are compared with an earlier one. */
class BaselineCases extends Cases {
  @Test
  void aDropNamesThePortUnlessMostHaveIt() {
    List<Machine> nodes = nodes(3);
    Machine faded = nodes.getFirst();
    Submission baseline = submit(ONE_TEST);
    baseline.reaches(Phase.Passed);

    faded.slowDevices.put("mlx5_1", 0.92);
    String against =
        "%s\ntolerance: {bandwidth: 4%%}\nbaseline: {name: %s}"
            .formatted(ONE_TEST, baseline.name());
    BenchmarkStatus status = submit("labelVerdict: true", against).reaches(Phase.Failed);
    Finding drop = finding(status, Reason.BelowBaseline);
    assertThat(drop)
        .extracting(Finding::node, Finding::device, Finding::peer)
        .containsExactly(faded.name, "mlx5_1", null);
    assertThat(drop.message()).contains(baseline.name()).containsPattern("38\\d.* → 35\\d");
    assertThat(status.tests()).extracting(TestSummary::phase).containsExactly(Phase.Failed);
    assertThat(nodes)
        .extracting(node -> nodeOf(node).getMetadata().getLabels().get("rdmabench.io/verdict"))
        .containsExactly("Failed", "Passed", "Passed");

    nodes.forEach(node -> node.slowDevices.putAll(Map.of("mlx5_0", 0.89, "mlx5_1", 0.89)));
    status = submit(against).reaches(Phase.Failed);
    assertThat(finding(status, Reason.BelowBaseline).message()).startsWith("Most ports");
    assertThat(status.summary().suspects()).isNull();
  }

  @Test
  void whatTheBaselineLacksIsSaid() {
    nodes(2);
    Submission baseline = submit(ONE_TEST);
    // Both are created before the baseline ends, and wait behind it.
    Submission partly =
        submit(
            "tests: [{messageSizes: [1Mi, 2Mi], queuePairs: [4]}]\nbaseline: {name: %s}"
                .formatted(baseline.name()));
    Submission disjoint =
        submit("tests: [{measure: Latency}]\nbaseline: {name: %s}".formatted(baseline.name()));

    assertThat(finding(partly.reaches(Phase.Passed), Reason.NotInBaseline).message())
        .contains("2 MiB");
    assertThat(finding(disjoint.reaches(Phase.Error), Reason.BaselineUnusable).message())
        .contains("shares no measurement");
  }

  @Test
  void aBaselineThatHasNotEndedInTimeIsAnError() {
    List<Machine> nodes = nodes(4);
    nodes.getFirst().stalls = true;
    Submission unfinished = submitOn(nodes.get(0), nodes.get(1));
    unfinished.reaches(Phase.Running);
    submitSpec(
            "nodes: {names: %s}\nbaseline: {name: %s}"
                .formatted(names(nodes.subList(2, 4)), unfinished.name()))
        .says(Phase.Error, "has not ended: it is Running");
    unfinished.cancel();
  }

  @Test
  void aBaselineThatCanNeverServeIsRefusedBeforeAnyPodStarts() {
    Machine node = nodes(2).getFirst();
    Submission missing = submit("baseline: {name: last-week}");
    missing.says(Phase.Error, "The baseline last-week does not exist.");
    submit("baseline: {name: %s}".formatted(missing.name())).says(Phase.Error, "measured nothing");
    submit("baseline: {name: %s-b3}".formatted(id)).says(Phase.Error, "this benchmark itself");
    submit("baseline: {lastPassed: true}").says(Phase.Error, "only in a schedule's template");
    assertThat(node.pods).isEmpty();
  }
}
