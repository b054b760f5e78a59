package io.rdmabench.operator;

import static java.util.stream.Collectors.toMap;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeBuilder;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.rdmabench.analysis.Candidate;
import io.rdmabench.analysis.judge.Verdict;
import io.rdmabench.crds.encoding.Json;
import io.rdmabench.crds.run.Dropout;
import io.rdmabench.crds.run.Ledger;
import java.net.HttpURLConnection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Reads the cluster's nodes, and on request labels them. It never cordons or taints. */
record Nodes(KubernetesClient client) {
  static final String VERDICT_LABEL = "rdmabench.io/verdict";

  List<Candidate> candidates(Function<String, Optional<String>> tenantOn) {
    return Pages.<Node>list(client.nodes()::list)
        .map(
            node ->
                new Candidate(
                    node.getMetadata().getName(),
                    node.getMetadata().getLabels(),
                    node.getStatus().getConditions().stream()
                        .anyMatch(
                            condition ->
                                condition.getType().equals("Ready")
                                    && condition.getStatus().equals("True")),
                    Boolean.TRUE.equals(node.getSpec().getUnschedulable()),
                    devices(node.getStatus().getCapacity()),
                    devices(node.getStatus().getAllocatable()),
                    tenantOn.apply(node.getMetadata().getName()).orElse(null)))
        .toList();
  }

  /** A node that was busy keeps the label that it had. */
  void label(Ledger ledger, Verdict verdict) {
    var labels = new HashMap<String, String>();
    ledger
        .selection()
        .nodes()
        .forEach(
            node -> labels.put(node, verdict.clearedNodes().contains(node) ? "Passed" : "Unknown"));
    ledger.dropouts().stream()
        .filter(dropout -> dropout.kind() == Dropout.Kind.Busy)
        .forEach(busy -> labels.remove(busy.node()));
    verdict.culprits().stream()
        .flatMap(culprit -> Stream.ofNullable(culprit.node()))
        .forEach(node -> labels.put(node, "Failed"));
    Pages.callEach(
        labels.entrySet(),
        label -> {
          try {
            client
                .resource(
                    new NodeBuilder()
                        .withNewMetadata()
                        .withName(label.getKey())
                        .endMetadata()
                        .build())
                .patch(
                    PatchContext.of(PatchType.JSON_MERGE),
                    Json.write(
                        Map.of(
                            "metadata",
                            Map.of("labels", Map.of(VERDICT_LABEL, label.getValue())))));
          } catch (KubernetesClientException e) {
            if (e.getCode() != HttpURLConnection.HTTP_NOT_FOUND) {
              throw e;
            }
          }
        });
  }

  private static Map<String, Long> devices(Map<String, Quantity> resources) {
    return resources.entrySet().stream()
        .filter(resource -> resource.getKey().contains("/"))
        .collect(
            toMap(
                Map.Entry::getKey,
                resource -> resource.getValue().getNumericalAmount().longValue()));
  }
}
