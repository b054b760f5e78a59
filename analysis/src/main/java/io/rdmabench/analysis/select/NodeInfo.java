package io.rdmabench.analysis.select;

import static java.util.stream.Collectors.toMap;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeStatus;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.Taint;
import io.fabric8.kubernetes.client.readiness.Readiness;
import io.rdmabench.model.protocol.Selection;
import io.rdmabench.model.store.NodeMarks;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The facts about a Kubernetes node that node selection needs.
 *
 * @param capacity its extended resources, healthy or not
 * @param allocatable the healthy units of those resources
 * @param held the units that other users' pods hold
 * @param isMarked whether it has the condition RdmaFaulty, or a taint of ours
 * @param busyWith the name of another user's pod that holds its GPUs or RDMA
 */
public record NodeInfo(
    String name,
    String uid,
    Map<String, String> labels,
    List<Taint> taints,
    boolean ready,
    boolean cordoned,
    boolean isMarked,
    long cpus,
    Map<String, Long> capacity,
    Map<String, Long> allocatable,
    Map<String, Long> held,
    @Nullable String busyWith) {

  public static NodeInfo of(Node node, Map<String, Long> held, @Nullable String busyWith) {
    NodeStatus status = node.getStatus();
    Quantity cpus = status.getCapacity().get("cpu");
    return new NodeInfo(
        node.getMetadata().getName(),
        node.getMetadata().getUid(),
        node.getMetadata().getLabels(),
        node.getSpec().getTaints(),
        Readiness.isNodeReady(node),
        Boolean.TRUE.equals(node.getSpec().getUnschedulable()),
        node.getSpec().getTaints().stream().anyMatch(NodeMarks::isOurs)
            || status.getConditions().stream()
                .anyMatch(
                    each ->
                        each.getType().equals(NodeMarks.CONDITION)
                            && each.getStatus().equals("True")),
        cpus == null ? 0 : cpus.getNumericalAmount().longValue(),
        extendedResources(status.getCapacity()),
        extendedResources(status.getAllocatable()),
        held,
        busyWith);
  }

  /** Keeps the extended resources, which are those with a slash in their names. */
  public static Map<String, Long> extendedResources(Map<String, Quantity> resources) {
    return resources.entrySet().stream()
        .filter(entry -> entry.getKey().contains("/"))
        .collect(
            toMap(Map.Entry::getKey, entry -> entry.getValue().getNumericalAmount().longValue()));
  }

  Selection.MachineKind machineKind() {
    String type = labels.getOrDefault("node.kubernetes.io/instance-type", "");
    // These two distributions set the instance type of every node to the distribution's name.
    return new Selection.MachineKind(Set.of("k3s", "rke2").contains(type) ? "" : type, cpus);
  }

  boolean offers(String resource) {
    return totalUnits(resource) > 0;
  }

  long totalUnits(String resource) {
    return capacity.getOrDefault(resource, 0L);
  }

  long healthyUnits(String resource) {
    return allocatable.getOrDefault(resource, 0L);
  }

  long freeUnits(String resource) {
    return Math.max(0, healthyUnits(resource) - held.getOrDefault(resource, 0L));
  }

  boolean isLinux() {
    return labels.getOrDefault("kubernetes.io/os", "linux").equals("linux");
  }

  /** Whether the node is reserved for the cluster's own services. */
  boolean isSystemNode() {
    return labels.containsKey("node-role.kubernetes.io/control-plane")
        || taints.stream()
            .map(Taint::getKey)
            .anyMatch(
                key ->
                    key.equals("CriticalAddonsOnly") || key.startsWith("node-role.kubernetes.io/"));
  }
}
