package io.rdmabench.model.input;

import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.introspect.BeanPropertyDefinition;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.kubernetes.api.model.IntOrString;
import io.fabric8.kubernetes.api.model.KubernetesResource;
import io.rdmabench.crds.schedule.ScheduleSpec;
import io.rdmabench.crds.schema.InnerBound;
import io.rdmabench.crds.spec.BenchmarkSpec;
import io.rdmabench.crds.spec.CelRules;
import io.rdmabench.crds.spec.StringFormat;
import io.rdmabench.model.json.Json;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Holds a spec to the bounds that are in the CRD, for where there is no API server to do it. It
 * also finds a template's placeholders, which no schema can.
 */
public final class SchemaValidator {
  private static final java.util.regex.Pattern PLACEHOLDER =
      java.util.regex.Pattern.compile("(?i)<\\s*change[-_ ]?me\\s*>");

  /** The first mistake at each path. */
  private final Map<String, String> mistakes = new LinkedHashMap<>();

  private SchemaValidator() {}

  /** Throws an {@link InvalidInputException} with every mistake found. */
  public static void require(Record spec) {
    List<String> mistakes = mistakesIn(spec);
    if (!mistakes.isEmpty()) {
      throw new InvalidInputException(mistakes);
    }
  }

  public static List<String> mistakesIn(Record spec) {
    var check = new SchemaValidator();
    check.visit("spec", spec);
    return List.copyOf(check.mistakes.values());
  }

  public static boolean isPlaceholder(String text) {
    return PLACEHOLDER.matcher(text).find();
  }

  private void add(String path, String rest) {
    mistakes.putIfAbsent(path, path + rest);
  }

  private void visit(String path, @Nullable Object value) {
    switch (value) {
      case null -> add(path, " is empty. Give it a value, or remove it.");
      case String text when isPlaceholder(text) ->
          add(path, ": \"%s\" is a placeholder. Put your own value in its place.".formatted(text));
      case IntOrString quantity -> visitQuantity(path, String.valueOf(quantity.getValue()));
      case List<?> items ->
          IntStream.range(0, items.size()).forEach(i -> visit(path + "[" + i + "]", items.get(i)));
      case Map<?, ?> labels ->
          labels.forEach(
              (key, text) -> {
                visit(path + "." + key, text);
                checkForm(path + "." + key, key.toString(), StringFormat.LABEL_KEY);
              });
      case Record record -> visitRecord(path, record);
      case KubernetesResource borrowed -> visitBorrowed(path, borrowed);
      default -> {}
    }
  }

  private void visitQuantity(String path, String text) {
    visit(path, text);
    checkLength(path, text.length(), "characters", 0, InnerBound.MAX_QUANTITY_LENGTH);
    if (!text.equals(text.strip())) {
      add(path, ": \"%s\" has space around it. Remove that.".formatted(text));
    }
  }

  private void visitRecord(String path, Record record) {
    Arrays.stream(record.getClass().getRecordComponents())
        .forEach(field -> visitField(path + "." + field.getName(), record, field));
    if (record instanceof BenchmarkSpec || record instanceof ScheduleSpec) {
      JsonNode tree = Json.MAPPER.valueToTree(record);
      new TreeMap<>(
              record instanceof BenchmarkSpec ? InnerBound.OF_BENCHMARK : InnerBound.OF_SCHEDULE)
          .forEach((steps, bound) -> follow(path, tree, List.of(steps.split("\\.", -1)), bound));
    }
  }

  /**
   * Kubernetes' own types take any field in silence, and a selector with none that it knows selects
   * every node.
   */
  private void visitBorrowed(String path, KubernetesResource borrowed) {
    BeanDescription type =
        Json.MAPPER
            .getSerializationConfig()
            .introspect(Json.MAPPER.constructType(borrowed.getClass()));
    List<String> known =
        type.findProperties().stream().map(BeanPropertyDefinition::getName).toList();
    ((Map<?, ?>) type.findAnyGetter().getValue(borrowed))
        .keySet()
        .forEach(
            field ->
                add(
                    path + "." + field,
                    " is not a field. " + Spelling.suggest(field.toString(), known)));
    for (BeanPropertyDefinition field : type.findProperties()) {
      Optional.ofNullable(field.getAccessor().getValue(borrowed))
          .ifPresent(value -> visit(path + "." + field.getName(), value));
    }
  }

  private void visitField(String path, Record owner, RecordComponent component) {
    Method field = component.getAccessor();
    Object value;
    try {
      value = field.invoke(owner);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(path, e);
    }
    if (value == null) {
      if (field.isAnnotationPresent(Required.class)) {
        add(path, " is missing. Add it.");
      }
      return;
    }
    Size size = field.getAnnotation(Size.class);
    if (size != null && value instanceof List<?> items) {
      checkLength(path, items.size(), "entries", size.min(), size.max());
    }
    if (!mistakes.containsKey(path)) {
      visit(path, value);
    }
    Min min = field.getAnnotation(Min.class);
    Max max = field.getAnnotation(Max.class);
    if (value instanceof Number number && min != null && max != null) {
      checkRange(path, number.longValue(), (long) min.value(), (long) max.value());
    }
    if (size != null && value instanceof String text) {
      checkLength(path, text.length(), "characters", size.min(), size.max());
    }
    Optional.ofNullable(field.getAnnotation(Pattern.class))
        .ifPresent(form -> checkPattern(path, value.toString(), form));
  }

  private void checkPattern(String path, String value, Pattern form) {
    if (!mistakes.containsKey(path) && !value.matches(form.value())) {
      add(
          path,
          form.value().equals(CelRules.NAME)
              ? ": \"%s\" is not a usable name. Use up to 40 lower-case letters, digits and inner hyphens."
                  .formatted(value)
              : ": \"%s\" is not allowed here. It must match %s".formatted(value, form.value()));
    }
  }

  /** Applies a bound to all that these steps lead to. */
  private void follow(String path, JsonNode node, List<String> steps, InnerBound bound) {
    if (node.isMissingNode() || node.isNull()) {
      return;
    } else if (steps.isEmpty()) {
      check(path, node, bound);
      return;
    }
    String step = steps.getFirst();
    List<String> rest = steps.subList(1, steps.size());
    if (!step.equals("*")) {
      follow(path + "." + step, node.path(step), rest, bound);
    } else if (node.isArray()) {
      IntStream.range(0, node.size())
          .forEach(i -> follow(path + "[" + i + "]", node.get(i), rest, bound));
    } else {
      node.forEachEntry((key, value) -> follow(path + "." + key, value, rest, bound));
    }
  }

  private void check(String path, JsonNode node, InnerBound bound) {
    switch (bound) {
      case InnerBound.Length(long least, long most) when node.isContainerNode() ->
          checkLength(path, node.size(), "entries", least, most);
      case InnerBound.Length(long least, long most) ->
          checkLength(path, node.asText().length(), "characters", least, most);
      case InnerBound.Range(long least, long most) -> checkRange(path, node.asLong(), least, most);
      case InnerBound.Text(StringFormat form) -> checkForm(path, node.asText(), form);
      case InnerBound.OneOf(List<String> words) -> {
        if (!words.contains(node.asText())) {
          add(
              path,
              ": %s is not allowed. %s".formatted(node, Spelling.suggest(node.asText(), words)));
        }
      }
    }
  }

  private void checkForm(String path, String text, StringFormat form) {
    checkLength(path, text.length(), "characters", 0, form.maxLength());
    if (!form.matches(text)) {
      mistakes.putIfAbsent(path, form.mistake(path, text));
    }
  }

  private void checkRange(String path, long number, long least, long most) {
    if (number < least || number > most) {
      add(path, ": %d is out of range. Use %d to %d.".formatted(number, least, most));
    }
  }

  private void checkLength(String path, int length, String unit, long least, long most) {
    if (length < least) {
      add(path, " is empty. Give it a value, or remove it.");
    } else if (length > most) {
      add(path, " has %d %s, and the limit is %d.".formatted(length, unit, most));
    }
  }
}
