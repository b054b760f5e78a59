package io.rdmabench.model.input;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.RdmaBenchmarkSchedule;
import io.rdmabench.crds.spec.BenchmarkSpec;
import io.rdmabench.crds.units.Sizes;
import io.rdmabench.model.json.Json;
import java.util.List;
import java.util.regex.Pattern;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.nodes.Tag;

/** Finds our resources in YAML or JSON, and writes them as YAML. */
public final class ResourceFile {
  /** The most that the API server takes in one request. */
  public static final int MAX_BYTES = 3 * 1024 * 1024;

  private static final List<String> KINDS = List.of(RdmaBenchmark.KIND, RdmaBenchmarkSchedule.KIND);

  private ResourceFile() {}

  /** Returns the file's one RdmaBenchmark. Documents of other kinds are skipped. */
  public static RdmaBenchmark read(byte[] content) {
    return onlyBenchmark(content).benchmark(_ -> {});
  }

  public static ResourceDocument onlyBenchmark(byte[] content) {
    List<ResourceDocument> found =
        documents(content).stream().filter(document -> !document.isSchedule()).toList();
    if (found.isEmpty()) {
      throw new InvalidInputException(
          "The file holds an %s, which starts its own runs. Create it with kubectl apply -f FILE."
              .formatted(RdmaBenchmarkSchedule.KIND));
    } else if (found.size() > 1) {
      throw new InvalidInputException(
          "The file holds %d documents of kind %s. Give each a file of its own."
              .formatted(found.size(), RdmaBenchmark.KIND));
    }
    return found.getFirst();
  }

  /** Returns the file's benchmarks and schedules, and throws if there are none. */
  public static List<ResourceDocument> documents(byte[] content) {
    if (content.length > MAX_BYTES) {
      throw new InvalidInputException(
          "The file is larger than %s, which no resource is.".formatted(Sizes.format(MAX_BYTES)));
    }
    List<YamlDocument> all = YamlDocument.allIn(content);
    List<ResourceDocument> ours =
        all.stream().filter(ResourceFile::isOurs).map(ResourceDocument::new).toList();
    if (ours.isEmpty()) {
      throw new InvalidInputException(
          "%s Start it with \"apiVersion: %s\" and \"kind: %s\"."
              .formatted(describeOthers(all), RdmaBenchmark.API_VERSION, RdmaBenchmark.KIND));
    }
    return ours;
  }

  /** Validates and converts a benchmark's spec that is given as a JSON tree or as maps. */
  public static BenchmarkSpec spec(Object fields) {
    JsonNode tree = Json.MAPPER.valueToTree(fields);
    SchemaValidator.checkSpec(RdmaBenchmark.KIND, tree);
    return Json.MAPPER.convertValue(tree, BenchmarkSpec.class);
  }

  /**
   * Uses SnakeYAML, since Jackson's writer would leave text such as 1e3 unquoted, to be read back
   * as a number.
   */
  public static String toYaml(Object document) {
    var options = new DumperOptions();
    options.setDefaultFlowStyle(DumperOptions.FlowStyle.BLOCK);
    options.setIndicatorIndent(2);
    options.setIndentWithIndicator(true);
    options.setSplitLines(false);
    var yaml = new Yaml(options);
    // kubectl reads y and n as booleans, so they need quotes too.
    yaml.addImplicitResolver(Tag.BOOL, Pattern.compile("^[yYnN]$"), "yYnN");
    return yaml.dump(Json.MAPPER.convertValue(document, Object.class));
  }

  /**
   * A misspelling of one of our kinds is an error, so that the document is not silently skipped.
   */
  private static boolean isOurs(YamlDocument document) {
    for (var field : document.tree().properties()) {
      String kind = field.getValue().asText();
      if (field.getKey().equalsIgnoreCase("kind") && Spelling.guess(kind, KINDS).isPresent()) {
        if (!KINDS.contains(kind)) {
          throw new InvalidInputException(
              document.withLine(field.getKey()),
              "\"%s\" is not known. %s".formatted(kind, Spelling.suggest(kind, KINDS)));
        }
        return true;
      }
    }
    return false;
  }

  private static String describeOthers(List<YamlDocument> documents) {
    if (documents.isEmpty()) {
      return "The file is empty.";
    }
    String kinds =
        documents.stream()
            .map(YamlDocument::tree)
            .filter(tree -> tree.hasNonNull("kind"))
            .map(tree -> tree.get("kind").toString())
            .distinct()
            .limit(5)
            .collect(joining(", "));
    return kinds.isEmpty()
        ? "The file names no kind."
        : "The file holds only the kind %s.".formatted(kinds);
  }
}
