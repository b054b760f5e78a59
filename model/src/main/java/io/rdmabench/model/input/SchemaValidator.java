package io.rdmabench.model.input;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.spec.StringFormat;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.json.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Validates a spec against the generated CRD's schema, as the API server does: "4" is not a number,
 * and 4.1 is not a string. It also refuses placeholders such as {@code <changeme>}. The CEL rules
 * are not evaluated here; the planner checks the same things.
 *
 * <p>A JSON Schema library such as networknt's would replace only the comparisons. Its messages
 * name neither the value nor the remedy, so all of ours would stay, and it loads 450 classes at
 * start-up.
 */
public final class SchemaValidator {
  private static final int MAX_ERRORS = 100;
  private static final String EMPTY = "is empty. Give it a value, or remove it.";
  private static final Pattern PLACEHOLDER = Pattern.compile("(?i)<\\s*change[-_ ]?me\\s*>");
  private static final JsonNode SPEC_SCHEMAS = loadSpecSchemas();

  private final List<FieldError> errors = new ArrayList<>();

  private SchemaValidator() {}

  /**
   * Throws an {@link InvalidInputException} with the errors in the spec of this kind of resource.
   */
  public static void checkSpec(String kind, JsonNode spec) {
    check("spec", spec, SPEC_SCHEMAS.required(kind));
  }

  /** Also gives the spec's valid fields to a further check, so that one try shows all errors. */
  static void checkSpec(String kind, JsonNode spec, Consumer<JsonNode> further) {
    var validator = new SchemaValidator();
    JsonNode rest = spec.deepCopy();
    if (validator.keepValid("spec", rest, SPEC_SCHEMAS.required(kind))) {
      List<FieldError> ofSchema = List.copyOf(validator.errors);
      InvalidInputException.errorsOf(() -> further.accept(rest)).stream()
          .filter(error -> ofSchema.stream().noneMatch(error::mayFollowFrom))
          .forEach(validator.errors::add);
    }
    if (!validator.errors.isEmpty()) {
      throw new InvalidInputException(validator.errors);
    }
  }

  static void check(String path, JsonNode value, JsonNode schema) {
    var validator = new SchemaValidator();
    validator.keepValid(path, value.deepCopy(), schema);
    if (!validator.errors.isEmpty()) {
      throw new InvalidInputException(validator.errors);
    }
  }

  public static boolean isPlaceholder(String text) {
    return PLACEHOLDER.matcher(text).find();
  }

  /** Removes the invalid fields from a value, and returns whether what is left is valid. */
  private boolean keepValid(String path, JsonNode value, JsonNode schema) {
    String error = errorIn(value, schema);
    if (error != null) {
      add(path, error);
      return false;
    } else if (value instanceof ObjectNode object) {
      return keepValidFields(path, object, schema);
    }
    boolean isValid = true;
    for (int i = 0; i < value.size(); i++) {
      isValid &= keepValid(path + "[" + i + "]", value.get(i), schema.path("items"));
    }
    return isValid;
  }

  private boolean keepValidFields(String path, ObjectNode object, JsonNode schema) {
    var invalid = new ArrayList<String>();
    object.forEachEntry(
        (name, value) -> {
          if (!keepValidField(path + "." + name, name, value, schema)) {
            invalid.add(name);
          }
        });
    List<String> required = schema.path("required").valueStream().map(JsonNode::asText).toList();
    required.stream()
        .filter(name -> !object.hasNonNull(name))
        .forEach(name -> add(path + "." + name, "is missing. Add it."));
    object.remove(invalid);
    return required.stream().allMatch(object::hasNonNull);
  }

  private boolean keepValidField(String path, String name, JsonNode value, JsonNode ofOwner) {
    JsonNode fields = ofOwner.get("properties");
    if (fields == null) {
      // Every map in our resources holds labels or annotations.
      if (StringFormat.LABEL_KEY.matches(name)) {
        return keepValid(path, value, ofOwner.path("additionalProperties"));
      }
      add(path, StringFormat.LABEL_KEY.mismatch(name));
    } else if (fields.has(name)) {
      // A field with no value counts as absent, since the API server removes it.
      return value.isNull() || keepValid(path, value, fields.get(name));
    } else {
      List<String> known = fields.propertyStream().map(Map.Entry::getKey).toList();
      add(path, "is not a field. " + Spelling.suggest(name, known));
    }
    return false;
  }

  private void add(String path, String message) {
    errors.add(new FieldError(path, message));
    if (errors.size() == MAX_ERRORS) {
      throw new InvalidInputException(errors);
    }
  }

  /** Checks a value itself, and not what it contains. Returns null if it is valid. */
  private static @Nullable String errorIn(JsonNode value, JsonNode schema) {
    if (value.isNull()) {
      return schema.has("nullable") ? null : EMPTY;
    } else if (schema.has("enum") && value.isValueNode()) {
      List<String> allowed = schema.get("enum").valueStream().map(JsonNode::asText).toList();
      return allowed.contains(value.asText())
          ? null
          : "\"%s\" is not allowed. %s"
              .formatted(value.asText(), Spelling.suggest(value.asText(), allowed));
    }
    return switch (schema.path("type").asText()) {
      case "object" ->
          value.isObject()
              ? lengthError(value.size(), "entries", schema, "Properties")
              : typeError(value, "an object, like {field: value}");
      case "array" ->
          value.isArray()
              ? lengthError(value.size(), "entries", schema, "Items")
              : typeError(value, "a list, like [a, b]");
      case "string" ->
          value.isTextual()
              ? stringError(value.asText(), schema)
              : textTypeError(
                  value, schema, value.isValueNode() ? "it in quotes" : "a single value");
      // kubectl sends a whole number such as 2.5e7 as an integer.
      case "integer" ->
          value.canConvertToExactIntegral()
              ? rangeError(value, schema)
              : typeError(value, "a whole number, without quotes");
      case "number" ->
          value.isNumber()
              ? rangeError(value, schema)
              : typeError(value, "a number, without quotes");
      case "boolean" ->
          value.isBoolean() ? null : typeError(value, "true or false, without quotes");
      default -> quantityError(value, schema);
    };
  }

  private static String typeError(JsonNode value, String expected) {
    return "%s does not fit here. Write %s."
        .formatted(value.isArray() ? "a list" : value.isObject() ? "an object" : value, expected);
  }

  /** A field that takes a percentage shows one in its description. */
  private static String textTypeError(JsonNode value, JsonNode schema, String expected) {
    return Figures.meantAsPercent(value.asText())
        .filter(_ -> schema.path("description").asText().contains("%"))
        .map(percent -> "%s has no unit. Did you mean %s?".formatted(value, percent))
        .orElseGet(() -> typeError(value, expected));
  }

  /** An int-or-string is the only kind of field that has no type. */
  private static @Nullable String quantityError(JsonNode value, JsonNode schema) {
    if (!value.isTextual() && !value.canConvertToExactIntegral()) {
      return textTypeError(value, schema, "a whole number, or a number with its unit");
    }
    String text = value.asText();
    return text.equals(text.strip())
        ? stringError(text, schema)
        : "\"%s\" has space around it. Remove that.".formatted(text);
  }

  private static @Nullable String rangeError(JsonNode number, JsonNode schema) {
    long min = schema.required("minimum").asLong();
    long max = schema.path("maximum").asLong(Long.MAX_VALUE);
    boolean inRange =
        number.canConvertToLong() && number.asDouble() >= min && number.asDouble() <= max;
    // Where a number also has a CEL rule, as the MTU does, the planner's message says more.
    boolean leftToPlanner = schema.has("x-kubernetes-validations") && number.canConvertToInt();
    return inRange || leftToPlanner
        ? null
        : "%s is out of range. Use %d %s."
            .formatted(number, min, max == Long.MAX_VALUE ? "or more" : "to " + max);
  }

  private static @Nullable String stringError(String text, JsonNode schema) {
    // Free text, such as an annotation of the resource itself, has no maxLength.
    if (schema.has("maxLength") && isPlaceholder(text)) {
      return "\"%s\" is a placeholder. Put your own value in its place.".formatted(text);
    }
    String lengthError = lengthError(text.length(), "characters", schema, "Length");
    String pattern = schema.path("pattern").asText();
    if (lengthError != null || pattern.isEmpty() || text.matches(pattern)) {
      return lengthError;
    }
    for (StringFormat format : StringFormat.values()) {
      if (format.pattern().equals(pattern)) {
        return format.mismatch(text);
      }
    }
    return "\"%s\" is not allowed here. It must match %s".formatted(text, pattern);
  }

  /** Applies a pair of keywords such as minItems and maxItems, given by their suffix. */
  private static @Nullable String lengthError(
      int length, String unit, JsonNode schema, String suffix) {
    int max = schema.path("max" + suffix).asInt(Integer.MAX_VALUE);
    if (length > max) {
      return "has %d %s, and the limit is %d.".formatted(length, unit, max);
    }
    return length < schema.path("min" + suffix).asInt() ? EMPTY : null;
  }

  private static JsonNode loadSpecSchemas() {
    try (InputStream json = RdmaBenchmark.class.getResourceAsStream(RdmaBenchmark.SPEC_SCHEMAS)) {
      return Json.MAPPER.readTree(json);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
