package io.rdmabench.operator.benchmark;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.storage.StorageClass;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.plan.StoragePlan;
import io.rdmabench.crds.spec.TargetSpec;
import io.rdmabench.model.input.FieldErrors;
import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.model.store.Paged;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Checks that a plan's claims, storage classes and Secrets are labelled for use by benchmarks. A
 * user who may create a benchmark need not have rights in the chart's namespace, and must not gain
 * any by naming its objects.
 */
record StorageAccessCheck(KubernetesClient client, String namespace) {
  /** This deprecated annotation still takes precedence over storageClassName. */
  private static final String OLD_CLASS_ANNOTATION = "volume.beta.kubernetes.io/storage-class";

  /** Throws an {@link InvalidInputException} that lists every error. */
  void check(Plan plan) {
    var errors = new FieldErrors();
    for (int i = 0; i < plan.storageTests().size(); i++) {
      StoragePlan test = plan.storageTests().get(i);
      FieldErrors here = errors.in("storageTests", i);
      switch (test.work().target()) {
        case TargetSpec.Claim claim -> checkClaim(claim.name(), test, plan, here.in("claim"));
        case TargetSpec.StorageClass storageClass ->
            checkClass(storageClass.name(), here.in("storageClass"));
        case TargetSpec.Smb smb when smb.secret() != null ->
            checkSecret(smb.secret().name(), here.in("smb.secret"));
        default -> {}
      }
    }
    errors.throwIfAny();
  }

  private void checkClaim(String name, StoragePlan test, Plan plan, FieldErrors errors) {
    PersistentVolumeClaim claim =
        client.persistentVolumeClaims().inNamespace(namespace).withName(name).get();
    List<String> nodes = requireNonNullElse(plan.nodes().names(), test.clients());
    if (!isOffered(claim)) {
      errors.add(notOffered("persistentvolumeclaim", name));
    } else if ("Block".equals(claim.getSpec().getVolumeMode())) {
      errors.add("%s is a raw block volume. Name a claim with a file system.".formatted(name));
    } else if (!claim.getSpec().getAccessModes().contains("ReadWriteMany")
        && nodes.stream().filter(test::mayRunOn).count() != 1) {
      errors.add(
          "%s is not ReadWriteMany, so only one node can mount it. Name that node in clients."
              .formatted(name));
    }
  }

  private void checkClass(String name, FieldErrors errors) {
    StorageClass found = client.storage().v1().storageClasses().withName(name).get();
    if (!isOffered(found)) {
      errors.add(
          "the cluster has no storage class %1$s that is offered to benchmarks. Create it, and run: kubectl label storageclass %1$s %2$s=true"
              .formatted(name, TargetSpec.OFFER_LABEL));
    } else if ("Retain".equals(found.getReclaimPolicy())) {
      errors.add(
          "%s retains its volumes, so each run would leave one for each node. Name a class whose reclaimPolicy is Delete, or a claim."
              .formatted(name));
    } else if (hasFreeVolume(name)) {
      errors.add(
          "%s has an Available volume, which may hold data. Kubernetes would give it to the test, and delete it afterwards. Name a class that has none, or a claim."
              .formatted(name));
    }
  }

  /**
   * Whether Kubernetes could bind an existing volume to the test's claim. A selector would prevent
   * that, but provisioners refuse claims that have one. A volume with a claimRef is reserved.
   */
  private boolean hasFreeVolume(String storageClass) {
    return Paged.<PersistentVolume>list(client.persistentVolumes()::list)
        .anyMatch(
            volume ->
                volume.getSpec().getClaimRef() == null && storageClass.equals(classOf(volume)));
  }

  private static @Nullable String classOf(PersistentVolume volume) {
    return volume
        .getMetadata()
        .getAnnotations()
        .getOrDefault(OLD_CLASS_ANNOTATION, volume.getSpec().getStorageClassName());
  }

  private void checkSecret(String name, FieldErrors errors) {
    Secret secret = client.secrets().inNamespace(namespace).withName(name).get();
    if (!isOffered(secret)) {
      errors.add(notOffered("secret", name));
    } else if (!secret.getData().keySet().containsAll(List.of("username", "password"))) {
      errors.add("%s needs the keys username and password. Add them.".formatted(name));
    }
  }

  private static boolean isOffered(@Nullable HasMetadata object) {
    return object != null
        && "true".equals(object.getMetadata().getLabels().get(TargetSpec.OFFER_LABEL));
  }

  /** The message is the same whether or not the object exists, so that it does not reveal that. */
  private String notOffered(String kind, String name) {
    return "the namespace %1$s has no %2$s %3$s that is offered to benchmarks. Create it there, and run: kubectl label --namespace %1$s %2$s %3$s %4$s=true"
        .formatted(namespace, kind, name, TargetSpec.OFFER_LABEL);
  }
}
