package io.rdmabench.crds.schema;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.fabric8.crdv2.generator.v1.SchemaCustomizer;
import io.fabric8.kubernetes.api.model.apiextensions.v1.JSONSchemaProps;
import io.fabric8.kubernetes.api.model.apiextensions.v1.ValidationRuleBuilder;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.rdmabench.crds.spec.StringFormat;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The parts of the schema that annotations cannot express. It runs only while the CRD is generated.
 */
public final class BenchmarkSchema implements SchemaCustomizer.Customizer {
  private static final Set<String> MUTABLE_FIELDS = Set.of("cancel", "ttlAfterFinished");

  private static final InnerBound NAME = new InnerBound.Length(0, 253);
  private static final InnerBound INT = new InnerBound.Range(0, Integer.MAX_VALUE);

  /** Runners write these, and one value that no int holds would make every list unreadable. */
  private static final Map<String, InnerBound> OF_RUNNERS =
      Map.of(
          "*.outcomes",
          INT,
          "*.omittedResults",
          INT,
          "*.results",
          new InnerBound.Length(0, 32),
          "*.results.*.test",
          NAME,
          "*.results.*.device",
          NAME,
          "*.results.*.peer",
          NAME,
          "*.results.*.messageSizeBytes",
          INT,
          "*.results.*.queuePairs",
          INT,
          "*.results.*.messages",
          new InnerBound.Range(0, 1L << 53));

  @Override
  public JSONSchemaProps apply(
      JSONSchemaProps schema, String input, KubernetesSerialization serialization) {
    dropRepeatedRules(schema);
    JSONSchemaProps spec = property(schema, "spec");
    spec.setDescription(
        "What to measure, and where. Every field is optional. Like a Job's, it cannot be changed,"
            + " except for cancel and ttlAfterFinished.");
    // The rules below hold only while there is a spec to compare.
    spec.setDefault(JsonNodeFactory.instance.objectNode());
    var rules = new ArrayList<>(spec.getXKubernetesValidations());
    rules.addAll(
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

    spec.setXKubernetesValidations(rules);
    completeSpec(spec);

    JSONSchemaProps status = property(schema, "status");
    status.setDescription("Where the run stands, and what it found.");
    status.setXKubernetesValidations(
        List.of(
            new ValidationRuleBuilder()
                .withRule(
                    "!has(oldSelf.phase) || oldSelf.phase in ['Queued', 'Starting', 'Running'] ||"
                        + " (has(self.phase) && self.phase == oldSelf.phase)")
                .withMessage("a benchmark that has ended keeps its phase")
                .build()));
    keyBy(property(status, "runners"), "node");
    bound(property(status, "runners"), OF_RUNNERS);
    describe(
        property(status, "conditions").getItems().getSchema(),
        Map.of(
            "type",
            "Complete or Passed.",
            "status",
            "True, False or Unknown.",
            "reason",
            "The phase.",
            "message",
            "How the run ended.",
            "lastTransitionTime",
            "When the status of this condition last changed.",
            "observedGeneration",
            "Not set, since the spec cannot be changed."));
    return schema;
  }

  /** What holds for a spec wherever it stands. */
  static void completeSpec(JSONSchemaProps spec) {
    bound(spec, InnerBound.OF_BENCHMARK);
    boundQuantities(spec);
    // Not by annotation, since the planner has better words for a wrong one.
    bound(spec, Map.of("rails.*.mtu", new InnerBound.Range(256, 4096)));
    describeBorrowedTypes(property(spec, "nodes"));
  }

  static void bound(JSONSchemaProps spec, Map<String, InnerBound> bounds) {
    bounds.forEach(
        (path, bound) -> {
          JSONSchemaProps at = spec;
          for (String step : path.split("\\.", -1)) {
            at =
                !step.equals("*")
                    ? property(at, step)
                    : at.getItems() != null
                        ? at.getItems().getSchema()
                        : at.getAdditionalProperties().getSchema();
          }
          bound(at, bound);
        });
  }

  private static void bound(JSONSchemaProps field, InnerBound bound) {
    switch (bound) {
      case InnerBound.Length(long least, long most) -> {
        switch (field.getType()) {
          case "array" -> field.setMaxItems(most);
          case "object" -> field.setMaxProperties(most);
          default -> {
            field.setMinLength(least == 0 ? null : least);
            field.setMaxLength(most);
          }
        }
      }
      case InnerBound.Range(long least, long most) -> {
        field.setMinimum((double) least);
        field.setMaximum((double) most);
      }
      case InnerBound.Text(StringFormat form) -> {
        field.setPattern(form.pattern());
        field.setMaxLength((long) form.maxLength());
      }
      case InnerBound.OneOf(List<String> words) ->
          field.setEnum(words.stream().<JsonNode>map(JsonNodeFactory.instance::textNode).toList());
    }
  }

  private static void boundQuantities(JSONSchemaProps schema) {
    if (Boolean.TRUE.equals(schema.getXKubernetesIntOrString())) {
      schema.setMaxLength((long) InnerBound.MAX_QUANTITY_LENGTH);
    }
    schema.getProperties().values().forEach(BenchmarkSchema::boundQuantities);
    if (schema.getItems() != null) {
      boundQuantities(schema.getItems().getSchema());
    }
  }

  /** Kubernetes' own types come with no descriptions. */
  private static void describeBorrowedTypes(JSONSchemaProps nodes) {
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
  }

  static void describe(JSONSchemaProps object, Map<String, String> descriptions) {
    descriptions.forEach((field, text) -> property(object, field).setDescription(text));
  }

  /** The generator finds a record component's rule twice, on its field and on its accessor. */
  static void dropRepeatedRules(JSONSchemaProps schema) {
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

  static JSONSchemaProps property(JSONSchemaProps object, String name) {
    return requireNonNull(object.getProperties().get(name), name);
  }
}
