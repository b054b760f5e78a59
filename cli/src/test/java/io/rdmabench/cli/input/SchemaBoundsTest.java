package io.rdmabench.cli.input;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.RdmaBenchmarkSchedule;
import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.model.json.Json;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Walks the specs of the generated CRDs, so that a new field is checked too. */
class SchemaBoundsTest {
  private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

  /** Only compared with what a node has, parsed into numbers, or copied into an annotation. */
  private static final Pattern FREE_TEXT =
      Pattern.compile(
          ".*\\.((names|peers|ifFree)\\[0]|clients\\[0]|client|serverNode|pairs\\[0]\\.server|pattern\\.target|match\\.device|gpu\\.pciAddress|wwid|annotations\\.k0)");

  /**
   * These become one argument of a program, in which only a comma or a control character means
   * anything.
   */
  private static final Pattern ONE_ARGUMENT = Pattern.compile(".*\\.(path|serverDirectory|share)");

  /**
   * A place in a spec.
   *
   * @param put makes the smallest resource that holds a value there
   */
  private record Field(String path, JsonNode schema, UnaryOperator<JsonNode> put) {
    Stream<Field> andAllWithin() {
      Stream<Field> inner =
          schema
              .path("properties")
              .propertyStream()
              .map(field -> child(field.getKey(), field.getValue()));
      if (schema.has("items")) {
        inner =
            Stream.of(
                new Field(
                    path + "[0]",
                    schema.get("items"),
                    value -> put.apply(NODES.arrayNode().add(value))));
      } else if (schema.has("additionalProperties")) {
        inner = Stream.of(child("k0", schema.get("additionalProperties")));
      }
      return Stream.concat(Stream.of(this), inner.flatMap(Field::andAllWithin));
    }

    private Field child(String name, JsonNode inner) {
      return new Field(
          path + "." + name,
          inner,
          value -> put.apply(((ObjectNode) simplestValue(schema)).set(name, value)));
    }

    String type() {
      return schema.has("x-kubernetes-int-or-string") ? "quantity" : schema.path("type").asText();
    }

    /** What validate says of this very place. */
    List<String> errorsOf(JsonNode value) {
      try {
        ValidateCommand.check(put.apply(value).toString().getBytes(UTF_8));
        return List.of();
      } catch (InvalidInputException refusal) {
        return refusal.messages().stream()
            .filter(error -> error.matches("(?s)line 1: " + Pattern.quote(path) + "[: ].*"))
            .toList();
      }
    }
  }

  /** A value of the right type, which need not be valid. */
  private static JsonNode simplestValue(JsonNode schema) {
    if (schema.has("enum")) {
      return schema.get("enum").get(0);
    }
    return switch (schema.path("type").asText()) {
      case "object" -> {
        ObjectNode object = NODES.objectNode();
        if (schema.at("/properties/schedule").isObject()) {
          object.put("schedule", "@daily").putObject("template");
        }
        yield object;
      }
      case "string" -> NODES.textNode("a");
      default -> NODES.numberNode(1);
    };
  }

  private static Stream<Field> fields() throws IOException {
    var specs = new ArrayList<Field>();
    for (File file :
        Path.of(System.getProperty("rdmabench.root"), "helm/rdmabench/crds").toFile().listFiles()) {
      JsonNode crd = new YAMLMapper().readTree(file).get("spec");
      ObjectNode head =
          NODES
              .objectNode()
              .put("apiVersion", RdmaBenchmark.API_VERSION)
              .put("kind", crd.at("/names/kind").asText());
      head.putObject("metadata").put("name", "a");
      specs.add(
          new Field(
              "spec",
              crd.at("/versions/0/schema/openAPIV3Schema/properties/spec"),
              spec -> head.deepCopy().set("spec", spec)));
    }
    assertThat(specs).hasSize(2);
    return specs.stream().flatMap(Field::andAllWithin);
  }

  @Test
  void everyListMapTextAndNumberHasABound() throws IOException {
    assertThat(fields().filter(field -> !isBounded(field)).map(Field::path)).isEmpty();
  }

  private static boolean isBounded(Field field) {
    JsonNode schema = field.schema();
    return switch (field.type()) {
      case "array" -> schema.has("maxItems");
      case "object" -> schema.has("properties") || schema.has("maxProperties");
      case "string", "quantity" -> schema.has("maxLength") || schema.has("enum");
      case "boolean" -> true;
      // Unbounded, one could be stored that the operator cannot read.
      default -> schema.has("minimum") && schema.has("maximum");
    };
  }

  @Test
  void validateNamesEachBoundThatIsPassed() throws IOException {
    var checked = new HashSet<String>();
    fields()
        .forEach(
            field ->
                field
                    .schema()
                    .forEachEntry(
                        (keyword, bound) ->
                            beyond(keyword, bound.asLong(), field.schema())
                                .ifPresent(
                                    value -> {
                                      checked.add(keyword);
                                      assertThat(String.join("\n", field.errorsOf(value)))
                                          .as("%s of %s", keyword, field.path())
                                          .contains(
                                              keyword.startsWith("max")
                                                  ? "" + bound.asLong()
                                                  : field.path());
                                    })));

    assertThat(checked).hasSize(9);
  }

  private static Optional<JsonNode> beyond(String keyword, long bound, JsonNode schema) {
    return Optional.ofNullable(
        switch (keyword) {
          case "minimum" -> NODES.numberNode(bound - 1);
          case "maximum" -> NODES.numberNode(bound + 1);
          case "minLength", "maxLength" ->
              NODES.textNode("a".repeat(keyword.startsWith("min") ? 0 : (int) bound + 1));
          case "minItems" -> NODES.arrayNode();
          case "maxItems" ->
              NODES
                  .arrayNode()
                  .addAll(Collections.nCopies((int) bound + 1, simplestValue(schema.get("items"))));
          case "maxProperties" ->
              Json.MAPPER.valueToTree(
                  LongStream.rangeClosed(0, bound).boxed().collect(toMap(i -> "k" + i, _ -> "a")));
          case "enum", "pattern" -> NODES.textNode("\n");
          default -> null;
        });
  }

  @Test
  void theKubernetesClientReadsEveryNumberThatTheApiServerStoresInAQuantity() throws IOException {
    var serialization = new KubernetesSerialization();
    List<Field> bareNumbersAllowed =
        fields()
            .filter(
                field ->
                    field.type().equals("quantity")
                        && !field.schema().has("x-kubernetes-validations"))
            .toList();

    assertThat(bareNumbersAllowed)
        .isNotEmpty()
        .allSatisfy(
            field -> {
              JsonNode resource = field.put().apply(NODES.numberNode(10_737_418_240L));
              Class<?> type =
                  field.path().contains("template")
                      ? RdmaBenchmarkSchedule.class
                      : RdmaBenchmark.class;
              assertThat(serialization.asJson(serialization.convertValue(resource, type)))
                  .contains("10737418240");
            });
  }

  @Test
  void validateRefusesAValueOfAnotherType() throws IOException {
    fields()
        .forEach(
            field ->
                assertThat(
                        field.errorsOf(
                            field.type().equals("boolean")
                                ? NODES.numberNode(1)
                                : NODES.booleanNode(true)))
                    .as(field.path())
                    .isNotEmpty());
  }

  @ParameterizedTest
  @ValueSource(strings = {"a,b=c", "/a,b=c", "/a\nb", "-a", "../a", "$(a)", "a;b", "a b"})
  void noTextThatIsHandedOnCanCarryAnOptionAPathOrACommand(String text) throws IOException {
    boolean harmlessAsOneArgument = !text.matches("(?s).*[-,\n].*");

    assertThat(
            fields()
                .filter(
                    field ->
                        field.type().equals("string")
                            && !field.path().startsWith("spec.template.spec"))
                .filter(field -> !FREE_TEXT.matcher(field.path()).matches())
                .filter(
                    field ->
                        !(harmlessAsOneArgument && ONE_ARGUMENT.matcher(field.path()).matches()))
                // A cluster refuses a directory, and the command line only starts fio in it.
                .filter(field -> !field.path().endsWith("directory.path"))
                .filter(field -> field.errorsOf(NODES.textNode(text)).isEmpty())
                .map(Field::path))
        .isEmpty();
  }
}
