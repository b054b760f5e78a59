package io.rdmabench.operator;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.protocol.RunnerLog;
import io.rdmabench.model.store.RunRef.Role;
import io.rdmabench.operator.pods.RunnerPods;
import io.rdmabench.operator.store.RunObjects;
import org.junit.jupiter.api.Test;

/** What the operator does to keep a storage test from harming data or leaving anything behind. */
class RunStorageTest {
  private static final String NFS = "storageTests: [{nfs: {server: 192.0.2.7, path: /a}}]";

  private final ManualCluster cluster =
      new ManualCluster("storage.allowedTargets={nfs,storageClass}");

  @Test
  void aRunnerThatHangsIsRemovedSoThatItsCleanUpCanRun() {
    ManualRun run = cancelWhileItsRunnerHangs();
    assertThat(run.pods()).singleElement().matches(RunnerPods::isCleanUp);

    endCleanUp(run, "Succeeded", 0);

    assertThat(run.reaches(Phase.Cancelled).findings())
        .map(Finding::reason)
        .contains("RunnerLost")
        .doesNotContain("StorageLeftBehind");
    assertThat(
            new RunObjects(cluster.client, run.ref())
                .stored()
                .documents(Role.LOGS, RunnerLog.class))
        .containsExactly(new RunnerLog("n1", "It ran.\n", false));
    run.leavesNoRunner();
  }

  @Test
  void aCleanUpThatFailsAfterACancelIsAFinding() {
    ManualRun run = cancelWhileItsRunnerHangs();

    endCleanUp(run, "Failed", 1);

    run.reaches(Phase.Cancelled);
    assertThat(run.finding(Reason.StorageLeftBehind).message()).contains("n1", "It said why.");
  }

  @Test
  void aCleanUpThatNeverEndsAfterACancelIsAFinding() {
    ManualRun run = cancelWhileItsRunnerHangs();

    run.reaches(Phase.Cancelled);

    assertThat(run.finding(Reason.StorageLeftBehind).message()).contains("did not finish in time");
  }

  @Test
  void aClientThatBecomesBusyIsWaitedForAndGetsNoSecondPod() {
    ManualNode node = cluster.join(1).getFirst();
    ManualRun run = cluster.submit("run", NFS);
    run.reaches(Phase.Running);
    node.hangs = true;
    cluster.startJob(node, "nvidia.com/gpu");

    run.says(Phase.Running, "Cleaning up after the runner on n1");
    assertThat(run.pods()).hasSize(1).noneMatch(RunnerPods::isCleanUp);
    node.hangs = false;

    assertThat(run.reaches(Phase.Error).findings())
        .map(Finding::reason)
        .doesNotContain("StorageLeftBehind");
  }

  @Test
  void refusesAClassWhoseVolumeBecameAvailableInTheQueue() {
    Pod job = cluster.startJob(cluster.join(2).getFirst(), "nvidia.com/gpu");
    create(
        """
        apiVersion: storage.k8s.io/v1
        kind: StorageClass
        metadata: {name: fast, labels: {rdmabench.io/storage-test: "true"}}
        """);
    ManualRun run =
        cluster.submit(
            "run", "nodes: {whenBusy: Wait}, storageTests: [{storageClass: {name: fast}}]");
    run.says(Phase.Queued, "to leave n1");

    create(
        """
        apiVersion: v1
        kind: PersistentVolume
        metadata: {name: theirs, annotations: {volume.beta.kubernetes.io/storage-class: fast}}
        spec: {accessModes: [ReadWriteOnce]}
        """);
    cluster.patch(job, "{\"status\": {\"phase\": \"Succeeded\"}}");

    run.says(Phase.Error, "fast has an Available volume");
    assertThat(cluster.api.writes())
        .noneMatch(
            write ->
                write.plural().equals("pods") && ManualCluster.NAMESPACE.equals(write.namespace()));
  }

  private ManualRun cancelWhileItsRunnerHangs() {
    ManualNode node = cluster.join(1).getFirst();
    ManualRun run = cluster.submit("run", NFS);
    run.reaches(Phase.Running);
    node.hangs = true;
    run.cancel();
    run.says(Phase.Running, "Cleaning up after the runner on n1");
    return run;
  }

  private void endCleanUp(ManualRun run, String phase, int exitCode) {
    cluster
        .client
        .resource(run.pods().getFirst())
        .subresource("status")
        .patch(
            PatchContext.of(PatchType.JSON_MERGE),
            """
            {"status": {"phase": "%s", "containerStatuses": [
              {"name": "runner", "state": {"terminated": {"exitCode": %d, "message": "It said why."}}}]}}
            """
                .formatted(phase, exitCode));
  }

  private void create(String yaml) {
    cluster.client.resource(yaml).create();
  }
}
