package io.rdmabench.operator.schedule;

import static io.rdmabench.operator.schedule.ManualSchedule.ONE_TEST;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.Pod;
import io.prometheus.client.Collector.MetricFamilySamples.Sample;
import io.rdmabench.crds.schedule.ScheduleStatus;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.operator.ManualCluster;
import io.rdmabench.operator.ManualNode;
import io.rdmabench.operator.ManualRun;
import io.rdmabench.operator.metrics.Scraped;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Each node keeps its own verdict and baseline from one timed run to the next. */
class NightsTest {
  private static final String TIGHT =
      ONE_TEST + ", baseline: {lastPassed: true}, tolerance: {bandwidth: 4%}";

  private final ManualCluster cluster = new ManualCluster();

  @Test
  void aBusyNightEndsNoFaultAndIsNobodyElsesBaseline() {
    List<ManualNode> nodes = cluster.join(100);
    ManualSchedule nightly = ManualSchedule.ofExample(cluster);
    nodes.get(16).share = 0.5;
    ManualRun first = nightly.nextTimedRun();
    first.reaches(Phase.Failed);
    List<Sample> ofFaulty = nightly.scrape().about("n17");
    assertThat(nightly.scrape().series("node_fault", "node")).containsExactly("n17");

    nodes.subList(2, 100).forEach(node -> cluster.startJob(node, "nvidia.com/gpu"));
    assertThat(nightly.nextTimedRun().reaches(Phase.Passed).nodes()).containsExactly("n1", "n2");
    assertThat(nightly.scrape().about("n17")).isEqualTo(ofFaulty);

    cluster.client.resource(first.resource()).delete();
    cluster.startOperator();
    assertThat(nightly.scrape().about("n17")).isEqualTo(ofFaulty);
    assertThat(nightly.scrape().series("node_verdict", "verdict"))
        .filteredOn("Passed"::equals)
        .hasSize(99);
    assertThat(nightly.status().failedNodes()).isOne();
    assertThat(nightly.status().message()).contains("Not passed since a failure: n17.");

    endJobs();
    // Too even for the run to see by itself.
    nodes.forEach(node -> node.share = 0.89);
    ManualRun third = nightly.nextTimedRun();
    assertThat(third.reaches(Phase.Failed).message()).startsWith("Most ports are slower");
    assertThat(third.finding(Reason.NotInBaseline).message())
        .contains("n17")
        .doesNotContain("more");
  }

  @Test
  void aNodeIsComparedWithItsOwnPassAfterThatRunIsPruned() {
    List<ManualNode> nodes = cluster.join(5);
    ManualSchedule nightly =
        ManualSchedule.of(
            cluster, "schedule: '@daily', successfulHistoryLimit: 0, failedHistoryLimit: 0", TIGHT);
    ManualRun first = nightly.nextTimedRun();
    first.reaches(Phase.Passed);
    assertThat(first.finding(Reason.NotInBaseline).message()).contains("No earlier run");
    cluster.startJob(nodes.get(2), "nvidia.com/gpu");
    assertThat(nightly.nextTimedRun().reaches(Phase.Passed).findings())
        .extracting(Finding::reason)
        .doesNotContain("NotInBaseline");
    endJobs();
    nodes.get(2).share = 0.93;

    ManualRun third = nightly.nextTimedRun();
    assertThat(first.exists()).isFalse();
    assertThat(third.reaches(Phase.Failed).summary().suspects()).isEqualTo("n3/mlx5_0");
    assertThat(third.finding(Reason.BelowBaseline).message()).contains(first.name());

    cluster.startJob(nodes.get(2), "nvidia.com/gpu");
    ManualRun fourth = nightly.nextTimedRun();
    fourth.reaches(Phase.Passed);
    assertThat(nightly.status().lastRun())
        .isEqualTo(new ScheduleStatus.LastRun(fourth.name(), Phase.Passed));
    assertThat(nightly.runs())
        .as("one tells of the fault")
        .containsExactly(third.name(), fourth.name());

    endJobs();
    nodes.get(2).share = 1;
    nightly.nextTimedRun().reaches(Phase.Passed);
    assertThat(nightly.scrape().series("node_fault", "node")).isEmpty();
    assertThat(nightly.status().failedNodes()).isNull();
    assertThat(third.exists()).isFalse();
  }

  @Test
  void aFailureThatBlamesNoNodeSurvivesANightWithoutItsNodes() {
    List<ManualNode> nodes = cluster.join(4);
    ManualSchedule nightly = ManualSchedule.of(cluster, "schedule: '@daily'", TIGHT);
    nightly.nextTimedRun().reaches(Phase.Passed);
    nodes.forEach(node -> node.share = 0.93);
    ManualRun slow = nightly.nextTimedRun();
    assertThat(slow.reaches(Phase.Failed).message()).startsWith("Most ports");
    Scraped scraped = nightly.scrape();
    assertThat(scraped.series("benchmark_phase", "benchmark", "trigger", "phase"))
        .containsExactly("nightly Time Failed");
    assertThat(scraped.series("node_fault", "node")).isEmpty();

    nodes.forEach(node -> node.share = 1);
    nodes.subList(2, 4).forEach(node -> cluster.startJob(node, "nvidia.com/gpu"));
    nightly.nextTimedRun().reaches(Phase.Passed);

    assertThat(nightly.scrape().series("node_suspect", "node", "trigger", "reason"))
        .containsExactly("n3 Time BelowBaseline", "n4 Time BelowBaseline");
    assertThat(nightly.scrape().series("node_verdict", "verdict"))
        .containsExactly("Passed", "Passed", "Unknown", "Unknown");
  }

  @Test
  void aReplacedNodeStartsAfresh() {
    List<ManualNode> nodes = cluster.join(5);
    ManualSchedule nightly = ManualSchedule.of(cluster, "schedule: '@daily'", TIGHT);
    nightly.nextTimedRun().reaches(Phase.Passed);
    nodes.getFirst().share = 0.93;
    nightly.nextTimedRun().reaches(Phase.Failed);
    assertThat(nightly.scrape().series("node_fault", "node")).containsOnly("n1");

    cluster.stopOperator();
    nightly.replace(nodes.getFirst());
    cluster.startOperator();

    assertThat(nightly.scrape().about("n1")).isEmpty();
    assertThat(baselines()).containsExactlyInAnyOrder("n2", "n3", "n4", "n5");
    nodes.forEach(node -> node.share = 0.97);
    nodes.getFirst().share = 0.945;
    ManualRun next = nightly.nextTimedRun();
    next.reaches(Phase.Passed);
    assertThat(next.finding(Reason.NotInBaseline).message()).contains("n1");
  }

  @Test
  void aPassThatComparedNothingEndsNoDropAndIsNoBaseline() {
    List<ManualNode> nodes = cluster.join(5);
    ManualSchedule nightly = ManualSchedule.of(cluster, "schedule: '@daily'", TIGHT);
    ManualRun first = nightly.nextTimedRun();
    first.reaches(Phase.Passed);
    nodes.getFirst().share = 0.93;
    nightly.nextTimedRun().reaches(Phase.Failed);
    cluster.tick();

    nightly.replace(nodes.get(1));
    nodes.subList(2, 5).forEach(node -> cluster.startJob(node, "nvidia.com/gpu"));
    nightly.nextTimedRun().reaches(Phase.Passed);
    assertThat(nightly.scrape().series("node_fault", "node", "reason"))
        .containsExactly("n1 BelowBaseline");

    endJobs();
    ManualRun fourth = nightly.nextTimedRun();
    fourth.reaches(Phase.Failed);
    assertThat(fourth.finding(Reason.BelowBaseline).message()).contains("n1", first.name());
    nodes.getFirst().share = 1;
    nightly.nextTimedRun().reaches(Phase.Passed);
    assertThat(nightly.status().failedNodes()).isNull();
  }

  @Test
  void whereNoResourceTellsANodeThatHasLostEveryCardIsNotPlain() {
    cluster.upgrade("1.0.0", "runner.resourceName=");
    ManualNode damaged = cluster.join(4).getFirst();
    cluster.join(1, node -> node.hasCard = false);
    ManualSchedule nightly = ManualSchedule.of(cluster, "schedule: '@daily'", ONE_TEST);
    nightly.nextTimedRun().says(Phase.Passed, "1 node without RDMA");

    damaged.hasCard = false;
    ManualRun second = nightly.nextTimedRun();
    cluster.runUntil(() -> second.status().completionTime() != null);
    assertThat(second.finding(Reason.NodeWithoutRdma).node()).isEqualTo("n5");
    assertThat(nightly.scrape().series("node_verdict", "node", "verdict"))
        .as(second.status().message())
        .contains("n1 Failed");

    nightly.replace(damaged);
    nightly.nextTimedRun().says(Phase.Passed, "2 nodes without RDMA");
  }

  @Test
  void deletingTheBaselinesOrChangingTheTestsStartsAfresh() {
    List<ManualNode> nodes = cluster.join(2);
    ManualSchedule nightly = ManualSchedule.of(cluster, "schedule: '@daily'", TIGHT);
    nightly.nextTimedRun().reaches(Phase.Passed);
    nodes.forEach(node -> node.share = 0.95);
    String remedy = nightly.nextTimedRun().reaches(Phase.Failed).message();

    cluster
        .client
        .configMaps()
        .inNamespace(ManualCluster.NAMESPACE)
        .withLabelSelector(remedy.replaceFirst(".* -l (\\S+) .*", "$1"))
        .delete();
    cluster.startOperator();
    nightly.nextTimedRun().reaches(Phase.Passed);

    nodes.forEach(node -> node.share = 0.9);
    nightly.change("template: {spec: {tests: [{name: other, messageSizes: [2Mi]}]}}");
    ManualRun renewed = nightly.nextTimedRun();
    renewed.reaches(Phase.Passed);
    assertThat(renewed.finding(Reason.NotInBaseline).message()).contains("of this template");
  }

  @Test
  void verdictsThatWereHalfStoredAreStoredAgain() {
    List<ManualNode> nodes = cluster.join(5);
    ManualSchedule nightly =
        ManualSchedule.of(cluster, "schedule: '@daily', failedHistoryLimit: 0", ONE_TEST);
    nodes.getFirst().share = 0.5;
    ManualRun failed = nightly.nextTimedRun();
    cluster.api.fail(
        request -> request.writes() && request.name().endsWith("known-nodes"), 500, "etcd is away");
    failed.reaches(Phase.Failed);
    cluster.tick();

    cluster.startOperator();
    cluster.api.recover();

    assertThat(nightly.scrape().series("node_verdict", "verdict"))
        .containsExactly("Failed", "Passed", "Passed", "Passed", "Passed");
    assertThat(failed.exists()).isTrue();
  }

  private void endJobs() {
    cluster.client.resources(Pod.class).inNamespace("team").delete();
  }

  private List<String> baselines() {
    return cluster.api.all(ConfigMap.class).stream()
        .map(stored -> stored.getMetadata().getLabels())
        .filter(labels -> "baseline".equals(labels.get("rdmabench.io/role")))
        .map(labels -> labels.get("rdmabench.io/node"))
        .toList();
  }
}
