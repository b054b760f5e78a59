package io.rdmabench.operator.retention;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.ObjectMeta;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The labels and annotations by which Argo CD and Flux track their objects. */
public final class GitOps {
  private static final Set<String> TRACKING_KEYS =
      Set.of(
          "argocd.argoproj.io/tracking-id",
          "argocd.argoproj.io/installation-id",
          "argocd.argoproj.io/instance",
          "kustomize.toolkit.fluxcd.io/name",
          "kustomize.toolkit.fluxcd.io/namespace",
          "helm.toolkit.fluxcd.io/name",
          "helm.toolkit.fluxcd.io/namespace");

  /** Argo CD's default label before version 3. Helm charts set it too, so it is no proof. */
  private static final String INSTANCE_LABEL = "app.kubernetes.io/instance";

  private static final String ARGO_MANAGER = "argocd-controller";
  private static final String ARGO_HOOK = "argocd.argoproj.io/hook";

  private GitOps() {}

  /**
   * Removes the tracking keys. With them, an object that is not in Git would be pruned, or leave
   * its application out of sync.
   */
  public static Map<String, String> withoutTracking(@Nullable Map<String, String> entries) {
    var kept = new HashMap<String, String>(requireNonNullElse(entries, Map.of()));
    kept.keySet().removeIf(key -> TRACKING_KEYS.contains(key) || key.equals(INSTANCE_LABEL));
    return kept;
  }

  /** Whether it would be created again once deleted. Only a sync creates an Argo CD hook. */
  static boolean wouldRestore(ObjectMeta object) {
    boolean tracked =
        !Collections.disjoint(TRACKING_KEYS, object.getLabels().keySet())
            || !Collections.disjoint(TRACKING_KEYS, object.getAnnotations().keySet());
    boolean trackedByOldArgo =
        object.getLabels().containsKey(INSTANCE_LABEL)
            && object.getManagedFields().stream()
                .anyMatch(by -> ARGO_MANAGER.equals(by.getManager()));
    return (tracked || trackedByOldArgo) && !object.getAnnotations().containsKey(ARGO_HOOK);
  }
}
