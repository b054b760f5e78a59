package io.rdmabench.analysis;

import static java.util.stream.Collectors.toCollection;

import io.rdmabench.analysis.plan.Plan;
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

  /** For each kind of machine that has RDMA, the labels that all such nodes share. */
  private final Map<String, Set<Map.Entry<String, String>>> sharedLabels = new HashMap<>();

  RdmaNodes(Plan plan, List<Candidate> cluster) {
    this.plan = plan;
    resources = plan.resources().keySet();
    cluster.stream()
        .filter(this::offers)
        .forEach(
            node ->
                sharedLabels
                    .computeIfAbsent(node.machineKind(), _ -> ownLabels(node))
                    .retainAll(node.labels().entrySet()));
  }

  /** One rail's resource is enough: a node that lacks the others has a fault to be found. */
  boolean offers(Candidate node) {
    return resources.isEmpty() || resources.stream().anyMatch(node::offers);
  }

  /** Whether it has the resource with a capacity of 0. */
  boolean listsNone(Candidate node) {
    return !offers(node) && resources.stream().anyMatch(node.capacity()::containsKey);
  }

  /** Some plugins also list their resource, at 0, on machines that never had a card. */
  boolean hasLostIt(Candidate node) {
    return listsNone(node)
        && (sharedLabels.containsKey(node.machineKind())
            || plan.policy().gpuResources().values().stream().anyMatch(node::offers));
  }

  /** Whether it lacks the resource, and is otherwise like the nodes that have it. */
  boolean neverGotIt(Candidate node) {
    Set<Map.Entry<String, String>> shared = sharedLabels.get(node.machineKind());
    return !offers(node)
        && !listsNone(node)
        && !node.isSystemNode()
        && shared != null
        && node.labels().entrySet().containsAll(shared);
  }

  private static Set<Map.Entry<String, String>> ownLabels(Candidate node) {
    return node.labels().entrySet().stream()
        .filter(label -> !INCIDENTAL_LABEL.matcher(label.getKey()).matches())
        .collect(toCollection(HashSet::new));
  }
}
