package io.rdmabench.operator.health;

import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeCondition;
import io.fabric8.kubernetes.api.model.Taint;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.rdmabench.analysis.health.MarkPolicy;
import io.rdmabench.analysis.health.NodeHealth;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.store.NodeMarks;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Reads our marks on one node, and writes the ones that it should have. */
record MarkedNode(Node node) {
  private static final Logger LOG = Logger.getLogger(MarkedNode.class);

  String name() {
    return node.getMetadata().getName();
  }

  NodeHealth health() {
    String stored = node.getMetadata().getAnnotations().get(NodeMarks.ANNOTATION);
    try {
      return stored == null ? NodeHealth.UNKNOWN : Json.read(stored, NodeHealth.class);
    } catch (UncheckedIOException edited) {
      LOG.warnf(
          "The annotation %s of %s cannot be read, and is replaced.", NodeMarks.ANNOTATION, name());
      return NodeHealth.UNKNOWN;
    }
  }

  Set<String> taints() {
    return node.getSpec().getTaints().stream()
        .filter(NodeMarks::isOurs)
        .map(Taint::getKey)
        .collect(toSet());
  }

  MarkPolicy.@Nullable Condition condition() {
    return ownCondition()
        .map(own -> new MarkPolicy.Condition(own.getStatus(), own.getReason(), own.getMessage()))
        .orElse(null);
  }

  boolean has(MarkPolicy.Marks wanted) {
    return wanted.taints().equals(taints())
        && Objects.equals(wanted.condition(), condition())
        && wanted.health().equals(health());
  }

  /**
   * Both lists are replaced whole, so each write is refused if the node has changed since it was
   * read. The record goes with the first, and so always agrees with the taints.
   */
  void write(KubernetesClient client, MarkPolicy.Marks wanted, Instant now) {
    String version = node.getMetadata().getResourceVersion();
    if (!wanted.taints().equals(taints())) {
      var taints = new ArrayList<>(node.getSpec().getTaints());
      taints.removeIf(
          taint -> NodeMarks.isOurs(taint) && !wanted.taints().contains(taint.getKey()));
      wanted.taints().stream()
          .filter(not(taints()::contains))
          .forEach(key -> taints.add(new Taint(NodeMarks.EFFECT, key, null, null)));
      ObjectNode patch = patchOf(version, wanted.health());
      patch.putObject("spec").putPOJO("taints", taints);
      version =
          client
              .resource(node)
              .patch(PatchContext.of(PatchType.JSON_MERGE), Json.write(patch))
              .getMetadata()
              .getResourceVersion();
    }
    var conditions = new ArrayList<>(node.getStatus().getConditions());
    ownCondition().ifPresent(conditions::remove);
    MarkPolicy.Condition condition = wanted.condition();
    if (condition != null) {
      String time = now.truncatedTo(ChronoUnit.SECONDS).toString();
      String since =
          ownCondition()
              .filter(old -> old.getStatus().equals(condition.status()))
              .map(NodeCondition::getLastTransitionTime)
              .orElse(time);
      conditions.add(
          new NodeCondition(
              time,
              since,
              condition.message(),
              condition.reason(),
              condition.status(),
              NodeMarks.CONDITION));
    }
    ObjectNode patch = patchOf(version, wanted.health());
    patch.putObject("status").putPOJO("conditions", conditions);
    client
        .resource(node)
        .subresource("status")
        .patch(PatchContext.of(PatchType.JSON_MERGE), Json.write(patch));
  }

  private Optional<NodeCondition> ownCondition() {
    return node.getStatus().getConditions().stream()
        .filter(each -> each.getType().equals(NodeMarks.CONDITION))
        .findFirst();
  }

  private static ObjectNode patchOf(String version, NodeHealth health) {
    ObjectNode patch = Json.MAPPER.createObjectNode();
    patch
        .putObject("metadata")
        .put("resourceVersion", version)
        .putObject("annotations")
        .put(NodeMarks.ANNOTATION, health.equals(NodeHealth.UNKNOWN) ? null : Json.write(health));
    return patch;
  }
}
