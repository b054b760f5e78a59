package io.rdmabench.operator.nodes;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.select.NodeInfo;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.results.NodeSummary;
import io.rdmabench.model.store.Paged;
import io.rdmabench.operator.kube.ApiCalls;
import java.net.HttpURLConnection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** Reads the cluster's nodes, and labels them on request. */
public record ClusterNodes(KubernetesClient client, DevicePodIndex devicePods) {
  private static final String VERDICT_LABEL = "rdmabench.io/verdict";

  public List<NodeInfo> list(Plan plan) {
    return Paged.<Node>list(client.nodes()::list).map(node -> describe(node, plan)).toList();
  }

  /** A node, as a run of this plan sees it. */
  public NodeInfo describe(Node node, Plan plan) {
    String name = node.getMetadata().getName();
    String busyPod = devicePods.busyPodOn(name, plan.resources().keySet()).orElse(null);
    return NodeInfo.of(node, devicePods.heldUnits(name), busyPod);
  }

  /**
   * Sets each node's verdict label. Unknown does not replace an earlier verdict, except for Passed
   * on a node that took part in a failed run.
   */
  public void label(List<NodeSummary> nodes, Predicate<String> tookPartInFailure) {
    var labels = new HashMap<String, String>();
    Paged.<Node>list(client.nodes().withLabel(VERDICT_LABEL)::list)
        .map(Node::getMetadata)
        .forEach(node -> labels.put(node.getName(), node.getLabels().get(VERDICT_LABEL)));
    Predicate<NodeSummary> changes =
        node ->
            node.verdict() != NodeSummary.NodeVerdict.Unknown
                || !labels.containsKey(node.node())
                || (NodeSummary.NodeVerdict.Passed.name().equals(labels.get(node.node()))
                    && tookPartInFailure.test(node.node()));
    ApiCalls.callEach(nodes.stream().filter(changes).toList(), this::writeLabel);
  }

  private void writeLabel(NodeSummary node) {
    Node named = new NodeBuilder().withNewMetadata().withName(node.node()).endMetadata().build();
    var patch = Map.of("metadata", Map.of("labels", Map.of(VERDICT_LABEL, node.verdict())));
    ApiCalls.ignoring(
        HttpURLConnection.HTTP_NOT_FOUND,
        () ->
            client.resource(named).patch(PatchContext.of(PatchType.JSON_MERGE), Json.write(patch)));
  }
}
