package io.rdmabench.crds.encoding;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLGenerator;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.spec.BenchmarkSpec;
import io.rdmabench.crds.units.Sizes;
import java.io.ByteArrayInputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.constructor.SafeConstructor;
import org.yaml.snakeyaml.error.YAMLException;

/** Reads an RdmaBenchmark from YAML or JSON, and writes one as YAML. */
public final class ResourceFile {
  /** The most that the API server takes in one request. */
  public static final int MAX_BYTES = 3 * 1024 * 1024;

  private static final YAMLMapper YAML =
      YAMLMapper.builder()
          .disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT)
          .enable(DeserializationFeature.FAIL_ON_NUMBERS_FOR_ENUMS)
          .disable(YAMLGenerator.Feature.WRITE_DOC_START_MARKER, YAMLGenerator.Feature.SPLIT_LINES)
          .enable(
              YAMLGenerator.Feature.MINIMIZE_QUOTES,
              YAMLGenerator.Feature.ALWAYS_QUOTE_NUMBERS_AS_STRINGS,
              YAMLGenerator.Feature.INDENT_ARRAYS_WITH_INDICATOR)
          .build();

  private static final int MAX_VALUES = 200_000;

  private ResourceFile() {}

  /** Finds the file's one RdmaBenchmark, among any other documents. Its status is left behind. */
  public static RdmaBenchmark read(byte[] content) {
    if (content.length > MAX_BYTES) {
      throw new InvalidInputException(
          "The file is larger than %s, which no resource is.".formatted(Sizes.format(MAX_BYTES)));
    }
    List<JsonNode> found =
        documents(content).stream()
            .flatMap(
                document ->
                    document.has("items")
                        ? document.get("items").valueStream()
                        : Stream.of(document))
            .filter(document -> document.path("kind").asText().equals(RdmaBenchmark.KIND))
            .toList();
    if (found.size() != 1) {
      throw new InvalidInputException(
          "The file holds %d documents with \"kind: %s\". Give it exactly one."
              .formatted(found.size(), RdmaBenchmark.KIND));
    }
    return benchmark(found.getFirst());
  }

  /** Reads a spec that is already a tree, as strictly as one from a file. */
  public static BenchmarkSpec spec(JsonNode tree) {
    try {
      return tree.isMissingNode() || tree.isNull()
          ? BenchmarkSpec.EMPTY
          : YAML.treeToValue(tree, BenchmarkSpec.class);
    } catch (JsonProcessingException e) {
      throw new InvalidInputException(MappingErrors.explain(e));
    }
  }

  public static String toYaml(Object document) {
    try {
      return YAML.writeValueAsString(Json.MAPPER.valueToTree(document));
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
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
    benchmark.getMetadata().setName(document.path("metadata").path("name").textValue());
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
          new Yaml(new SafeConstructor(options)).loadAll(new ByteArrayInputStream(content))) {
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
          "The file is not valid YAML: "
              + String.valueOf(e.getMessage()).replace("in 'reader', ", "").strip());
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
}
