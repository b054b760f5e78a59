package io.rdmabench.crds.encoding;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.spec.BenchmarkSpec;
import io.rdmabench.crds.units.Sizes;
import java.io.ByteArrayInputStream;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.constructor.SafeConstructor;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.Tag;

/** Reads an RdmaBenchmark from YAML or JSON, and writes one as YAML. */
public final class ResourceFile {
  /** The most that the API server takes in one request. */
  public static final int MAX_BYTES = 3 * 1024 * 1024;

  private static final JsonMapper STRICT =
      JsonMapper.builder()
          // As in the API server, "4" is no number and 0 is not false.
          .disable(MapperFeature.ALLOW_COERCION_OF_SCALARS)
          .disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT)
          .enable(DeserializationFeature.FAIL_ON_NUMBERS_FOR_ENUMS)
          .build();

  private static final int MAX_VALUES = 200_000;

  private static final Pattern NAME =
      Pattern.compile(
          "(?=.{1,253}$)[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*");

  private ResourceFile() {}

  /** Finds the file's one RdmaBenchmark, among any other documents. Its status is left behind. */
  public static RdmaBenchmark read(byte[] content) {
    if (content.length > MAX_BYTES) {
      throw new InvalidInputException(
          "The file is larger than %s, which no resource is.".formatted(Sizes.format(MAX_BYTES)));
    }
    List<JsonNode> all =
        documents(content).stream()
            .flatMap(
                document ->
                    document.has("items")
                        ? document.get("items").valueStream()
                        : Stream.of(document))
            .toList();
    List<JsonNode> found =
        all.stream()
            .filter(document -> document.path("kind").asText().equals(RdmaBenchmark.KIND))
            .toList();
    if (found.isEmpty()) {
      throw new InvalidInputException(
          "%s Start it with \"apiVersion: %s\" and \"kind: %s\"."
              .formatted(describeOthers(all), RdmaBenchmark.API_VERSION, RdmaBenchmark.KIND));
    } else if (found.size() > 1) {
      throw new InvalidInputException(
          "The file holds %d documents of kind %s. Give each a file of its own."
              .formatted(found.size(), RdmaBenchmark.KIND));
    }
    return benchmark(found.getFirst());
  }

  /** Reads a spec that is already a tree, as strictly as one from a file. */
  public static BenchmarkSpec spec(JsonNode tree) {
    try {
      return tree.isMissingNode() || tree.isNull()
          ? BenchmarkSpec.EMPTY
          : STRICT.treeToValue(tree, BenchmarkSpec.class);
    } catch (JsonProcessingException e) {
      throw new InvalidInputException(MappingErrors.explain(e, tree));
    }
  }

  /** Jackson's writer would leave text such as 1e3 unquoted, to be read back as a number. */
  public static String toYaml(Object document) {
    var options = new DumperOptions();
    options.setDefaultFlowStyle(DumperOptions.FlowStyle.BLOCK);
    options.setIndicatorIndent(2);
    options.setIndentWithIndicator(true);
    options.setSplitLines(false);
    var yaml = new Yaml(options);
    // To kubectl, these too are true and false.
    yaml.addImplicitResolver(Tag.BOOL, Pattern.compile("^[yYnN]$"), "yYnN");
    return yaml.dump(Json.MAPPER.convertValue(document, Object.class));
  }

  private static String describeOthers(List<JsonNode> documents) {
    String kinds =
        documents.stream()
            .filter(document -> document.hasNonNull("kind"))
            .map(document -> document.get("kind").toString())
            .distinct()
            .limit(5)
            .collect(joining(", "));
    if (documents.isEmpty()) {
      return "The file is empty.";
    }
    return kinds.isEmpty()
        ? "The file names no kind."
        : "The file holds only the kind %s.".formatted(kinds);
  }

  /** Keeps what a user writes, and leaves behind what a cluster adds. */
  private static ObjectMeta metadata(JsonNode given) {
    JsonNode name = given.path("name");
    if (given.hasNonNull("name") && !(name.isTextual() && NAME.matcher(name.asText()).matches())) {
      throw new InvalidInputException(
          "metadata.name: %s is not a name that Kubernetes takes. Write it like fabric-1, in lower-case letters, digits and inner hyphens."
              .formatted(name));
    }
    var metadata = new ObjectMeta();
    metadata.setName(name.textValue());
    metadata.setGenerateName(given.path("generateName").textValue());
    given
        .path("labels")
        .forEachEntry((key, value) -> metadata.getLabels().put(key, value.asText()));
    given
        .path("annotations")
        .forEachEntry((key, value) -> metadata.getAnnotations().put(key, value.asText()));
    return metadata;
  }

  private static RdmaBenchmark benchmark(JsonNode document) {
    String apiVersion = document.path("apiVersion").asText();
    if (!apiVersion.equals(RdmaBenchmark.API_VERSION)) {
      throw new InvalidInputException(
          "apiVersion: \"%s\" is not known. Use %s."
              .formatted(apiVersion, RdmaBenchmark.API_VERSION));
    }
    for (var field : document.properties()) {
      if (!Set.of("apiVersion", "kind", "metadata", "spec", "status").contains(field.getKey())) {
        throw new InvalidInputException(
            "%s is not a field at the top of a resource. Check its spelling, and whether it belongs under spec."
                .formatted(field.getKey()));
      }
    }
    var benchmark = new RdmaBenchmark();
    benchmark.setMetadata(metadata(document.path("metadata")));
    benchmark.setSpec(spec(document.path("spec")));
    return benchmark;
  }

  /**
   * Jackson's own parser takes an alias for its name and knows only UTF-8, so its SnakeYAML is
   * called directly.
   */
  private static List<JsonNode> documents(byte[] content) {
    var options = new LoaderOptions();
    options.setAllowDuplicateKeys(false);
    var documents = new ArrayList<JsonNode>();
    try {
      for (Object document :
          new Yaml(new DatesAsText(options)).loadAll(new ByteArrayInputStream(content))) {
        if (countValues(document, 0) > MAX_VALUES) {
          throw new InvalidInputException(
              "With its aliases expanded, the file holds more than %d values or nests too deeply. Write it out plainly."
                  .formatted(MAX_VALUES));
        }
        if (document != null) {
          documents.add(Json.MAPPER.valueToTree(document));
        }
      }
    } catch (YAMLException | IllegalArgumentException e) {
      throw new InvalidInputException(
          "The file is not valid YAML: %s%s"
              .formatted(
                  String.valueOf(e.getMessage()).replace("in 'reader', ", "").strip(),
                  pastingHint(content)));
    }
    return documents;
  }

  /** Counts values as if aliases were expanded, but not far beyond the limit. */
  private static int countValues(@Nullable Object value, int depth) {
    Collection<?> children =
        value instanceof Map<?, ?> map
            ? map.values()
            : value instanceof Collection<?> items ? items : List.of();
    int count = depth > 50 ? MAX_VALUES + 1 : 1;
    for (Iterator<?> child = children.iterator(); child.hasNext() && count <= MAX_VALUES; ) {
      count += countValues(child.next(), depth + 1);
    }
    return count;
  }

  /** What copying from a web page or a chat leaves behind. */
  private static String pastingHint(byte[] content) {
    String text = new String(content, UTF_8);
    if (text.contains("\u00a0")) {
      return "\nIt holds no-break spaces (U+00A0). Replace them with plain ones.";
    }
    return text.contains("```") ? "\nRemove the ``` lines around it." : "";
  }

  /**
   * A label such as 2026-01-31 is text to Kubernetes, and would here become a count of
   * milliseconds.
   */
  private static final class DatesAsText extends SafeConstructor {
    DatesAsText(LoaderOptions options) {
      super(options);
      yamlConstructors.put(Tag.TIMESTAMP, new ConstructYamlStr());
    }
  }
}
