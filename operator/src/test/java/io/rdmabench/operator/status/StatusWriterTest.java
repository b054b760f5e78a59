package io.rdmabench.operator.status;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.status.BenchmarkStatus;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.operator.ApiRequest;
import io.rdmabench.operator.ManualCluster;
import io.rdmabench.operator.ManualNode;
import io.rdmabench.operator.ManualRun;
import io.rdmabench.operator.store.RunObjects;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What the operator writes to a benchmark's status, and when. */
class StatusWriterTest {
  private final ManualCluster cluster = new ManualCluster();

  @Test
  void aPhaseIsTheFirstThingWritten() {
    cluster.join(2);
    cluster.submit("run", "");
    int before = cluster.api.writes().size();

    cluster.tick();

    assertThat(cluster.api.writes().get(before).body().at("/status/phase").asText())
        .isEqualTo("Queued");
  }

  @Test
  void benchmarksHaveAPhaseWhileThePodsCannotBeListed() {
    cluster.join(2);
    cluster.api.fail(request -> request.is("GET", "pods"), 504, "timed out");
    cluster.startOperator();
    List<ManualRun> runs = List.of(cluster.submit("one", ""), cluster.submit("two", ""));

    cluster.runFor(ofMinutes(3));

    for (ManualRun run : runs) {
      assertThat(run.status().phase()).isEqualTo(Phase.Queued);
      assertThat(run.status().message()).contains("list the cluster's pods");
      assertThat(run.roles()).as("no node may be taken for free").isEmpty();
    }
  }

  @Test
  void benchmarksHaveAPhaseWhileNoReadIsAnswered() {
    cluster.join(2);
    List<ManualRun> runs = List.of(cluster.submit("one", ""), cluster.submit("two", ""));
    cluster.api.drop(request -> !request.writes());

    cluster.runFor(ofMinutes(3));

    assertThat(runs).allMatch(run -> run.status().phase() == Phase.Queued);
    cluster.api.recover();
    runs.forEach(run -> run.reaches(Phase.Passed));
  }

  @Test
  void eachPhaseHasOneEventAndAFailureWarns() {
    List<ManualNode> nodes = cluster.join(4);
    ManualRun healthy = cluster.submit("healthy", "");
    healthy.reaches(Phase.Passed);
    nodes.getLast().share = 0.5;
    ManualRun slow = cluster.submit("slow", "");
    slow.reaches(Phase.Failed);

    assertThat(healthy.events())
        .containsExactly("Normal Queued", "Normal Starting", "Normal Running", "Normal Passed");
    assertThat(slow.events()).endsWith("Warning Failed");
  }

  @Test
  void aRunThatWaitsWritesNothing() {
    cluster.startJob(cluster.join(2).getFirst(), "nvidia.com/gpu");
    cluster.submit("run", "nodes: {whenBusy: Wait}").says(Phase.Queued, "job-n1");
    List<ApiRequest> before = cluster.api.writes();

    cluster.runFor(ofMinutes(2));

    assertThat(cluster.api.writes()).isEqualTo(before);
  }

  @Test
  void progressIsWrittenAtMostOnceASecond() {
    cluster.join(2);
    ManualRun run = cluster.submit("run", "");
    var writer = new StatusWriter(cluster.client, cluster.clock, run.ref());
    writer.write(run.resource(), queued(run, "first"));

    writer.write(run.resource(), queued(run, "second"));
    assertThat(run.status().message()).isEqualTo("first");
    cluster.clock.advance(ofSeconds(1));
    writer.write(run.resource(), queued(run, "third"));
    assertThat(run.status().message()).isEqualTo("third");
  }

  @Test
  void aNewOperatorWithAStaleCacheUndoesNoVerdict() {
    cluster.join(2);
    ManualRun run = cluster.submit("run", "");
    RdmaBenchmark withoutPhase = run.resource();
    run.reaches(Phase.Running);
    RdmaBenchmark running = run.resource();
    BenchmarkStatus verdict = run.reaches(Phase.Passed);
    run.leavesNoRunner();

    for (RdmaBenchmark stale : List.of(withoutPhase, running)) {
      cluster.startOperator();
      cluster.pass(stale);
      assertThat(run.status()).isEqualTo(verdict);
    }
  }

  private BenchmarkStatus queued(ManualRun run, String message) {
    return new StatusBuilder(
            run.status(), null, List.of(), null, Map.of(), null, cluster.clock.instant())
        .build(message, null, new RunObjects(cluster.client, run.ref()).resultsRef());
  }
}
