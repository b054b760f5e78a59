package io.rdmabench.crds.encoding;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.exc.InvalidFormatException;
import com.fasterxml.jackson.databind.exc.MismatchedInputException;
import com.fasterxml.jackson.databind.exc.UnrecognizedPropertyException;
import java.util.Collection;
import java.util.List;

/** Says what is wrong with a spec in the file's terms, where Jackson would use Java's. */
final class MappingErrors {
  private MappingErrors() {}

  static String explain(JsonProcessingException error, JsonNode spec) {
    if (!(error instanceof JsonMappingException mapping)) {
      return "spec: " + error.getOriginalMessage();
    }
    String path =
        mapping.getPath().stream()
            .map(
                step ->
                    step.getFieldName() == null
                        ? "[" + step.getIndex() + "]"
                        : "." + step.getFieldName())
            .collect(joining("", "spec", ""));
    JsonNode given = spec;
    for (JsonMappingException.Reference step : mapping.getPath()) {
      given =
          step.getFieldName() == null
              ? given.path(step.getIndex())
              : given.path(step.getFieldName());
    }
    return switch (mapping) {
      case UnrecognizedPropertyException unknown ->
          "%s is not a field. %s"
              .formatted(path, suggest(unknown.getPropertyName(), unknown.getKnownPropertyIds()));
      case InvalidFormatException wrong when wrong.getTargetType().isEnum() ->
          "%s: \"%s\" is not allowed. %s"
              .formatted(
                  path,
                  wrong.getValue(),
                  suggest(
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

  private static String notA(String path, JsonNode given, Class<?> type) {
    String value =
        given.isContainerNode() ? (given.isArray() ? "a list" : "an object") : given.toString();
    return "%s: %s does not fit here. Write %s.".formatted(path, value, describe(type));
  }

  private static String suggest(String typed, Collection<?> allowed) {
    List<String> names = allowed.stream().map(String::valueOf).sorted().toList();
    String squashed = typed.replaceAll("[-_ ]", "");
    return names.stream()
        .filter(name -> name.equalsIgnoreCase(squashed) || name.equalsIgnoreCase(squashed + "s"))
        .findFirst()
        .map("Did you mean %s?"::formatted)
        .orElse("Use one of: " + String.join(", ", names) + ".");
  }

  private static String describe(Class<?> type) {
    if (Collection.class.isAssignableFrom(type)) {
      return "a list, like [a, b]";
    } else if (type == Integer.class) {
      return "a whole number, without quotes";
    } else if (type == Boolean.class) {
      return "true or false, without quotes";
    }
    return type == String.class || type.isEnum()
        ? "a single value"
        : "an object, like {field: value}";
  }
}
