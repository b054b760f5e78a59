package io.rdmabench.operator.queue;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Pod;
import io.rdmabench.crds.status.BenchmarkStatus;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.operator.ManualCluster;
import io.rdmabench.operator.ManualNode;
import io.rdmabench.operator.ManualRun;
import java.util.List;
import org.junit.jupiter.api.Test;

/** In which order benchmarks get their nodes. */
class RunQueueTest {
  private final ManualCluster cluster = new ManualCluster();

  @Test
  void noBenchmarkOvertakesAnEarlierOneThatWantsItsNodes() {
    List<ManualNode> nodes = cluster.join(6);
    nodes.getFirst().stalls = true;
    ManualRun first = submit("z", "n1, n2");
    ManualRun second = submit("second", "n2, n3");
    ManualRun third = submit("after-it", "n3, n4");

    submit("w", "n5, n6").reaches(Phase.Passed);
    second.says(Phase.Queued, "benchmark z.");
    third.says(Phase.Queued, "benchmark second.");
    nodes.getFirst().stalls = false;

    third.reaches(Phase.Passed);
    assertInOrder(first, second);
    assertInOrder(second, third);
  }

  @Test
  void aNewOperatorLetsNobodyOntoTheNodesOfARunThatItHasNotReadYet() {
    List<ManualNode> nodes = cluster.join(2, node -> node.stalls = true);
    ManualRun running = submit("z", "n1, n2");
    running.reaches(Phase.Running);
    ManualRun waiting = submit("a", "n1, n2");

    cluster.startOperator();
    cluster.runFor(ofSeconds(5));

    assertThat(waiting.roles()).isEmpty();
    nodes.forEach(node -> node.stalls = false);
    waiting.reaches(Phase.Passed);
    assertInOrder(running, waiting);
  }

  @Test
  void timeInTheQueueIsNoPartOfTheTimeout() {
    Pod job = cluster.startJob(cluster.join(2).getFirst(), "nvidia.com/gpu");
    ManualRun run = cluster.submit("run", "nodes: {whenBusy: Wait}, timeout: 1m");
    cluster.runFor(ofMinutes(10));
    assertThat(run.status().message()).contains("team/job-n1");

    cluster.patch(job, "{\"status\": {\"phase\": \"Succeeded\"}}");

    assertThat(run.reaches(Phase.Passed).nodes()).hasSize(2);
  }

  @Test
  void aNodeThatGoesDownWhileItIsWaitedForEndsTheWait() {
    ManualNode busy = cluster.join(3).getFirst();
    cluster.startJob(busy, "nvidia.com/gpu");
    ManualRun run = cluster.submit("run", "nodes: {whenBusy: Wait}");
    run.says(Phase.Queued, "to leave n1");

    cluster.patch(
        busy.node(),
        "{\"status\": {\"conditions\": [{\"type\": \"Ready\", \"status\": \"Unknown\"}]}}");
    cluster.runFor(ofSeconds(11));

    assertThat(run.status().phase()).isNotEqualTo(Phase.Queued);
    run.reaches(Phase.Failed);
    assertThat(run.finding(Reason.NodeNotReady).node()).isEqualTo(busy.name);
  }

  @Test
  void aCancelledBenchmarkGivesUpItsPlace() {
    cluster.startJob(cluster.join(3).getFirst(), "nvidia.com/gpu");
    ManualRun blocking = cluster.submit("a", "nodes: {whenBusy: Wait}");
    ManualRun behind = submit("b", "n2, n3");
    behind.says(Phase.Queued, "benchmark a.");

    blocking.cancel();

    behind.reaches(Phase.Passed);
    assertThat(blocking.status().phase()).isEqualTo(Phase.Cancelled);
    assertThat(blocking.roles()).doesNotContain("ledger", "runner");
  }

  /** Each is created a second after the last, so that no name decides. */
  private ManualRun submit(String name, String nodes) {
    cluster.clock.advance(ofSeconds(1));
    return cluster.submit(name, "nodes: {names: [%s]}".formatted(nodes));
  }

  private static void assertInOrder(ManualRun earlier, ManualRun later) {
    BenchmarkStatus ended = earlier.reaches(Phase.Passed);
    assertThat(later.status().startTime()).isGreaterThanOrEqualTo(ended.completionTime());
  }
}
