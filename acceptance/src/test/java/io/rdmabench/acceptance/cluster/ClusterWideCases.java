package io.rdmabench.acceptance.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.acceptance.LongTest;
import io.rdmabench.crds.status.BenchmarkStatus;
import io.rdmabench.crds.status.Phase;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** Cases that would disturb any other. */
@Isolated
class ClusterWideCases extends Cases {
  @Test
  void aKilledOperatorGoesOnWithTheRunAndKeepsTheQueue() {
    List<Machine> nodes = nodes(3);
    nodes.getFirst().stalls = true;
    cluster.kubectl("apply", "-f", "examples/rdmabenchmark.yaml");
    var example = new Submission(cluster, "fabric");
    String startTime = example.reaches(Phase.Running).startTime();
    nodes.getFirst().awaitStall();
    Submission next = submit("");
    next.says(Phase.Queued, "fabric");

    cluster.operator().close();
    nodes.getFirst().stalls = false;
    cluster.startOperator();

    BenchmarkStatus status = example.reaches(Phase.Passed);
    assertThat(status.startTime()).isEqualTo(startTime);
    assertThat(example.measurements())
        .as("3 nodes, 2 neighbours, 2 rails and 3 tests, each once")
        .hasSize(36);
    assertThat(next.reaches(Phase.Passed).startTime())
        .isGreaterThanOrEqualTo(status.completionTime());
    assertThat(nodes).allSatisfy(node -> assertThat(node.pods).as("one for each run").hasSize(2));
  }

  @Test
  void schedulesCatchUpOnWhatHappenedWhileTheOperatorWasAway() {
    List<Machine> nodes = nodes(3);
    Submission earlier = submit(ONE_TEST);
    earlier.reaches(Phase.Passed);
    Recurring watching = schedule("onNodeChange: {delaySeconds: 0}", "");
    watching.says("No node is waiting");
    Supplier<List<String>> series =
        () ->
            cluster
                .operator()
                .get("/metrics")
                .lines()
                .filter(line -> line.contains('"' + earlier.name() + '"'))
                .sorted()
                .toList();
    Eventually.holds(
        () -> assertThat(series.get()).anyMatch(line -> line.startsWith("rdmabench_port_")));
    List<String> before = series.get();

    cluster.operator().close();
    reboot(nodes.getLast());
    Recurring late = schedule("schedule: '@yearly'", "");
    assertThat(late.get().getStatus().observedGeneration()).isEqualTo(-1);
    assertThat(ArgoHealth.of(late.get())).isEqualTo("Progressing");
    Recurring tooLate = schedule("schedule: '@yearly', startingDeadlineSeconds: 10", "");
    for (Recurring schedule : List.of(late, tooLate)) {
      cluster.kubectl(
          "patch",
          "rdmabenchmarkschedule",
          schedule.name(),
          "--subresource=status",
          "--type=merge",
          "--patch={\"status\": {\"lastScheduleTime\": \"2001-01-01T00:00:00Z\"}}");
    }
    cluster.startOperator();

    assertThat(watching.nextRun().reaches(Phase.Passed).nodes()).startsWith(nodes.getLast().name);
    late.nextRun().reaches(Phase.Passed);
    assertThat(late.runs())
        .as("one for all the years")
        .singleElement()
        .asString()
        .endsWith("0101-000000");
    tooLate.says("could not start within 10 s");
    assertThat(tooLate.runs()).isEmpty();
    assertThat(series.get()).isEqualTo(before);
  }

  @Test
  @LongTest
  void twoHundredAtOnceTakeTheirTurnsOnTheirNodes() {
    List<Machine> nodes = nodes(20);
    Map<List<Machine>, List<Submission>> byPair = new LinkedHashMap<>();
    for (int i = 0; i < 200; i++) {
      List<Machine> pair = nodes.subList(i % 10 * 2, i % 10 * 2 + 2);
      byPair
          .computeIfAbsent(pair, _ -> new ArrayList<>())
          .add(
              cluster.submit(
                  "%s-%03d".formatted(id, i),
                  "nodes: {names: %s}\n%s".formatted(names(pair), ONE_TEST)));
    }

    for (int turn = 0; turn < 20; turn++) {
      for (List<Submission> runs : byPair.values()) {
        BenchmarkStatus status = runs.get(turn).reaches(Phase.Passed);
        if (turn > 0) {
          assertThat(status.startTime())
              .isGreaterThanOrEqualTo(runs.get(turn - 1).status().completionTime());
        }
      }
    }
    for (Submission run : byPair.values().stream().flatMap(List::stream).toList()) {
      run.measuredEachOnce(4);
      run.leavesNoRunner();
      run.delete();
    }
    assertThat(nodes).allSatisfy(node -> assertThat(node.pods).hasSize(20));
  }

  @Test
  void podSecuritysRefusalComesWithTheLabelThatLiftsIt() {
    nodes(2);
    String label = "pod-security.kubernetes.io/enforce";
    cluster.kubectl(
        "label", "namespace", SimulatedCluster.NAMESPACE, label + "=baseline", "--overwrite");
    try {
      Submission refused = submit("");
      refused.says(Phase.Error, "kubectl label namespace rdmabench " + label + "=privileged");
      Eventually.holds(() -> assertThat(refused.roles()).doesNotContain("token"));
    } finally {
      cluster.kubectl(
          "label", "namespace", SimulatedCluster.NAMESPACE, label + "=privileged", "--overwrite");
    }
  }
}
