package io.rdmabench.operator.kube;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.Condition;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Keeps to Kubernetes' conventions for conditions. */
public final class Conditions {
  private Conditions() {}

  /** A condition's lastTransitionTime changes only when its status does. */
  public static String lastTransitionTime(
      @Nullable List<Condition> earlier, String type, String status, Instant now) {
    return requireNonNullElse(earlier, List.<Condition>of()).stream()
        .filter(old -> old.getType().equals(type) && old.getStatus().equals(status))
        .map(Condition::getLastTransitionTime)
        .findFirst()
        .orElse(now.truncatedTo(ChronoUnit.SECONDS).toString());
  }
}
