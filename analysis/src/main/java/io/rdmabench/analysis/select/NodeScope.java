package io.rdmabench.analysis.select;

import static java.util.stream.Collectors.toSet;

import io.rdmabench.analysis.plan.Plan;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Says which nodes a plan is about. {@link NodeSelection} goes on to explain those that it leaves
 * out.
 */
public final class NodeScope {
  private final Plan plan;
  private final Set<String> named;
  private final Map<String, Long> resources;
  private final RunnerPlacement placement;

  public NodeScope(Plan plan) {
    this.plan = plan;
    named = Set.copyOf(plan.namedNodes());
    resources = new HashMap<>(plan.resources());
    plan.gpuResource().ifPresent(gpus -> resources.put(gpus, 1L));
    placement = new RunnerPlacement(plan);
  }

  /**
   * A node that has lost its resources, or never got them, is included: that is a fault to be
   * found.
   */
  public Set<String> included(List<NodeInfo> cluster, Set<String> includedBefore) {
    var rdma = new RdmaNodes(plan, cluster);
    return cluster.stream()
        .filter(node -> named.contains(node.name()) || isMatched(node, rdma, includedBefore))
        .map(NodeInfo::name)
        .collect(toSet());
  }

  /** Whether it is ready, admits a runner, and offers all that the runner requests. */
  public boolean isUp(NodeInfo node) {
    return node.ready()
        && placement.obstacle(node).isEmpty()
        && resources.entrySet().stream()
            .allMatch(wanted -> node.healthyUnits(wanted.getKey()) >= wanted.getValue());
  }

  private boolean isMatched(NodeInfo node, RdmaNodes rdma, Set<String> includedBefore) {
    if (plan.nodes().names() != null || plan.namesAllNodes()) {
      return false;
    } else if (plan.nodes().selector() != null) {
      return LabelSelectors.matches(plan.nodes().selector(), node.labels());
    }
    return placement.isSelected(node)
        && !rdma.isPlain(node)
        && (includedBefore.contains(node.name())
            || rdma.hasLostIt(node)
            || rdma.neverGotIt(node)
            || (rdma.offers(node) && plan.gpuResource().stream().allMatch(node::offers)));
  }
}
