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
import org.jspecify.annotations.Nullable;

/** The volumes that a node's runner pod needs for the storage tests that it may take part in. */
final class StorageVolumes {
  final List<Volume> volumes = new ArrayList<>();
  final List<VolumeMount> mounts = new ArrayList<>();

  /** A clean-up pod gets no storage class's volume: the lost runner's is deleted with its pod. */
  StorageVolumes(Plan plan, String node, boolean forCleanUp) {
    List<StorageWork> tests =
        plan.storageTests().stream()
            .filter(test -> test.mayRunOn(node))
            .map(StoragePlan::work)
            .toList();
    if (!tests.isEmpty()) {
      String path = StorageWork.STATE_DIRECTORY;
      add(hostPath("records", path, "DirectoryOrCreate"), path, null);
    }
    if (tests.stream().anyMatch(work -> work.target() instanceof TargetSpec.Block)) {
      add(hostPath("node", "/", "Directory"), StorageWork.NODE_ROOT, "HostToContainer");
    }
    for (StorageWork work : tests) {
      Volume volume = volumeOf(work);
      if (volume != null && !(forCleanUp && work.target() instanceof TargetSpec.StorageClass)) {
        add(volume, StorageWork.VOLUMES + "/" + work.test(), null);
      }
    }
  }

  private void add(Volume volume, String path, @Nullable String propagation) {
    volumes.add(volume);
    mounts.add(
        new VolumeMountBuilder()
            .withName(volume.getName())
            .withMountPath(path)
            .withMountPropagation(propagation)
            .build());
  }

  private static Volume hostPath(String name, String path, String type) {
    return new VolumeBuilder().withName(name).withNewHostPath(path, type).build();
  }

  private static @Nullable Volume volumeOf(StorageWork work) {
    VolumeBuilder volume = new VolumeBuilder().withName("test-" + work.test());
    return switch (work.target()) {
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
                  new Quantity(Math.ceilDiv(work.requiredFreeBytes() * 5 / 4, Sizes.GIB) + "Gi"))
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
    };
  }
}
