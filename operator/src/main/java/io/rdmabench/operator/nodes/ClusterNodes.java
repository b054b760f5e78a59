package io.rdmabench.operator.nodes;

import static java.util.stream.Collectors.toMap;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.select.NodeInfo;
import io.rdmabench.analysis.select.NodeInfos;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.results.NodeSummary;
import io.rdmabench.model.store.Paged;
import io.rdmabench.operator.kube.ApiCalls;
import java.net.HttpURLConnection;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** Reads the cluster's nodes, and on request labels them. It never cordons or taints. */
public record ClusterNodes(KubernetesClient client) {
  static final String VERDICT_LABEL = "rdmabench.io/verdict";

  public List<NodeInfo> candidates(DevicePodIndex tenants, Plan plan) {
    return Paged.<Node>list(client.nodes()::list)
        .map(node -> candidate(node, tenants, plan))
        .toList();
  }

  public static NodeInfo candidate(Node node, DevicePodIndex tenants, Plan plan) {
    String name = node.getMetadata().getName();
    return NodeInfos.of(
        node,
        tenants.heldUnits(name),
        tenants.busyPodOn(name, plan.resources().keySet()).orElse(null));
  }

  /**
   * Only a measurement changes a node's label. So Unknown goes where there is none, and in place of
   * Passed on a node that had a part in a failure.
   */
  public void label(List<NodeSummary> nodes, Predicate<String> hadPartInFailure) {
    Map<String, String> before =
        Paged.<Node>list(client.nodes().withLabel(VERDICT_LABEL)::list)
            .collect(
                toMap(
                    node -> node.getMetadata().getName(),
                    node -> node.getMetadata().getLabels().getOrDefault(VERDICT_LABEL, "")));
    Predicate<NodeSummary> changes =
        node ->
            node.standing() != NodeSummary.NodeVerdict.Unknown
                || !before.containsKey(node.node())
                || (NodeSummary.NodeVerdict.Passed.name().equals(before.get(node.node()))
                    && hadPartInFailure.test(node.node()));
    ApiCalls.callEach(
        nodes.stream().filter(changes).toList(),
        node -> {
          try {
            client
                .resource(
                    new NodeBuilder().withNewMetadata().withName(node.node()).endMetadata().build())
                .patch(
                    PatchContext.of(PatchType.JSON_MERGE),
                    Json.write(
                        Map.of(
                            "metadata", Map.of("labels", Map.of(VERDICT_LABEL, node.standing())))));
          } catch (KubernetesClientException e) {
            if (e.getCode() != HttpURLConnection.HTTP_NOT_FOUND) {
              throw e;
            }
          }
        });
  }
}
