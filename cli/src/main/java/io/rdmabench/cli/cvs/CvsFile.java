package io.rdmabench.cli.cvs;

import static io.rdmabench.model.input.SchemaValidator.isPlaceholder;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rdmabench.crds.units.Sizes;
import io.rdmabench.model.input.InvalidInputException;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A configuration or a cluster file, without its comments: the keys that start with an underscore.
 *
 * @param name for messages
 * @param linesOfKeys where each key first stands
 * @param lineOfRepeatedKey where a key first hides an earlier one
 */
public record CvsFile(
    String name, JsonNode root, Map<String, Integer> linesOfKeys, OptionalInt lineOfRepeatedKey) {
  public static final int MAX_BYTES = 4 * 1024 * 1024;
  private static final int MAX_DEPTH = 50;

  /** More than CVS itself takes, since people annotate these files. */
  private static final ObjectReader READER =
      JsonMapper.builder(
              JsonFactory.builder()
                  .enable(
                      JsonReadFeature.ALLOW_JAVA_COMMENTS,
                      JsonReadFeature.ALLOW_YAML_COMMENTS,
                      JsonReadFeature.ALLOW_TRAILING_COMMA)
                  .streamReadConstraints(
                      StreamReadConstraints.builder().maxNestingDepth(MAX_DEPTH).build())
                  .build())
          .build()
          .reader();

  public static CvsFile read(String name, byte[] content) throws IOException {
    if (content.length > MAX_BYTES) {
      throw new InvalidInputException(
          "%s is larger than %s, which no file of CVS is."
              .formatted(name, Sizes.format(MAX_BYTES)));
    }
    JsonNode root;
    var lines = new HashMap<String, Integer>();
    try {
      root = READER.readTree(content);
      findLines(name, content, lines);
    } catch (StreamConstraintsException e) {
      throw new InvalidInputException(
          "%s nests more than %d deep, or holds a name or a number longer than any of CVS."
              .formatted(name, MAX_DEPTH));
    } catch (JsonProcessingException e) {
      JsonLocation where = requireNonNullElse(e.getLocation(), JsonLocation.NA);
      // The parser's own message may quote a password.
      throw new InvalidInputException(
          e.getOriginalMessage().contains("end-of-input")
              ? "%s is cut short: it ends in line %d. Copy it again."
                  .formatted(name, where.getLineNr())
              : "%s is not valid JSON in line %d, column %d. Look there for a missing comma or bracket, a quote that is not straight, or text that is not UTF-8."
                  .formatted(name, where.getLineNr(), where.getColumnNr()));
    }
    if (!root.isObject()) {
      throw new InvalidInputException(
          "%s %s. Name a JSON file of CVS."
              .formatted(name, root.isMissingNode() ? "is empty" : "holds no JSON object"));
    }
    dropComments(root);
    try {
      READER.with(DeserializationFeature.FAIL_ON_READING_DUP_TREE_KEY).readTree(content);
      return new CvsFile(name, root, lines, OptionalInt.empty());
    } catch (JsonProcessingException repeated) {
      return new CvsFile(name, root, lines, OptionalInt.of(repeated.getLocation().getLineNr()));
    }
  }

  private static void findLines(String name, byte[] content, Map<String, Integer> lines)
      throws IOException {
    try (JsonParser parser = READER.createParser(content)) {
      while (parser.nextToken() != null && !parser.getParsingContext().inRoot()) {
        if (parser.hasToken(JsonToken.FIELD_NAME)) {
          lines.putIfAbsent(parser.currentName(), parser.currentTokenLocation().getLineNr());
        }
      }
      if (parser.nextToken() != null) {
        throw new InvalidInputException(
            "%s holds a second document, from line %d. Give each a file of its own; the cluster file goes to --cluster-file."
                .formatted(name, parser.currentTokenLocation().getLineNr()));
      }
    }
  }

  /** The paths of the keys and values that are still {@code <changeme>}. */
  List<String> placeholders() {
    return placeholders("", root).toList();
  }

  private static Stream<String> placeholders(String path, JsonNode node) {
    if (node.isArray()) {
      return IntStream.range(0, node.size())
          .boxed()
          .flatMap(i -> placeholders(path + "[" + i + "]", node.get(i)));
    } else if (node.isObject()) {
      return node.propertyStream()
          .flatMap(
              field -> {
                String inner = path.isEmpty() ? field.getKey() : path + "." + field.getKey();
                return isPlaceholder(field.getKey())
                    ? Stream.of(inner)
                    : placeholders(inner, field.getValue());
              });
    }
    return isPlaceholder(node.asText()) ? Stream.of(path) : Stream.empty();
  }

  private static void dropComments(JsonNode node) {
    if (node instanceof ObjectNode object) {
      object.properties().removeIf(field -> field.getKey().startsWith("_"));
    }
    node.forEach(CvsFile::dropComments);
  }
}
