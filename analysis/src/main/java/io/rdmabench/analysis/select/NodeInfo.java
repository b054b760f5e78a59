package io.rdmabench.analysis.select;

import io.fabric8.kubernetes.api.model.Taint;
import io.rdmabench.model.protocol.Selection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What matters of a node when a run chooses its nodes.
 *
 * @param capacity its extended resources, healthy or not
 * @param allocatable the healthy ones
 * @param held those that other people's pods hold
 * @param busyWith a pod of someone else's that holds its GPUs or RDMA
 */
public record NodeInfo(
    String name,
    String uid,
    Map<String, String> labels,
    List<Taint> taints,
    boolean ready,
    boolean cordoned,
    long cpus,
    Map<String, Long> capacity,
    Map<String, Long> allocatable,
    Map<String, Long> held,
    @Nullable String busyWith) {

  Selection.MachineKind machineKind() {
    String type = labels.getOrDefault("node.kubernetes.io/instance-type", "");
    // These two distributions give every node their own name.
    return new Selection.MachineKind(Set.of("k3s", "rke2").contains(type) ? "" : type, cpus);
  }

  boolean offers(String resource) {
    return capacity.getOrDefault(resource, 0L) > 0;
  }

  long healthyUnits(String resource) {
    return allocatable.getOrDefault(resource, 0L);
  }

  long freeUnits(String resource) {
    return Math.max(0, healthyUnits(resource) - held.getOrDefault(resource, 0L));
  }

  /** Whether it is kept for the cluster's own services. */
  boolean isSystemNode() {
    return labels.containsKey("node-role.kubernetes.io/control-plane")
        || taints.stream()
            .map(Taint::getKey)
            .anyMatch(
                key ->
                    key.equals("CriticalAddonsOnly") || key.startsWith("node-role.kubernetes.io/"));
  }
}
