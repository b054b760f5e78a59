package io.rdmabench.operator.retention;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.ObjectMeta;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The marks by which Argo CD and Flux know their objects. */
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

  /** Argo CD's default before version 3. Helm charts set it too, so it proves nothing. */
  private static final String INSTANCE_LABEL = "app.kubernetes.io/instance";

  private static final String ARGO_MANAGER = "argocd-controller";
  private static final String ARGO_HOOK = "argocd.argoproj.io/hook";

  private GitOps() {}

  /**
   * With them, an object that is not in Git would be pruned, or leave its application out of sync.
   */
  public static Map<String, String> withoutTracking(@Nullable Map<String, String> marks) {
    var kept = new HashMap<String, String>(requireNonNullElse(marks, Map.of()));
    kept.keySet().removeIf(key -> TRACKING_KEYS.contains(key) || key.equals(INSTANCE_LABEL));
    return kept;
  }

  /** Whether it would be created again once deleted. A hook is made only by a sync. */
  static boolean wouldRestore(ObjectMeta object) {
    return !object.getAnnotations().containsKey(ARGO_HOOK)
        && (Stream.of(object.getLabels(), object.getAnnotations())
                .flatMap(marks -> marks.keySet().stream())
                .anyMatch(TRACKING_KEYS::contains)
            || object.getManagedFields().stream()
                .anyMatch(
                    fields ->
                        ARGO_MANAGER.equals(fields.getManager())
                            && object.getLabels().containsKey(INSTANCE_LABEL)));
  }
}
