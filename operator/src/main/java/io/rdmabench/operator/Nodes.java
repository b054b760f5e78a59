package io.rdmabench.operator;

import static java.util.stream.Collectors.toMap;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.rdmabench.analysis.Candidate;
import io.rdmabench.analysis.Candidates;
import io.rdmabench.analysis.judge.NodeDigest;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.crds.encoding.Json;
import io.rdmabench.crds.store.Paged;
import java.net.HttpURLConnection;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** Reads the cluster's nodes, and on request labels them. It never cordons or taints. */
record Nodes(KubernetesClient client) {
  static final String VERDICT_LABEL = "rdmabench.io/verdict";

  List<Candidate> candidates(Tenants tenants, Plan plan) {
    return Paged.<Node>list(client.nodes()::list)
        .map(node -> candidate(node, tenants, plan))
        .toList();
  }

  static Candidate candidate(Node node, Tenants tenants, Plan plan) {
    String name = node.getMetadata().getName();
    return Candidates.of(
        node,
        tenants.heldUnits(name),
        tenants.busyPodOn(name, plan.resources().keySet()).orElse(null));
  }

  /**
   * Only a measurement changes a node's label. So Unknown goes where there is none, and in place of
   * Passed on a node that had a part in a failure.
   */
  void label(List<NodeDigest> nodes, Predicate<String> hadPartInFailure) {
    Map<String, String> before =
        Paged.<Node>list(client.nodes().withLabel(VERDICT_LABEL)::list)
            .collect(
                toMap(
                    node -> node.getMetadata().getName(),
                    node -> node.getMetadata().getLabels().getOrDefault(VERDICT_LABEL, "")));
    Predicate<NodeDigest> changes =
        node ->
            node.standing() != NodeDigest.Standing.Unknown
                || !before.containsKey(node.node())
                || (NodeDigest.Standing.Passed.name().equals(before.get(node.node()))
                    && hadPartInFailure.test(node.node()));
    Pages.callEach(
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
