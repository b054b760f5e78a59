package io.rdmabench.model.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.StringReader;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.constructor.SafeConstructor;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.reader.UnicodeReader;

/**
 * One document of a YAML or JSON file, read as kubectl reads it. Jackson's own parser takes an
 * alias for its name and knows only UTF-8, so its SnakeYAML is called directly.
 *
 * @param source knows the lines
 */
record YamlDocument(JsonNode tree, Node source) {
  private static final int MAX_VALUES = 500_000;
  private static final int MAX_DEPTH = 50;
  private static final Pattern ESCAPE = Pattern.compile("\\\\.");

  /** Unlike our own dialect it keeps a key with no value, which may be a mistake. */
  private static final ObjectMapper TREES = new ObjectMapper();

  /** The items of a list, as kubectl get prints it, are documents of their own. */
  static List<YamlDocument> allIn(byte[] content) {
    var options = new LoaderOptions();
    options.setAllowDuplicateKeys(false);
    options.setNestingDepthLimit(MAX_DEPTH);
    // What counts is what they expand to.
    options.setMaxAliasesForCollections(MAX_VALUES);
    var values = new Values(options);
    var documents = new ArrayList<YamlDocument>();
    try {
      int room = MAX_VALUES;
      for (Node root : new Yaml(options).composeAll(new StringReader(asYaml(content)))) {
        room = roomAfter(root, 0, room);
        for (Node node :
            SourceLines.field(root, "items")
                .map(list -> SourceLines.items(list.getValueNode()).toList())
                .orElse(List.of(root))) {
          values
              .of(node)
              .ifPresent(value -> documents.add(new YamlDocument(TREES.valueToTree(value), node)));
        }
      }
    } catch (CharacterCodingException e) {
      throw new InvalidInputException(
          "The file is not text in UTF-8, nor in UTF-16 with a byte order mark. Save it as UTF-8.");
    } catch (IOException | YAMLException | IllegalArgumentException e) {
      throw new InvalidInputException(
          "The file is not valid YAML: %s%s"
              .formatted(
                  String.valueOf(e.getMessage()).replace("in 'reader', ", "").strip(),
                  pastingHint(content)));
    }
    return documents;
  }

  /** JSON is YAML, but for tabs between its values and an escaped slash. */
  private static String asYaml(byte[] content) throws IOException {
    String text = new UnicodeReader(new ByteArrayInputStream(content)).readAllAsString();
    return !text.stripLeading().startsWith("{")
        ? text
        : ESCAPE
            .matcher(text.replace('\t', ' '))
            .replaceAll(escape -> escape.group().equals("\\/") ? "/" : "$0");
  }

  /** Counts keys and values as if aliases were expanded, before any is. */
  private static int roomAfter(Node node, int depth, int room) {
    if (room == 0 || depth > MAX_DEPTH) {
      throw new InvalidInputException(
          "With its aliases expanded, the file holds more than %,d values, or nests more than %d deep. Write it out plainly."
              .formatted(MAX_VALUES, MAX_DEPTH));
    }
    int left = room - 1;
    if (node instanceof MappingNode fields) {
      for (NodeTuple field : fields.getValue()) {
        left =
            roomAfter(
                field.getValueNode(), depth + 1, roomAfter(field.getKeyNode(), depth + 1, left));
      }
    } else if (node instanceof SequenceNode items) {
      for (Node item : items.getValue()) {
        left = roomAfter(item, depth + 1, left);
      }
    }
    return left;
  }

  /** What copying from a web page or a chat leaves behind. */
  private static String pastingHint(byte[] content) {
    String text = new String(content, UTF_8);
    if (text.contains("\u00a0")) {
      return "\nIt holds no-break spaces (U+00A0). Replace them with plain ones.";
    }
    if (text.lines().anyMatch(line -> line.strip().startsWith("//"))) {
      return "\n"
          + "Remove the lines that start with //. JSON has no comments, and YAML's start"
          + " with #.";
    }
    return text.contains("```") ? "\nRemove the ``` lines around it." : "";
  }

  /** Where kubectl's YAML differs from SnakeYAML's. */
  private static final class Values extends SafeConstructor {
    Values(LoaderOptions options) {
      super(options);
      setAllowDuplicateKeys(options.isAllowDuplicateKeys());
    }

    Optional<Object> of(Node document) {
      return Optional.ofNullable(constructDocument(document));
    }

    @Override
    protected @Nullable Object constructObject(Node node) {
      if (node instanceof ScalarNode scalar && scalar.isPlain()) {
        String text = scalar.getValue();
        // Neither a date, nor a number in base 60 such as the PCI address 0000:18:00.0.
        if (node.getTag().equals(Tag.TIMESTAMP) || text.contains(":")) {
          return text;
        } else if (text.matches("[yYnN]")) {
          return text.equalsIgnoreCase("y");
        }
      }
      return super.constructObject(node);
    }
  }
}
