package io.rdmabench.acceptance.lab;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.rdmabench.crds.status.BenchmarkStatus;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Finding.Severity;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.crds.status.TestSummary;
import io.rdmabench.model.json.Json;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Storage tests in runner pods: volumes, a Secret, a node that lacks the modules, and a runner that
 * is killed.
 */
@Tag("lab")
@Order(StorageServer.LAST)
class StorageClusterTest {
  private static final String OBJECTS =
      """
      apiVersion: v1
      kind: List
      items:
      - apiVersion: v1
        kind: Secret
        metadata: {name: login, namespace: rdmabench, labels: {rdmabench.io/storage-test: "true"}}
        stringData: {username: lab, password: "lab,secret"}
      - apiVersion: v1
        kind: Secret
        metadata: {name: wrong-login, namespace: rdmabench, labels: {rdmabench.io/storage-test: "true"}}
        stringData: {username: lab, password: "not,the,secret"}
      - apiVersion: v1
        kind: PersistentVolume
        metadata: {name: over-tcp}
        spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteMany], mountOptions: [vers=3, nolock], nfs: $NFS}
      - apiVersion: v1
        kind: PersistentVolumeClaim
        metadata: {name: over-tcp, namespace: rdmabench, labels: {rdmabench.io/storage-test: "true"}}
        spec: {volumeName: over-tcp, storageClassName: "", accessModes: [ReadWriteMany], resources: {requests: {storage: 1Gi}}}
      """;

  /** The last two keep node1 and node3 busy, each until its runner is killed. */
  private static final String SPEC =
      """
      storageTests:
      - {claim: {name: over-tcp}, clients: [node1], $BRIEF}
      - {nfs: $NFS, clients: [node1, node3], concurrency: AllAtOnce, $BRIEF}
      - {smb: {$SMB, secret: {name: login}}, clients: [node1, node3], $BRIEF}
      - {name: wrong-login, smb: {$SMB, secret: {name: wrong-login}}, clients: [node1], $BRIEF}
      - {iser: {$ISER}, clients: [node1], $BRIEF}
      - {name: formatted, iser: {$ISER, lun: 1, overwrite: {wwid: $FORMATTED}}, clients: [node1]}
      - {name: killed-nvme, nvme: {$NVME}, clients: [node3], $ENDLESS}
      - {name: killed-nfs, nfs: $NFS, clients: [node1], $ENDLESS}
      """
          .replace(
              "$BRIEF",
              "size: 1Mi, duration: 1s, operations: [Read], profiles: [{blockSize: 64Ki}]")
          .replace(
              "$ENDLESS",
              "size: 1Mi, duration: 1h, operations: [Read], profiles: [{blockSize: 4Ki}]");

  @Test
  void provesTheTransportSaysWhatIsMissingAndCleansUpAfterKilledRunners() {
    StorageServer.start();
    String contents = StorageServer.contents();
    String traces = StorageServer.tracesOn("node1") + StorageServer.tracesOn("node3");
    Lab.kubectl("apply", "-f", "-").input(StorageServer.fill(OBJECTS)).run().ok();
    try (var _ =
            (Lab.Change)
                () ->
                    Lab.kubectl("delete", "--wait=false", "-f", "-")
                        .input(StorageServer.fill(OBJECTS))
                        .run()
                        .ok();
        var _ =
            Lab.change(
                "node3",
                "echo 'install rpcrdma /bin/false' >/etc/modprobe.d/lab.conf; mv"
                    + " /lib/modules/*/updates/cifs.ko /root/; busybox xzcat"
                    + " /lib/modules/*/kernel/fs/smb/client/cifs.ko.xz >/lib/modules/$(uname"
                    + " -r)/updates/cifs.ko",
                "rm /etc/modprobe.d/lab.conf; rmmod cifs || true; mv /root/cifs.ko"
                    + " /lib/modules/*/updates/");
        Benchmark benchmark = Benchmark.start("storage", StorageServer.fill(SPEC))) {
      killRunnerDuringFio("node3");
      killRunnerDuringFio("node1");
      benchmark.awaitEnd();

      BenchmarkStatus status = benchmark.status(Phase.Failed);
      assertThat(status.findings())
          .filteredOn(
              finding ->
                  finding.severity() != Severity.Info
                      && !finding.reason().equals("RunnerLost")
                      && finding.test() != null)
          .as(() -> Json.write(status))
          .map(finding -> "%s %s %s".formatted(finding.test(), finding.node(), finding.reason()))
          .containsExactlyInAnyOrder(
              "claim node1 NotOnRdma",
              "nfs node3 RdmaModuleMissing",
              "smb node3 RdmaModuleMissing",
              "wrong-login node1 StorageAccessDenied",
              "formatted node1 OverwriteRefused");
      assertThat(status.findings())
          .map(Finding::reason)
          .contains("RunnerLost")
          .doesNotContain("StorageLeftBehind");
      assertThat(status.tests())
          .filteredOn(test -> test.measurements() == 1)
          .map(TestSummary::name)
          .containsExactly("claim", "nfs", "smb", "iser");
      assertThat(Json.write(status))
          .contains("mlnx-nfsrdma-dkms", "ext2", "CONFIG_CIFS_SMB_DIRECT")
          .doesNotContain(",secret");
      assertThat(benchmark.report("html"))
          .contains("10.77.0.12:/srv/lab/nfs")
          .doesNotContain(",secret");
      assertThat(StorageServer.contents()).isEqualTo(contents);
      await()
          .atMost(Lab.TIMEOUT.dividedBy(5))
          .untilAsserted(
              () ->
                  assertThat(StorageServer.tracesOn("node1") + StorageServer.tracesOn("node3"))
                      .isEqualTo(traces));
    }
  }

  /**
   * With SIGKILL, so that it has no chance to tidy up. It is the parent of the fio that would run
   * for an hour.
   */
  private static void killRunnerDuringFio(String node) {
    Lab.sh(
        node,
        "timeout %d sh -c 'until pgrep -f \"^fio.*runtime=3600000\"; do sleep 2; done' >/tmp/fio.pid; kill -KILL $(ps -o ppid= -p $(head -1 /tmp/fio.pid))"
            .formatted(Lab.TIMEOUT.toSeconds()));
  }
}
