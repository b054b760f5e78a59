package io.rdmabench.crds.schema;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.fabric8.kubernetes.api.model.apiextensions.v1.JSONSchemaProps;
import io.fabric8.kubernetes.api.model.apiextensions.v1.ValidationRuleBuilder;
import io.rdmabench.crds.spec.StringFormat;
import java.util.ArrayList;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The edits that both CRDs make to a generated schema. */
final class SchemaEdits {
  private SchemaEdits() {}

  /** Follows a path such as {@code nodes.names.*}, where * is any entry of a list or a map. */
  static JSONSchemaProps at(JSONSchemaProps schema, String path) {
    JSONSchemaProps field = schema;
    for (String step : path.split("\\.", -1)) {
      if (!step.equals("*")) {
        field = requireNonNull(field.getProperties().get(step), path);
      } else if (field.getItems() != null) {
        field = field.getItems().getSchema();
      } else {
        field = field.getAdditionalProperties().getSchema();
      }
    }
    return field;
  }

  /** Applies an edit to a schema and to every field within it. */
  static void forEachField(JSONSchemaProps schema, Consumer<JSONSchemaProps> edit) {
    edit.accept(schema);
    schema.getProperties().values().forEach(field -> forEachField(field, edit));
    if (schema.getItems() != null) {
      forEachField(schema.getItems().getSchema(), edit);
    }
  }

  static void setRange(JSONSchemaProps field, double min, double max) {
    field.setMinimum(min);
    field.setMaximum(max);
  }

  static void setFormat(JSONSchemaProps field, StringFormat format) {
    field.setPattern(format.pattern());
    field.setMaxLength((long) format.maxLength());
  }

  static void setEnum(JSONSchemaProps field, String... values) {
    field.setEnum(Stream.of(values).<JsonNode>map(JsonNodeFactory.instance::textNode).toList());
  }

  static void addRule(JSONSchemaProps field, String cel, String message) {
    var rules = new ArrayList<>(field.getXKubernetesValidations());
    rules.add(new ValidationRuleBuilder().withRule(cel).withMessage(message).build());
    field.setXKubernetesValidations(rules);
  }

  /** The generator finds a record component's rule twice, on its field and on its accessor. */
  static void dropRepeatedRules(JSONSchemaProps field) {
    field.setXKubernetesValidations(field.getXKubernetesValidations().stream().distinct().toList());
  }
}
