package io.rdmabench.operator.pods;

import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.Volume;
import io.fabric8.kubernetes.api.model.VolumeBuilder;
import io.fabric8.kubernetes.api.model.VolumeMount;
import io.fabric8.kubernetes.api.model.VolumeMountBuilder;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.plan.StoragePlan;
import io.rdmabench.crds.spec.TargetSpec;
import io.rdmabench.crds.units.Sizes;
import io.rdmabench.model.storage.StorageWork;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a node's runner pod must mount for the storage tests that it may take part in. */
record StorageVolumes(Plan plan, String node) {

  /** Something to mount, and where. */
  private record Mount(Volume volume, String path, @Nullable String propagation) {}

  /** A clean-up needs no new volume of a storage class: the lost runner's goes with its pod. */
  List<Volume> volumes(boolean forCleanUp) {
    return mounts(forCleanUp).map(Mount::volume).toList();
  }

  List<VolumeMount> volumeMounts(boolean forCleanUp) {
    return mounts(forCleanUp)
        .map(
            mount ->
                new VolumeMountBuilder()
                    .withName(mount.volume().getName())
                    .withMountPath(mount.path())
                    .withMountPropagation(mount.propagation())
                    .build())
        .toList();
  }

  private Stream<Mount> mounts(boolean forCleanUp) {
    List<StorageWork> works =
        plan.storageTests().stream()
            .filter(test -> test.mayRunOn(node))
            .map(StoragePlan::work)
            .toList();
    var mounts = new ArrayList<Mount>();
    if (!works.isEmpty()) {
      mounts.add(
          new Mount(
              new VolumeBuilder()
                  .withName("records")
                  .withNewHostPath(StorageWork.STATE_DIRECTORY, "DirectoryOrCreate")
                  .build(),
              StorageWork.STATE_DIRECTORY,
              null));
    }
    if (works.stream().anyMatch(work -> work.target() instanceof TargetSpec.Block)) {
      mounts.add(
          new Mount(
              new VolumeBuilder().withName("node").withNewHostPath("/", "Directory").build(),
              StorageWork.NODE_ROOT,
              "HostToContainer"));
    }
    works.stream()
        .filter(work -> !(forCleanUp && work.target() instanceof TargetSpec.StorageClass))
        .forEach(
            work ->
                volumeOf(work)
                    .ifPresent(
                        volume ->
                            mounts.add(
                                new Mount(volume, StorageWork.VOLUMES + "/" + work.test(), null))));
    return mounts.stream();
  }

  private static Optional<Volume> volumeOf(StorageWork work) {
    VolumeBuilder volume = new VolumeBuilder().withName("test-" + work.test());
    return Optional.ofNullable(
        switch (work.target()) {
          case TargetSpec.Claim claim ->
              volume.withNewPersistentVolumeClaim(claim.name(), false).build();
          case TargetSpec.StorageClass storageClass ->
              volume
                  .withNewEphemeral()
                  .withNewVolumeClaimTemplate()
                  .withNewSpec()
                  .withStorageClassName(storageClass.name())
                  .withAccessModes("ReadWriteOnce")
                  // A new file system keeps a part of its volume for itself.
                  .withNewResources()
                  .addToRequests(
                      "storage",
                      new Quantity(
                          Math.ceilDiv(work.requiredFreeBytes() * 5 / 4, Sizes.GIB) + "Gi"))
                  .endResources()
                  .endSpec()
                  .endVolumeClaimTemplate()
                  .endEphemeral()
                  .build();
          case TargetSpec.Smb smb when smb.secret() != null ->
              volume
                  .withNewSecret()
                  .withSecretName(smb.secret().name())
                  .withDefaultMode(0400)
                  .endSecret()
                  .build();
          default -> null;
        });
  }
}
