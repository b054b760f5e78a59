package io.rdmabench.crds.encoding;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.kubernetes.api.model.LabelSelector;
import io.fabric8.kubernetes.api.model.LabelSelectorRequirement;
import io.fabric8.kubernetes.api.model.Toleration;
import io.rdmabench.crds.spec.BenchmarkSpec;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Holds a spec to the bounds that its annotations put into the CRD, for where there is no API
 * server to do it. It also finds a template's placeholders, which no schema can.
 */
public final class SchemaCheck {
  private static final java.util.regex.Pattern PLACEHOLDER =
      java.util.regex.Pattern.compile("(?i)<\\s*change[-_ ]?me\\s*>");

  private final List<String> mistakes = new ArrayList<>();

  private SchemaCheck() {}

  public static List<String> mistakesIn(BenchmarkSpec spec) {
    var check = new SchemaCheck();
    check.findPlaceholders("spec", Json.MAPPER.valueToTree(spec));
    if (check.mistakes.isEmpty()) {
      check.visit("spec", spec);
    }
    return check.mistakes;
  }

  private void findPlaceholders(String path, JsonNode node) {
    if (node.isTextual() && PLACEHOLDER.matcher(node.asText()).find()) {
      mistakes.add(
          "%s: \"%s\" is a placeholder. Put your own value in its place."
              .formatted(path, node.asText()));
    }
    node.properties()
        .forEach(field -> findPlaceholders(path + "." + field.getKey(), field.getValue()));
    for (int i = 0; node.isArray() && i < node.size(); i++) {
      findPlaceholders(path + "[" + i + "]", node.get(i));
    }
  }

  private void visit(String path, @Nullable Object value) {
    switch (value) {
      case null -> mistakes.add(path + " is empty. Give it a value, or remove it.");
      case List<?> items ->
          IntStream.range(0, items.size()).forEach(i -> visit(path + "[" + i + "]", items.get(i)));
      case Record record ->
          Arrays.stream(record.getClass().getRecordComponents())
              .forEach(field -> visitField(path + "." + field.getName(), record, field));
      case LabelSelector selector -> {
        refuseUnknown(path, selector.getAdditionalProperties(), "matchExpressions, matchLabels");
        visit(
            path + ".matchExpressions",
            requireNonNullElse(selector.getMatchExpressions(), List.of()));
      }
      case LabelSelectorRequirement term ->
          refuseUnknown(path, term.getAdditionalProperties(), "key, operator, values");
      case Toleration toleration ->
          refuseUnknown(
              path,
              toleration.getAdditionalProperties(),
              "effect, key, operator, tolerationSeconds, value");
      default -> {}
    }
  }

  /**
   * Kubernetes' own types take any field in silence, and a selector with none that it knows selects
   * every node.
   */
  private void refuseUnknown(String path, Map<String, Object> unknown, String known) {
    unknown
        .keySet()
        .forEach(
            field ->
                mistakes.add(
                    "%s.%s is not a field. Use one of: %s.".formatted(path, field, known)));
  }

  private void visitField(String path, Record owner, RecordComponent component) {
    java.lang.reflect.Method field = component.getAccessor();
    Object value;
    try {
      value = field.invoke(owner);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(path, e);
    }
    if (value == null) {
      if (field.isAnnotationPresent(Required.class)) {
        mistakes.add(path + " is missing. Add it.");
      }
      return;
    }
    checkRange(path, value, field.getAnnotation(Min.class), field.getAnnotation(Max.class));
    checkSize(path, value, field.getAnnotation(Size.class));
    Pattern name = field.getAnnotation(Pattern.class);
    if (name != null && !value.toString().matches(name.value())) {
      mistakes.add(
          "%s: \"%s\" is not a usable name. Use up to 40 lower-case letters, digits and inner hyphens."
              .formatted(path, value));
    }
    visit(path, value);
  }

  private void checkRange(String path, Object value, @Nullable Min min, @Nullable Max max) {
    if (value instanceof Integer number
        && min != null
        && max != null
        && (number < min.value() || number > max.value())) {
      mistakes.add(
          "%s: %d is out of range. Use %d to %d."
              .formatted(path, number, (long) min.value(), (long) max.value()));
    }
  }

  private void checkSize(String path, Object value, @Nullable Size size) {
    int length = value instanceof List<?> items ? items.size() : value.toString().length();
    if (size != null && length < size.min()) {
      mistakes.add(path + " is empty. Give it a value, or remove it.");
    } else if (size != null && length > size.max()) {
      mistakes.add(
          "%s has %d %s, and the limit is %d."
              .formatted(
                  path, length, value instanceof List ? "entries" : "characters", size.max()));
    }
  }
}
