package io.rdmabench.analysis;

import io.fabric8.kubernetes.api.model.LabelSelector;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What matters of a node when a run chooses its nodes.
 *
 * @param capacity its extended resources, healthy or not
 * @param allocatable the healthy ones
 * @param busyWith a pod of someone else's that holds its GPUs or RDMA
 */
public record Candidate(
    String name,
    Map<String, String> labels,
    boolean ready,
    boolean cordoned,
    Map<String, Long> capacity,
    Map<String, Long> allocatable,
    @Nullable String busyWith) {
  boolean matches(LabelSelector selector) {
    return labels.entrySet().containsAll(selector.getMatchLabels().entrySet())
        && selector.getMatchExpressions().stream()
            .allMatch(
                requirement -> {
                  String value = labels.get(requirement.getKey());
                  return switch (requirement.getOperator()) {
                    case "In" -> requirement.getValues().contains(value);
                    case "NotIn" -> !requirement.getValues().contains(value);
                    case "Exists" -> value != null;
                    default -> value == null;
                  };
                });
  }
}
