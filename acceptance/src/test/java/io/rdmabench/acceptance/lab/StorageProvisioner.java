package io.rdmabench.acceptance.lab;

import static java.util.function.Predicate.not;
import static org.awaitility.Awaitility.await;

import java.time.Duration;

/**
 * The storage class over-rdma. The lab has no CSI driver, so this makes a claim's volume as one
 * would: once the claim is there, and for it alone.
 */
final class StorageProvisioner implements AutoCloseable {
  private static final String CLASS =
      """
      apiVersion: storage.k8s.io/v1
      kind: StorageClass
      metadata: {name: over-rdma, labels: {rdmabench.io/storage-test: "true"}}
      provisioner: rdmabench.io/lab
      """;
  private static final String VOLUME =
      """
      apiVersion: v1
      kind: PersistentVolume
      metadata: {name: over-rdma}
      spec:
        claimRef: {namespace: rdmabench, name: %s}
        capacity: {storage: 1Gi}
        accessModes: [ReadWriteOnce]
        storageClassName: over-rdma
        mountOptions: [proto=rdma, port=20049]
        nfs: $NFS
      """;

  StorageProvisioner() {
    Lab.kubectl("apply", "-f", "-").input(CLASS).run().ok();
  }

  void provision() {
    String names = "jsonpath={.items[?(@.spec.storageClassName=='over-rdma')].metadata.name}";
    String claim =
        await()
            .atMost(Lab.TIMEOUT)
            .pollInterval(Duration.ofSeconds(1))
            .until(
                () -> Lab.kubectl("get", "pvc", "-n", "rdmabench", "-o", names).run().ok().strip(),
                not(String::isEmpty));
    Lab.kubectl("apply", "-f", "-").input(StorageServer.fill(VOLUME.formatted(claim))).run().ok();
  }

  @Override
  public void close() {
    Lab.kubectl("delete", "--wait=false", "--ignore-not-found", "storageclass,pv", "over-rdma")
        .run()
        .ok();
  }
}
