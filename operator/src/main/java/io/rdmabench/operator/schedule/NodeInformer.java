package io.rdmabench.operator.schedule;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeBuilder;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.schedule.ObservedNode;
import io.rdmabench.operator.kube.TrimmingStore;
import io.rdmabench.operator.nodes.ClusterNodes;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Watches the nodes once a schedule first needs them, and caches only a few fields of each. */
final class NodeInformer {
  private static final long PAGE_SIZE = 50;

  private final ClusterNodes clusterNodes;
  private @Nullable SharedIndexInformer<Node> informer;

  NodeInformer(ClusterNodes clusterNodes) {
    this.clusterNodes = clusterNodes;
  }

  /** Empty until all are listed and watched, since the missing ones would seem to have left. */
  Optional<List<ObservedNode>> observe(Plan plan) {
    SharedIndexInformer<Node> nodes = started();
    if (!nodes.hasSynced() || !nodes.isWatching()) {
      return Optional.empty();
    }
    return Optional.of(nodes.getStore().list().stream().map(node -> observe(node, plan)).toList());
  }

  private ObservedNode observe(Node node, Plan plan) {
    Instant createdAt = Instant.parse(node.getMetadata().getCreationTimestamp());
    return new ObservedNode(clusterNodes.describe(node, plan), bootIdOf(node), createdAt);
  }

  private synchronized SharedIndexInformer<Node> started() {
    if (informer == null) {
      informer =
          clusterNodes
              .client()
              .nodes()
              .withLimit(PAGE_SIZE)
              .runnableInformer(0)
              .itemStore(new TrimmingStore<>(NodeInformer::trimmed))
              .exceptionHandler((_, _) -> true);
      var _ = informer.start();
    }
    return informer;
  }

  private static String bootIdOf(Node node) {
    return Optional.ofNullable(node.getStatus().getNodeInfo())
        .map(info -> info.getBootID())
        .orElse("");
  }

  private static Node trimmed(Node node) {
    ObjectMeta metadata = node.getMetadata();
    // A GPU node has a hundred labels, and nearly all are the same on each.
    var labels = new HashMap<String, String>();
    metadata.getLabels().forEach((key, value) -> labels.put(key.intern(), value.intern()));
    return new NodeBuilder()
        .withNewMetadata()
        .withName(metadata.getName())
        .withUid(metadata.getUid())
        .withCreationTimestamp(metadata.getCreationTimestamp())
        .withResourceVersion(metadata.getResourceVersion())
        .withLabels(labels)
        .endMetadata()
        .withNewSpec()
        .withUnschedulable(node.getSpec().getUnschedulable())
        .withTaints(node.getSpec().getTaints())
        .endSpec()
        .withNewStatus()
        .withCapacity(node.getStatus().getCapacity())
        .withAllocatable(node.getStatus().getAllocatable())
        .withConditions(
            node.getStatus().getConditions().stream()
                .filter(condition -> condition.getType().equals("Ready"))
                .toList())
        .withNewNodeInfo()
        .withBootID(bootIdOf(node))
        .endNodeInfo()
        .endStatus()
        .build();
  }
}
