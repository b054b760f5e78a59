package io.rdmabench.analysis.plan;

import io.fabric8.kubernetes.api.model.Toleration;
import java.util.List;
import java.util.Map;

/**
 * The nodes on which the chart allows runner pods.
 *
 * @param architectures those of the image, as in the node label kubernetes.io/arch; empty for any
 */
public record NodeConstraints(
    Map<String, String> nodeSelector, List<String> architectures, List<Toleration> tolerations) {
  public static final NodeConstraints ANYWHERE =
      new NodeConstraints(Map.of(), List.of(), List.of());
}
