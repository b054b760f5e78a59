package io.rdmabench.analysis.select;

import static java.util.stream.Collectors.toSet;

import io.rdmabench.analysis.plan.Plan;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The nodes that a schedule watches for changes, and whether each could be tested now. */
public record NodeScope(Plan plan) {
  /** Includes the nodes that have lost a resource or should have one, since that is a fault. */
  public Set<String> included(List<NodeInfo> cluster, Set<String> includedBefore) {
    var matcher = new NodeMatcher(plan, cluster);
    return cluster.stream()
        .filter(
            node ->
                switch (matcher.match(node)) {
                  case INCLUDED, RESOURCE_EXPECTED -> true;
                  case NO_GPUS, ZERO_CAPACITY, NO_RESOURCE -> includedBefore.contains(node.name());
                  case NOT_SELECTED, NO_RDMA -> false;
                })
        .map(NodeInfo::name)
        .collect(toSet());
  }

  /** Whether the node is ready, admits a runner, and offers all that the runner requests. */
  public boolean isUp(NodeInfo node) {
    Map<String, Long> requests = new HashMap<>(plan.resources());
    plan.gpuResource().ifPresent(gpus -> requests.put(gpus, 1L));
    return node.ready()
        && new RunnerPlacement(plan).obstacle(node).isEmpty()
        && requests.entrySet().stream()
            .allMatch(request -> node.healthyUnits(request.getKey()) >= request.getValue());
  }
}
