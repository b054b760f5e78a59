package io.rdmabench.analysis.select;

import static java.util.stream.Collectors.toCollection;

import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.model.protocol.Selection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** The nodes that offer a plan's RDMA resources, and what they suggest of the nodes that do not. */
final class RdmaNodes {
  /** Labels that tell a node's place, or that a driver sets. A node without RDMA may lack them. */
  private static final Pattern INCIDENTAL_LABEL =
      Pattern.compile(
          "kubernetes\\.io/hostname|(topology|failure-domain)\\..*"
              + "|([^/]*\\.)?(feature\\.node\\.kubernetes\\.io|nvidia\\.com|amd\\.com|rdmabench\\.io)/.*");

  private final Plan plan;
  private final Set<String> resources;
  private final boolean allHaveGpus;
  private final boolean anyHasGpus;

  /** For each kind of machine that has RDMA, the labels that all such nodes share. */
  private final Map<Selection.MachineKind, Set<Map.Entry<String, String>>> sharedLabels =
      new HashMap<>();

  RdmaNodes(Plan plan, List<NodeInfo> cluster) {
    this.plan = plan;
    resources = plan.resources().keySet();
    allHaveGpus = cluster.stream().filter(this::offers).allMatch(this::listsGpus);
    anyHasGpus = cluster.stream().anyMatch(this::listsGpus);
    cluster.stream()
        .filter(this::offers)
        .forEach(
            node ->
                sharedLabels
                    .computeIfAbsent(node.machineKind(), _ -> ownLabels(node))
                    .retainAll(node.labels().entrySet()));
  }

  /** One rail's resource is enough: a node that lacks the others has a fault to be found. */
  boolean offers(NodeInfo node) {
    return resources.isEmpty() || resources.stream().anyMatch(node::offers);
  }

  /** Whether it has the resource with a capacity of 0. */
  boolean listsNone(NodeInfo node) {
    return !offers(node) && resources.stream().anyMatch(node.capacity()::containsKey);
  }

  /** Some plugins also list their resource, at 0, on machines that never had a card. */
  boolean hasLostIt(NodeInfo node) {
    return listsNone(node)
        && !node.isSystemNode()
        && sharedLabels.containsKey(node.machineKind())
        && (listsGpus(node) || !allHaveGpus);
  }

  /**
   * Where no resource marks the nodes that have RDMA, one that takes no runner cannot be asked. It
   * is taken for plain if it is a system node, or has no Linux, or has no GPUs where others do.
   */
  boolean isPlain(NodeInfo node) {
    return resources.isEmpty()
        && new RunnerPlacement(plan).obstacle(node).isPresent()
        && (node.isSystemNode()
            || !RunnerPlacement.isLinux(node)
            || (anyHasGpus && !listsGpus(node)));
  }

  private boolean listsGpus(NodeInfo node) {
    return plan.policy().gpuResources().values().stream().anyMatch(node.capacity()::containsKey);
  }

  /** Whether it lacks the resource, and is otherwise like the nodes that have it. */
  boolean neverGotIt(NodeInfo node) {
    Set<Map.Entry<String, String>> shared = sharedLabels.get(node.machineKind());
    return !offers(node)
        && !listsNone(node)
        && !node.isSystemNode()
        && shared != null
        && node.labels().entrySet().containsAll(shared);
  }

  private static Set<Map.Entry<String, String>> ownLabels(NodeInfo node) {
    return node.labels().entrySet().stream()
        .filter(label -> !INCIDENTAL_LABEL.matcher(label.getKey()).matches())
        .collect(toCollection(HashSet::new));
  }
}
