package io.rdmabench.operator;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.store.Benchmarks;
import io.rdmabench.model.store.RunRef.Role;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** Runs that lose their operator or their API server. */
class RunOutagesTest {
  private static final String ONE_TEST = "timeout: 30m, tests: [{messageSizes: [1Mi]}]";
  private static final int RING_OF_FOUR = 8;
  private static final String WEBHOOK = "failed calling webhook \"guard\"";

  private final ManualCluster cluster = new ManualCluster();

  @Test
  void aRoundGetsItsWholeTimeAgainWhenTheApiServerReturns() {
    List<ManualNode> nodes = cluster.join(4, node -> node.stalls = true);
    ManualRun run = cluster.submit("run", ONE_TEST);
    run.reaches(Phase.Running);

    cluster.setApiServerAway(true);
    cluster.runFor(ofMinutes(10));
    cluster.setApiServerAway(false);
    cluster.runFor(ofSeconds(15));
    nodes.forEach(node -> node.stalls = false);

    run.reaches(Phase.Passed);
    run.measuredEachOnce(RING_OF_FOUR);
    run.leavesNoRunner();
  }

  @Test
  void aRoundGetsItsWholeTimeAgainWhenTheOperatorReturns() {
    List<ManualNode> nodes = cluster.join(4, node -> node.stalls = true);
    ManualRun run = cluster.submit("run", ONE_TEST);
    String startTime = run.reaches(Phase.Running).startTime();

    cluster.stopOperator();
    cluster.runFor(ofMinutes(10));
    cluster.startOperator();
    cluster.runFor(ofSeconds(15));
    nodes.forEach(node -> node.stalls = false);

    assertThat(run.reaches(Phase.Passed).startTime()).isEqualTo(startTime);
    run.measuredEachOnce(RING_OF_FOUR);
  }

  @Test
  void aPodThatIsCreatedAfterSevenMinutesGetsItsWholeTimeToStart() {
    ManualNode late = cluster.join(3).getLast();
    late.hangs = true;
    var allowed = new AtomicInteger(2);
    cluster.api.fail(
        request -> request.is("POST", "pods") && allowed.decrementAndGet() < 0, 500, WEBHOOK);
    ManualRun run = cluster.submit("run", "tests: [{messageSizes: [1Mi]}]");
    cluster.runFor(ofMinutes(7));
    assertThat(run.pods()).hasSize(2);
    cluster.api.recover();
    cluster.runFor(ofMinutes(4));
    late.hangs = false;

    run.reaches(Phase.Passed);
  }

  @Test
  void anOperatorKilledBeforeAnyOneOfItsWritesGoesOnFromThere() {
    int survived = 0;
    while (isKilledAfter(survived)) {
      survived++;
    }
    assertThat(survived).as("the writes of a run with retests").isGreaterThan(20);
  }

  /** Says whether the run took more writes than these. */
  private static boolean isKilledAfter(int writes) {
    var cluster = new ManualCluster();
    cluster.join(4).getLast().share = 0.5;
    ManualRun run = cluster.submit("run", ONE_TEST);
    var left = new AtomicInteger(writes);
    cluster.api.drop(request -> isOperators(request) && left.decrementAndGet() < 0);
    cluster.runUntil(
        () -> left.get() < 0 || (Benchmarks.hasEnded(run.resource()) && run.pods().isEmpty()));
    cluster.api.recover();
    cluster.startOperator();

    assertThat(run.reaches(Phase.Failed).summary().suspects()).isEqualTo("n4/mlx5_0");
    run.measuredEachOnce(RING_OF_FOUR);
    run.leavesNoRunner();
    assertThat(run.roles()).contains("findings", "digest");
    assertThat(cluster.api.writes()).filteredOn(write -> write.is("POST", "pods")).hasSize(4);
    return left.get() < 0;
  }

  private static boolean isOperators(ApiRequest request) {
    return request.writes()
        && !request.is("PATCH", "pods")
        && !request.name().matches(".*-(state|results)-.*");
  }

  @Test
  void aWebhookThatStaysDownIsNamedAndEndsTheRunAtItsTimeout() {
    cluster.join(2);
    cluster.api.fail(request -> request.is("POST", "pods"), 500, WEBHOOK);
    ManualRun run = cluster.submit("run", "timeout: 10m");

    run.says(Phase.Starting, WEBHOOK);
    run.says(Phase.Error, WEBHOOK);
    assertThat(run.took()).isBetween(ofMinutes(10), ofMinutes(10).plusSeconds(2));
    run.leavesNoRunner();
  }

  @Test
  void aWebhookThatComesBackCostsOnlyTime() {
    cluster.join(2);
    cluster.api.fail(request -> request.is("POST", "pods"), 500, WEBHOOK);
    ManualRun run = cluster.submit("run", ONE_TEST);
    cluster.runFor(ofMinutes(2));
    cluster.api.recover();

    run.reaches(Phase.Passed);
  }

  @Test
  void aQueuedRunRetriesErrorsForFiveMinutes() {
    cluster.join(2);
    cluster.api.fail(request -> request.is("POST", "configmaps"), 500, WEBHOOK);
    ManualRun run = cluster.submit("run", "");

    cluster.runFor(ofMinutes(5));
    assertThat(run.status().phase()).isEqualTo(Phase.Queued);
    assertThat(run.status().message()).contains(WEBHOOK);
    cluster.runFor(ofSeconds(5));
    assertThat(run.status().phase()).isEqualTo(Phase.Error);
  }

  @Test
  void theRefusalsOfAnApiServerThatHasJustStartedEndNoRun() {
    cluster.join(4);
    ManualRun run = cluster.submit("run", ONE_TEST);
    run.reaches(Phase.Running);
    cluster.api.fail(_ -> true, 403, "forbidden");
    cluster.runFor(ofSeconds(15));
    cluster.api.recover();

    run.reaches(Phase.Passed);
    run.measuredEachOnce(RING_OF_FOUR);
  }

  @Test
  void aRunKeepsTheValuesThatItBeganWith() {
    String smallMessages = "tests: [{messageSizes: [4Ki]}]";
    cluster.join(4).getLast().share = 0.5;
    ManualRun run = cluster.submit("run", smallMessages);
    run.reaches(Phase.Running);
    cluster.upgrade(cluster.operator().version, "tolerance.bandwidth=90%");

    run.reaches(Phase.Failed);
    cluster.submit("next", smallMessages).reaches(Phase.Passed);
  }

  @Test
  void anotherVersionJudgesNoRunThatItDidNotBeginAndKeepsItsResults() {
    cluster.join(4, node -> node.stalls = true);
    ManualRun run = cluster.submit("run", ONE_TEST);
    run.reaches(Phase.Running);
    ManualRun queued = cluster.submit("waiting", ONE_TEST);
    queued.says(Phase.Queued, "run");
    List<Measurement> measured = run.measurements();

    cluster.upgrade("2.0.0");

    assertThat(run.reaches(Phase.Error).resultsRef()).isNotNull();
    assertThat(run.finding(Reason.Aborted).message()).contains("2.0.0");
    assertThat(run.finding(Reason.Aborted).remedy()).contains("rerun run");
    assertThat(run.measurements()).isNotEmpty().isEqualTo(measured);
    run.leavesNoRunner();
    queued.reaches(Phase.Running);
  }

  @Test
  void aCheckpointThatNamesNoVersionIsAnotherVersions() {
    cluster.join(2);
    ManualRun run = cluster.submit("run", ONE_TEST);
    run.reaches(Phase.Running);
    ConfigMap checkpoint =
        cluster
            .client
            .configMaps()
            .inNamespace(ManualCluster.NAMESPACE)
            .withName(run.ref().name(Role.CHECKPOINT))
            .require();
    cluster.patch(checkpoint, "{\"data\": {\"operator-version\": null, \"policy.json\": \"[]\"}}");

    cluster.startOperator();

    run.says(Phase.Error, "cannot finish what another began");
  }
}
