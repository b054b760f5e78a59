package io.rdmabench.analysis.select;

import io.fabric8.kubernetes.api.model.LabelSelector;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.model.protocol.Selection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Decides whether a plan asks for a node. A plan with no names and no selector asks for the nodes
 * that offer its RDMA resources, and the matcher compares the other nodes with those.
 */
final class NodeMatcher {
  /** Whether a plan asks for a node, and if it does not, why. */
  enum Match {
    INCLUDED,
    /** The plan's names or selector, or the chart's nodeSelector, leave the node out. */
    NOT_SELECTED,
    /** No resource identifies the RDMA nodes, and this node looks as if it has no RDMA. */
    NO_RDMA,
    /** The node has RDMA, but not the GPUs that the tests use. */
    NO_GPUS,
    /** The node lists the RDMA resource with a capacity of 0, and may never have had a card. */
    ZERO_CAPACITY,
    /** The node lacks the RDMA resource, but has the labels and size of the nodes that offer it. */
    RESOURCE_EXPECTED,
    /** The node lacks the RDMA resource, and nothing suggests that it should have it. */
    NO_RESOURCE
  }

  /** Labels that give a node's location or that a driver sets, and so do not tell its purpose. */
  private static final Pattern INCIDENTAL_LABEL =
      Pattern.compile(
          "kubernetes\\.io/hostname|(topology|failure-domain)\\..*"
              + "|([^/]*\\.)?(feature\\.node\\.kubernetes\\.io|nvidia\\.com|amd\\.com|rdmabench\\.io)/.*");

  private final Plan plan;
  private final Set<String> named;
  private final Set<String> resources;
  private final RunnerPlacement placement;
  private final boolean allRdmaNodesHaveGpus;
  private final boolean anyNodeHasGpus;

  /** For each kind of machine that has RDMA, the labels that all such nodes share. */
  private final Map<Selection.MachineKind, Set<Map.Entry<String, String>>> sharedLabels =
      new HashMap<>();

  NodeMatcher(Plan plan, List<NodeInfo> cluster) {
    this.plan = plan;
    named = Set.copyOf(plan.namedNodes());
    resources = plan.resources().keySet();
    placement = new RunnerPlacement(plan);
    List<NodeInfo> rdmaNodes = cluster.stream().filter(this::offersRdma).toList();
    allRdmaNodesHaveGpus = rdmaNodes.stream().allMatch(this::listsGpus);
    anyNodeHasGpus = cluster.stream().anyMatch(this::listsGpus);
    for (NodeInfo node : rdmaNodes) {
      Set<Map.Entry<String, String>> labels = node.labels().entrySet();
      sharedLabels
          .computeIfAbsent(node.machineKind(), _ -> new HashSet<>(labels))
          .retainAll(labels);
    }
    for (Set<Map.Entry<String, String>> labels : sharedLabels.values()) {
      labels.removeIf(label -> INCIDENTAL_LABEL.matcher(label.getKey()).matches());
    }
  }

  Match match(NodeInfo node) {
    LabelSelector selector = plan.nodes().selector();
    if (named.contains(node.name())) {
      return Match.INCLUDED;
    } else if (plan.nodes().names() != null || plan.namesAllNodes()) {
      return Match.NOT_SELECTED;
    } else if (selector != null) {
      return LabelSelectors.matches(selector, node.labels()) ? Match.INCLUDED : Match.NOT_SELECTED;
    } else if (!placement.matchesNodeSelector(node)) {
      return Match.NOT_SELECTED;
    } else if (!offersRdma(node)) {
      return matchWithoutResource(node);
    } else if (seemsWithoutRdma(node)) {
      return Match.NO_RDMA;
    }
    return plan.gpuResource().stream().allMatch(node::offers) ? Match.INCLUDED : Match.NO_GPUS;
  }

  private Match matchWithoutResource(NodeInfo node) {
    Set<Map.Entry<String, String>> expectedLabels =
        node.isSystemNode() ? null : sharedLabels.get(node.machineKind());
    if (resources.stream().anyMatch(node.capacity()::containsKey)) {
      // A node that has lost its cards is included, so that the run fails on it. But some plugins
      // also list their resource, at 0, on machines that never had a card.
      boolean hasLostCards = expectedLabels != null && (listsGpus(node) || !allRdmaNodesHaveGpus);
      return hasLostCards ? Match.INCLUDED : Match.ZERO_CAPACITY;
    }
    return expectedLabels != null && node.labels().entrySet().containsAll(expectedLabels)
        ? Match.RESOURCE_EXPECTED
        : Match.NO_RESOURCE;
  }

  /** One rail's resource is enough: the run then reports the lack of the others as a fault. */
  private boolean offersRdma(NodeInfo node) {
    return resources.isEmpty() || resources.stream().anyMatch(node::offers);
  }

  /** Guesses for a node that neither a resource nor a runner can tell us about. */
  private boolean seemsWithoutRdma(NodeInfo node) {
    return resources.isEmpty()
        && placement.obstacle(node).isPresent()
        && (node.isSystemNode() || !node.isLinux() || (anyNodeHasGpus && !listsGpus(node)));
  }

  private boolean listsGpus(NodeInfo node) {
    return plan.policy().gpuResources().values().stream().anyMatch(node.capacity()::containsKey);
  }
}
