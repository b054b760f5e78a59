package io.rdmabench.cli.cluster;

import static java.util.function.Predicate.not;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.rdmabench.cli.command.CommandException;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.store.NodeMarks;
import io.rdmabench.model.store.Paged;
import java.net.HttpURLConnection;
import java.util.ArrayList;
import java.util.Map;
import java.util.function.Consumer;

/** Removes what the operator has set on nodes to keep jobs off them. */
public record MarkRemover(KubernetesClient client, Consumer<String> log) {
  private static final int MAX_ATTEMPTS = 5;

  /**
   * Taints can be removed only with the right to patch nodes, and the rest with that for their
   * status.
   */
  public void remove(boolean taints, boolean conditions) {
    var kept = new ArrayList<String>();
    Paged.<Node>list(client.nodes()::list)
        .forEach(
            node -> {
              try {
                if (taints) {
                  removeTaints(node);
                }
                if (conditions) {
                  removeCondition(node);
                }
              } catch (KubernetesClientException e) {
                if (e.getCode() != HttpURLConnection.HTTP_NOT_FOUND) {
                  kept.add(node.getMetadata().getName());
                  log.accept(
                      "%s keeps its marks. %s"
                          .formatted(node.getMetadata().getName(), ApiErrors.explain(e)));
                }
              }
            });
    if (!kept.isEmpty()) {
      throw new CommandException(
          "The taints or the condition of %s could not be removed. Fix the cause, and run this again."
              .formatted(Words.list(kept)));
    }
  }

  /**
   * The list is replaced whole, so the write is refused if the node has changed since it was read.
   */
  private void removeTaints(Node listed) {
    Node node = listed;
    for (int attempt = 1;
        node.getSpec().getTaints().stream().anyMatch(NodeMarks::isOurs);
        attempt++) {
      var patch =
          Map.of(
              "metadata", Map.of("resourceVersion", node.getMetadata().getResourceVersion()),
              "spec",
                  Map.of(
                      "taints",
                      node.getSpec().getTaints().stream().filter(not(NodeMarks::isOurs)).toList()));
      try {
        node =
            client.resource(node).patch(PatchContext.of(PatchType.JSON_MERGE), Json.write(patch));
        log.accept("Removed the taint of %s.".formatted(node.getMetadata().getName()));
      } catch (KubernetesClientException e) {
        if (e.getCode() != HttpURLConnection.HTTP_CONFLICT || attempt == MAX_ATTEMPTS) {
          throw e;
        }
        node = client.resource(node).require();
      }
    }
  }

  private void removeCondition(Node node) {
    if (node.getMetadata().getAnnotations().containsKey(NodeMarks.ANNOTATION)
        || node.getStatus().getConditions().stream()
            .anyMatch(each -> each.getType().equals(NodeMarks.CONDITION))) {
      String patch =
          """
          {"metadata": {"annotations": {"%s": null}},
           "status": {"conditions": [{"type": "%s", "$patch": "delete"}]}}
          """
              .formatted(NodeMarks.ANNOTATION, NodeMarks.CONDITION);
      client
          .resource(node)
          .subresource("status")
          .patch(PatchContext.of(PatchType.STRATEGIC_MERGE), patch);
    }
  }
}
