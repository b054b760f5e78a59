package io.rdmabench.model.input;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.exc.InvalidFormatException;
import com.fasterxml.jackson.databind.exc.MismatchedInputException;
import com.fasterxml.jackson.databind.exc.UnrecognizedPropertyException;
import io.fabric8.kubernetes.api.model.IntOrString;
import java.util.Collection;
import java.util.List;

/** Says what is wrong with a spec in the file's terms, where Jackson would use Java's. */
public final class MappingErrors {
  private MappingErrors() {}

  static String explain(JsonProcessingException error, String root, JsonNode tree) {
    if (!(error instanceof JsonMappingException mapping)) {
      return root + ": " + error.getOriginalMessage();
    }
    String path = path(root, mapping);
    JsonNode given = tree;
    for (JsonMappingException.Reference step : mapping.getPath()) {
      given =
          step.getFieldName() == null
              ? given.path(step.getIndex())
              : given.path(step.getFieldName());
    }
    return switch (mapping) {
      case UnrecognizedPropertyException unknown ->
          "%s is not a field. %s"
              .formatted(
                  path, Spelling.suggest(unknown.getPropertyName(), unknown.getKnownPropertyIds()));
      case InvalidFormatException wrong when wrong.getTargetType().isEnum() ->
          "%s: \"%s\" is not allowed. %s"
              .formatted(
                  path,
                  wrong.getValue(),
                  Spelling.suggest(
                      String.valueOf(wrong.getValue()),
                      List.of(wrong.getTargetType().getEnumConstants())));
      case MismatchedInputException wrong when wrong.getTargetType() != null ->
          notA(path, given, wrong.getTargetType());
      default ->
          given.isIntegralNumber()
              ? "%s: %s is too large. Use a smaller number.".formatted(path, given)
              : path + ": " + mapping.getOriginalMessage();
    };
  }

  public static String path(String root, JsonMappingException mapping) {
    return mapping.getPath().stream()
        .map(
            step ->
                step.getFieldName() == null
                    ? "[" + step.getIndex() + "]"
                    : "." + step.getFieldName())
        .collect(joining("", root, ""));
  }

  private static String notA(String path, JsonNode given, Class<?> type) {
    String value =
        given.isContainerNode() ? (given.isArray() ? "a list" : "an object") : given.toString();
    return "%s: %s does not fit here. Write %s."
        .formatted(
            path,
            value,
            type == String.class && given.isValueNode() ? "it in quotes" : describe(type));
  }

  private static String describe(Class<?> type) {
    if (Collection.class.isAssignableFrom(type)) {
      return "a list, like [a, b]";
    } else if (type == IntOrString.class) {
      return "a whole number, or a number with its unit";
    } else if (type == Integer.class || type == Long.class) {
      return "a whole number, without quotes";
    } else if (type == Boolean.class) {
      return "true or false, without quotes";
    }
    return type == String.class || type.isEnum()
        ? "a single value"
        : "an object, like {field: value}";
  }
}
