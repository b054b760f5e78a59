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
import com.fasterxml.jackson.core.util.JsonParserDelegate;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rdmabench.crds.units.Sizes;
import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.model.json.Json;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A configuration or a cluster file of CVS, without the keys that start with an underscore, which
 * are comments.
 *
 * @param name for messages
 * @param keyLines the line where each key first appears
 * @param duplicateKeyLine the first line where a key repeats within its object, or 0
 */
record CvsFile(String name, JsonNode root, Map<String, Integer> keyLines, int duplicateKeyLine) {
  static final int MAX_BYTES = 4 * 1024 * 1024;
  private static final int MAX_DEPTH = 50;

  /** It allows comments and trailing commas, unlike CVS, since people annotate these files. */
  private static final JsonFactory JSON =
      JsonFactory.builder()
          .enable(
              JsonReadFeature.ALLOW_JAVA_COMMENTS,
              JsonReadFeature.ALLOW_YAML_COMMENTS,
              JsonReadFeature.ALLOW_TRAILING_COMMA)
          .streamReadConstraints(StreamReadConstraints.builder().maxNestingDepth(MAX_DEPTH).build())
          .build();

  static CvsFile read(String name, byte[] content) throws IOException {
    if (content.length > MAX_BYTES) {
      throw new InvalidInputException(
          "%s is larger than %s, which no file of CVS is."
              .formatted(name, Sizes.format(MAX_BYTES)));
    }
    var parser = new KeyRecorder(JSON.createParser(new ByteArrayInputStream(content)));
    try {
      JsonNode root = Json.MAPPER.readTree(parser);
      if (root == null || !root.isObject()) {
        throw new InvalidInputException(
            "%s %s. Name a JSON file of CVS."
                .formatted(name, root == null ? "is empty" : "holds no JSON object"));
      } else if (parser.nextToken() != null) {
        throw new InvalidInputException(
            "%s holds a second document, from line %d. Give each a file of its own; the cluster file goes to --cluster-file."
                .formatted(name, parser.currentTokenLocation().getLineNr()));
      }
      dropComments(root);
      return new CvsFile(name, root, parser.keyLines, parser.duplicateKeyLine);
    } catch (StreamConstraintsException e) {
      throw new InvalidInputException(
          "%s nests more than %d deep, or holds a name or a number longer than any of CVS."
              .formatted(name, MAX_DEPTH));
    } catch (JsonProcessingException e) {
      JsonLocation where = requireNonNullElse(e.getLocation(), JsonLocation.NA);
      // The parser's own message may quote a password. At the end of input, its source is null.
      throw new InvalidInputException(
          parser.getInputSource() == null && !parser.getParsingContext().inRoot()
              ? "%s is cut short: it ends in line %d. Copy it again."
                  .formatted(name, where.getLineNr())
              : "%s is not valid JSON in line %d, column %d. Look there for a missing comma or bracket, a quote that is not straight, or text that is not UTF-8."
                  .formatted(name, where.getLineNr(), where.getColumnNr()));
    }
  }

  /** The keys at the top level. */
  List<String> keys() {
    return root.propertyStream().map(Map.Entry::getKey).toList();
  }

  /** The paths of the keys and values that are still {@code <changeme>}. */
  List<String> placeholders() {
    var paths = new ArrayList<String>();
    findPlaceholders("", root, paths);
    return paths;
  }

  private static void findPlaceholders(String path, JsonNode node, List<String> paths) {
    if (isPlaceholder(node.asText())) {
      paths.add(path);
    }
    for (int i = 0; node.isArray() && i < node.size(); i++) {
      findPlaceholders(path + "[" + i + "]", node.get(i), paths);
    }
    for (var field : node.properties()) {
      String inner = path.isEmpty() ? field.getKey() : path + "." + field.getKey();
      if (isPlaceholder(field.getKey())) {
        paths.add(inner);
      } else {
        findPlaceholders(inner, field.getValue(), paths);
      }
    }
  }

  private static void dropComments(JsonNode node) {
    if (node instanceof ObjectNode object) {
      object.properties().removeIf(field -> field.getKey().startsWith("_"));
    }
    node.forEach(CvsFile::dropComments);
  }

  /** Records what a tree does not keep: the lines of keys, and duplicate keys. */
  private static final class KeyRecorder extends JsonParserDelegate {
    private final Map<String, Integer> keyLines = new HashMap<>();
    private final Deque<Set<String>> openObjects = new ArrayDeque<>();
    private int duplicateKeyLine;

    KeyRecorder(JsonParser parser) {
      super(parser);
    }

    @Override
    public JsonToken nextToken() throws IOException {
      JsonToken token = super.nextToken();
      if (token == JsonToken.START_OBJECT) {
        openObjects.push(new HashSet<>());
      } else if (token == JsonToken.END_OBJECT) {
        openObjects.pop();
      } else if (token == JsonToken.FIELD_NAME) {
        int line = currentTokenLocation().getLineNr();
        keyLines.putIfAbsent(currentName(), line);
        if (!openObjects.element().add(currentName()) && duplicateKeyLine == 0) {
          duplicateKeyLine = line;
        }
      }
      return token;
    }
  }
}
