package io.rdmabench.operator.nodes;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeBuilder;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.schedule.ObservedNode;
import io.rdmabench.model.store.NodeMarks;
import io.rdmabench.model.store.Paged;
import io.rdmabench.operator.kube.TrimmingStore;
import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Watches the nodes once they are first needed, and caches only a few fields of each. */
@Singleton
public final class NodeInformer {
  private static final long PAGE_SIZE = 50;

  private final ClusterNodes clusterNodes;
  private @Nullable SharedIndexInformer<Node> informer;

  public NodeInformer(KubernetesClient client, DevicePodIndex devicePods) {
    clusterNodes = new ClusterNodes(client, devicePods);
  }

  /** Empty until all are listed and watched, since the missing ones would seem to have left. */
  public Optional<List<Node>> list() {
    SharedIndexInformer<Node> nodes = started();
    return nodes.hasSynced() && nodes.isWatching()
        ? Optional.of(nodes.getStore().list())
        : Optional.empty();
  }

  /** The same, as a run of this plan sees them. */
  public Optional<List<ObservedNode>> observe(Plan plan) {
    return list().map(nodes -> nodes.stream().map(node -> observe(node, plan)).toList());
  }

  /** Asks the API server, since the cache may lack the last writes. */
  public List<Node> listAfresh() {
    return Paged.<Node>list(clusterNodes.client().nodes()::list)
        .map(NodeInformer::trimmed)
        .toList();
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
    var annotations = new HashMap<>(metadata.getAnnotations());
    annotations.keySet().retainAll(Set.of(NodeMarks.ANNOTATION));
    return new NodeBuilder()
        .withNewMetadata()
        .withName(metadata.getName())
        .withUid(metadata.getUid())
        .withCreationTimestamp(metadata.getCreationTimestamp())
        .withResourceVersion(metadata.getResourceVersion())
        .withLabels(labels)
        .withAnnotations(annotations)
        .endMetadata()
        .withNewSpec()
        .withUnschedulable(node.getSpec().getUnschedulable())
        .withTaints(node.getSpec().getTaints())
        .endSpec()
        .withNewStatus()
        .withCapacity(node.getStatus().getCapacity())
        .withAllocatable(node.getStatus().getAllocatable())
        .withConditions(node.getStatus().getConditions())
        .withNewNodeInfo()
        .withBootID(bootIdOf(node))
        .endNodeInfo()
        .endStatus()
        .build();
  }
}
