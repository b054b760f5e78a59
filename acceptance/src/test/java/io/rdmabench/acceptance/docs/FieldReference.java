package io.rdmabench.acceptance.docs;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;

/**
 * Writes the schemas of CRDs as Markdown: a table for each object, and a link for one that repeats.
 */
final class FieldReference {
  private static final String INTRODUCTION =
      """
      # Fields

      Every field of the resources, as `kubectl explain` has them. [The resource](resource.md) says how they work
      together. A field is optional unless it is marked as required.

      `make generate` writes this page from `helm/rdmabench/crds`. To change it, change the types in `crds`.
      """;

  private final List<String> lines = new ArrayList<>();

  /** The heading under which each set of fields was first described. */
  private final Map<JsonNode, String> described = new HashMap<>();

  private FieldReference() {}

  static String of(List<JsonNode> crds) {
    var reference = new FieldReference();
    crds.forEach(reference::addKind);
    return INTRODUCTION + String.join("\n", reference.lines) + "\n";
  }

  private void addKind(JsonNode crd) {
    String kind = crd.at("/spec/names/kind").asText();
    for (JsonNode version : crd.at("/spec/versions")) {
      lines.addAll(
          List.of(
              "",
              "## " + kind,
              "",
              "`apiVersion: %s/%s`, scope %s."
                  .formatted(
                      crd.at("/spec/group").asText(),
                      version.path("name").asText(),
                      crd.at("/spec/scope").asText())));
      addFields(kind, version.at("/schema/openAPIV3Schema"));
    }
  }

  private void addFields(String path, JsonNode object) {
    var inner = new LinkedHashMap<String, JsonNode>();
    lines.addAll(List.of("", "| field | type | description |", "|---|---|---|"));
    for (var field : object.path("properties").properties()) {
      boolean required =
          object
              .path("required")
              .valueStream()
              .anyMatch(name -> name.asText().equals(field.getKey()));
      JsonNode schema = field.getValue();
      lines.add(
          "| `%s` | %s | %s |"
              .formatted(
                  field.getKey(),
                  typeOf(path + "." + field.getKey(), schema, inner)
                      + (required ? ", required" : ""),
                  escaped(schema.path("description").asText())));
    }
    List<String> rules =
        object.path("x-kubernetes-validations").findValuesAsText("message").stream()
            .distinct()
            .toList();
    if (!rules.isEmpty()) {
      lines.addAll(List.of("", "Refused with:", ""));
      rules.forEach(rule -> lines.add("- " + escaped(rule)));
    }
    inner.forEach(
        (innerPath, schema) -> {
          lines.addAll(List.of("", "### " + innerPath));
          addFields(innerPath, schema);
        });
  }

  /** Adds each object that is met for the first time to those still to be described. */
  private String typeOf(String path, JsonNode schema, Map<String, JsonNode> toDescribe) {
    if (schema.has("properties")) {
      String heading =
          described.computeIfAbsent(
              withoutRules(schema.get("properties")),
              _ -> {
                toDescribe.put(path, schema);
                return path;
              });
      return "[object](#%s)".formatted(heading.toLowerCase(Locale.ROOT).replace(".", ""));
    } else if (schema.has("items")) {
      return "list of "
          + typeOf(path, schema.get("items"), toDescribe)
          + bounds(schema, "minItems", "maxItems", " items");
    } else if (schema.path("additionalProperties").isObject()) {
      return "map of " + typeOf(path, schema.get("additionalProperties"), toDescribe);
    } else if (schema.has("enum")) {
      return schema
          .get("enum")
          .valueStream()
          .map(value -> "`" + value.asText() + "`")
          .collect(joining(", "));
    }
    return schema.has("x-kubernetes-int-or-string")
        ? "integer or string"
        : schema.path("type").asText() + bounds(schema, "minimum", "maximum", "");
  }

  private static String bounds(JsonNode schema, String least, String most, String unit) {
    Function<String, String> value =
        name -> schema.get(name).decimalValue().stripTrailingZeros().toPlainString();
    if (schema.has(most)) {
      return " (%s%s%s)"
          .formatted(
              schema.has(least) ? value.apply(least) + " to " : "up to ", value.apply(most), unit);
    }
    return schema.has(least) ? " (%s or more%s)".formatted(value.apply(least), unit) : "";
  }

  /**
   * A schedule's template has the fields of a benchmark's spec, without the rules that freeze them.
   */
  private static JsonNode withoutRules(JsonNode fields) {
    JsonNode copy = fields.deepCopy();
    copy.findParents("x-kubernetes-validations")
        .forEach(parent -> ((ObjectNode) parent).remove("x-kubernetes-validations"));
    return copy;
  }

  private static String escaped(String text) {
    return text.replaceAll("[|*<\\\\]", "\\\\$0").replace('\n', ' ');
  }
}
