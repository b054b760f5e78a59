package io.rdmabench.acceptance.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Volume;
import io.rdmabench.crds.status.BenchmarkStatus;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.json.Json;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What the operator allows a storage test, and what it gives its pods. */
class StorageCases extends Cases {

  @Test
  void measuresAllClientsAtOnceAndPutsNoCredentialsInAPod() {
    List<Machine> machines = nodes(2);
    cluster.create(secret("offered", "true"));
    Submission run =
        submit(
            "storageTests: [{smb: {server: 192.0.2.7, share: a, secret: {name: %s-offered}}, concurrency: AllAtOnce, profiles: [{depth: 8}]}]"
                .formatted(id));

    BenchmarkStatus status = run.reaches(Phase.Passed);
    assertThat(status.summary().bandwidth()).isEqualTo("40 Gb/s");
    assertThat(status.tests().getFirst().measurements()).isEqualTo(4);
    Pod pod = machines.getFirst().pods.getFirst();
    assertThat(pod.getSpec().getVolumes())
        .map(Volume::getName)
        .contains("records", "test-smb")
        .doesNotContain("node");
    assertThat(Json.write(pod)).doesNotContain("hunter2");
  }

  @Test
  void refusesWhatWasNotOfferedBeforeAnyPodStarts() {
    List<Machine> machines = nodes(2);
    cluster.create(secret("private", "false"));
    cluster.create(
        """
        apiVersion: v1
        kind: PersistentVolumeClaim
        metadata: {name: %s-single, namespace: rdmabench, labels: {rdmabench.io/storage-test: "true"}}
        spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
        ---
        apiVersion: storage.k8s.io/v1
        kind: StorageClass
        metadata: {name: %1$s-private}
        provisioner: example.com/csi
        ---
        apiVersion: storage.k8s.io/v1
        kind: StorageClass
        metadata: {name: %1$s-retaining, labels: {rdmabench.io/storage-test: "true"}}
        provisioner: example.com/csi
        reclaimPolicy: Retain
        """
            .formatted(id));

    BenchmarkStatus status =
        submit(
                """
                storageTests:
                - {smb: {server: 192.0.2.7, share: a, secret: {name: %1$s-private}}}
                - {name: absent, claim: {name: %1$s-absent}}
                - {claim: {name: %1$s-single}}
                - {storageClass: {name: %1$s-private}}
                - {name: retaining, storageClass: {name: %1$s-retaining}}
                """
                    .formatted(id))
            .reaches(Phase.Error);

    assertThat(status.findings())
        .map(Finding::message)
        .satisfiesExactly(
            secret -> assertThat(secret).contains("kubectl label --namespace rdmabench secret"),
            absent -> assertThat(absent).contains("no persistentvolumeclaim"),
            single -> assertThat(single).contains("not ReadWriteMany"),
            storageClass -> assertThat(storageClass).contains("kubectl label storageclass"),
            retaining -> assertThat(retaining).contains("retains its volumes"));
    assertThat(machines).allMatch(machine -> machine.pods.isEmpty());
  }

  @Test
  void refusesAClassWithAnAvailableVolumeBeforeAnyClaimCanBindIt() {
    nodes(2);
    cluster.create(offeredClass());
    cluster.create(volume("other", "storageClassName: %s-other".formatted(id)));
    cluster.create(
        volume(
            "reserved",
            "storageClassName: %s, claimRef: {namespace: a, name: theirs}".formatted(id)));
    String spec = "storageTests: [{storageClass: {name: %s}}]".formatted(id);
    Submission accepted = submit(spec);
    accepted.reaches(Phase.Starting);
    accepted.cancel();
    cluster.create(volume("free", "storageClassName: " + id));
    Submission refused = submit(spec);

    assertThat(refused.reaches(Phase.Error).message()).contains("has an Available volume");
    assertThat(refused.pods()).isEmpty();
  }

  @Test
  void refusesKindsOfTargetThatTheChartDoesNotAllow() {
    BenchmarkStatus status =
        submit(
                "storageTests: [{nvme: {server: 192.0.2.7, subsystem: nqn.x}}, {directory: {path:"
                    + " /etc}}]")
            .reaches(Phase.Error);

    assertThat(status.findings())
        .map(Finding::message)
        .satisfiesExactly(
            nvme -> assertThat(nvme).contains("Add nvme to the chart's storage.allowedTargets"),
            directory -> assertThat(directory).contains("it is for rdmabench run"));
  }

  private String offeredClass() {
    return """
    apiVersion: storage.k8s.io/v1
    kind: StorageClass
    metadata: {name: %s, labels: {rdmabench.io/storage-test: "true"}}
    provisioner: example.com/csi
    """
        .formatted(id);
  }

  private String volume(String name, String fields) {
    return """
    apiVersion: v1
    kind: PersistentVolume
    metadata: {name: %s-%s}
    spec: {capacity: {storage: 9Gi}, accessModes: [ReadWriteOnce], nfs: {server: 192.0.2.7, path: /a}, %s}
    """
        .formatted(id, name, fields);
  }

  private String secret(String name, String offered) {
    return """
    apiVersion: v1
    kind: Secret
    metadata: {name: %s-%s, namespace: rdmabench, labels: {rdmabench.io/storage-test: "%s"}}
    stringData: {username: a, password: hunter2}
    """
        .formatted(id, name, offered);
  }
}
