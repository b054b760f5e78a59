package io.rdmabench.analysis.select;

import static java.util.stream.Collectors.toMap;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Quantity;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads a {@link NodeInfo} from a node's resource. */
public final class NodeInfos {
  private NodeInfos() {}

  public static NodeInfo of(Node node, Map<String, Long> held, @Nullable String busyWith) {
    Quantity cpus = node.getStatus().getCapacity().get("cpu");
    return new NodeInfo(
        node.getMetadata().getName(),
        node.getMetadata().getUid(),
        node.getMetadata().getLabels(),
        node.getSpec().getTaints(),
        node.getStatus().getConditions().stream()
            .anyMatch(
                condition ->
                    condition.getType().equals("Ready") && condition.getStatus().equals("True")),
        Boolean.TRUE.equals(node.getSpec().getUnschedulable()),
        cpus == null ? 0 : cpus.getNumericalAmount().longValue(),
        extendedResources(node.getStatus().getCapacity()),
        extendedResources(node.getStatus().getAllocatable()),
        held,
        busyWith);
  }

  /** The extended resources, which have a slash in their names. */
  public static Map<String, Long> extendedResources(Map<String, Quantity> resources) {
    return resources.entrySet().stream()
        .filter(resource -> resource.getKey().contains("/"))
        .collect(
            toMap(
                Map.Entry::getKey,
                resource -> resource.getValue().getNumericalAmount().longValue()));
  }
}
