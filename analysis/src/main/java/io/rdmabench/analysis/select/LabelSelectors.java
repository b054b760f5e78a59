package io.rdmabench.analysis.select;

import io.fabric8.kubernetes.api.model.LabelSelector;
import java.util.Map;

/** Matches labels against a selector, as Kubernetes does. Fabric8 has no such function. */
public final class LabelSelectors {
  private LabelSelectors() {}

  public static boolean matches(LabelSelector selector, Map<String, String> labels) {
    return labels.entrySet().containsAll(selector.getMatchLabels().entrySet())
        && selector.getMatchExpressions().stream()
            .allMatch(
                requirement -> {
                  String value = labels.get(requirement.getKey());
                  return switch (requirement.getOperator()) {
                    case "In" -> value != null && requirement.getValues().contains(value);
                    case "NotIn" -> value == null || !requirement.getValues().contains(value);
                    case "Exists" -> value != null;
                    default -> value == null;
                  };
                });
  }
}
