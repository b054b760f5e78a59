package io.rdmabench.crds;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.fabric8.crdv2.generator.v1.SchemaCustomizer;
import io.fabric8.kubernetes.api.model.apiextensions.v1.JSONSchemaProps;
import io.fabric8.kubernetes.api.model.apiextensions.v1.ValidationRuleBuilder;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.rdmabench.crds.spec.TestSpec;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The parts of the schema that annotations cannot express. It runs only while the CRD is generated.
 */
public final class BenchmarkSchema implements SchemaCustomizer.Customizer {
  private static final Set<String> MUTABLE_FIELDS = Set.of("cancel");

  @Override
  public JSONSchemaProps apply(
      JSONSchemaProps schema, String input, KubernetesSerialization serialization) {
    dropRepeatedRules(schema);
    JSONSchemaProps spec = property(schema, "spec");
    spec.setDescription(
        "What to measure, and where. Every field is optional. Like a Job's, it cannot be changed,"
            + " except to cancel.");
    // The rules below hold only while there is a spec to compare.
    spec.setDefault(JsonNodeFactory.instance.objectNode());
    spec.setXKubernetesValidations(
        List.of(
            new ValidationRuleBuilder()
                .withRule(unchanged(spec))
                .withMessage(
                    "a benchmark runs once and its spec cannot be changed. To run again, use"
                        + " kubectl replace --force -f FILE, or apply it under a new name")
                .build(),
            new ValidationRuleBuilder()
                .withRule(
                    "!has(oldSelf.cancel) || !oldSelf.cancel || (has(self.cancel) && self.cancel)")
                .withMessage(
                    "a cancelled benchmark cannot go on. To run again, use kubectl replace --force"
                        + " -f FILE")
                .build()));

    JSONSchemaProps count =
        property(property(spec, "tests").getItems().getSchema(), "queuePairs")
            .getItems()
            .getSchema();
    count.setMinimum(1.0);
    count.setMaximum((double) TestSpec.MAX_QUEUE_PAIRS);

    JSONSchemaProps status = property(schema, "status");
    status.setDescription("Where the run stands, and what it found.");
    keyBy(property(status, "runners"), "node");
    describeBorrowedTypes(property(spec, "nodes"), status);
    return schema;
  }

  /** Kubernetes' own types come with no descriptions. */
  private static void describeBorrowedTypes(JSONSchemaProps nodes, JSONSchemaProps status) {
    JSONSchemaProps selector = property(nodes, "selector");
    describe(
        selector,
        Map.of(
            "matchLabels", "Labels that a node must have, with these values.",
            "matchExpressions", "Requirements that a node's labels must all meet."));
    describe(
        property(selector, "matchExpressions").getItems().getSchema(),
        Map.of(
            "key", "The label's name.",
            "operator", "In, NotIn, Exists or DoesNotExist.",
            "values", "The values, for In and NotIn."));
    describe(
        property(nodes, "tolerations").getItems().getSchema(),
        Map.of(
            "key",
                "The taint's key. With the operator Exists, leave it out to tolerate every taint.",
            "operator", "Equal or Exists. Default: Equal.",
            "value", "The taint's value, for the operator Equal.",
            "effect", "NoSchedule, PreferNoSchedule or NoExecute. Default: all of them.",
            "tolerationSeconds",
                "How long a runner may stay after a NoExecute taint appears. Default: to its"
                    + " end."));
    describe(
        property(status, "conditions").getItems().getSchema(),
        Map.of(
            "type", "Complete or Passed.",
            "status", "True, False or Unknown.",
            "reason", "The phase.",
            "message", "How the run ended.",
            "lastTransitionTime", "When the status of this condition last changed.",
            "observedGeneration", "Not set, since the spec cannot be changed."));
  }

  private static void describe(JSONSchemaProps object, Map<String, String> descriptions) {
    descriptions.forEach((field, text) -> property(object, field).setDescription(text));
  }

  /** The generator finds a record component's rule twice, on its field and on its accessor. */
  private static void dropRepeatedRules(JSONSchemaProps schema) {
    schema.setXKubernetesValidations(
        schema.getXKubernetesValidations().stream().distinct().toList());
    schema.getProperties().values().forEach(BenchmarkSchema::dropRepeatedRules);
    if (schema.getItems() != null) {
      dropRepeatedRules(schema.getItems().getSchema());
    }
  }

  private static String unchanged(JSONSchemaProps spec) {
    return spec.getProperties().keySet().stream()
        .filter(field -> !MUTABLE_FIELDS.contains(field))
        .sorted()
        .map(
            "(has(self.%1$s) ? has(oldSelf.%1$s) && self.%1$s == oldSelf.%1$s : !has(oldSelf.%1$s))"
                ::formatted)
        .collect(joining(" && "));
  }

  /** Lets each writer own its own entry of a list. */
  private static void keyBy(JSONSchemaProps list, String key) {
    list.setXKubernetesListType("map");
    list.setXKubernetesListMapKeys(List.of(key));
  }

  private static JSONSchemaProps property(JSONSchemaProps object, String name) {
    return requireNonNull(object.getProperties().get(name), name);
  }
}
