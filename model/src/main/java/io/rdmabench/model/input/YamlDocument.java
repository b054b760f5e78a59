package io.rdmabench.model.input;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.List;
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
 * One document of a YAML or JSON file, read as kubectl reads it. SnakeYAML is called directly,
 * since Jackson's YAML parser reads an alias as its name, knows only UTF-8, and keeps no line
 * numbers.
 *
 * @param source the parser's own tree, which has the line numbers
 */
record YamlDocument(JsonNode tree, Node source) {
  private static final int MAX_VALUES = 500_000;
  private static final int MAX_DEPTH = 50;
  private static final Pattern ESCAPE = Pattern.compile("\\\\.");

  /** Unlike Json.MAPPER it keeps a key that has no value, which may be an error. */
  private static final ObjectMapper TREES = new ObjectMapper();

  /** Each item of a List, as kubectl get prints it, counts as a document. */
  static List<YamlDocument> allIn(byte[] content) {
    var options = new LoaderOptions();
    options.setAllowDuplicateKeys(false);
    options.setNestingDepthLimit(MAX_DEPTH);
    // The limit is on what the aliases expand to, and not on their number.
    options.setMaxAliasesForCollections(MAX_VALUES);
    var constructor = new KubectlConstructor(options);
    var documents = new ArrayList<YamlDocument>();
    String text = decode(content);
    try {
      int values = 0;
      for (Node root : new Yaml(options).composeAll(new StringReader(asYaml(text)))) {
        values = countValues(root, 0, values);
        for (Node node : itemsOrSelf(root)) {
          Object value = constructor.construct(node);
          if (value != null) {
            documents.add(new YamlDocument(TREES.valueToTree(value), node));
          }
        }
      }
    } catch (YAMLException | IllegalArgumentException e) {
      throw new InvalidInputException(
          "The file is not valid YAML: "
              + String.valueOf(e.getMessage()).replace("in 'reader', ", "").strip()
              + pastingHint(text));
    }
    return documents;
  }

  private static String decode(byte[] content) {
    try {
      return new UnicodeReader(new ByteArrayInputStream(content)).readAllAsString();
    } catch (IOException e) {
      throw new InvalidInputException(
          "The file is not text in UTF-8, nor in UTF-16 with a byte order mark. Save it as UTF-8.");
    }
  }

  /** Names what pasting from a web page may have left, since the parser's message hides it. */
  private static String pastingHint(String text) {
    if (text.contains("\u00a0")) {
      return "\nIt holds no-break spaces (U+00A0). Replace them with plain ones.";
    } else if (text.lines().anyMatch(line -> line.strip().startsWith("//"))) {
      return "\nRemove the lines that start with //. JSON has no comments, and YAML's use #.";
    }
    return text.contains("```") ? "\nRemove the ``` lines around it." : "";
  }

  /** Prefixes a field's path with its line. A field that is missing gets its parent's line. */
  String withLine(String path) {
    return "line %d: %s"
        .formatted(find("." + path, source, source).getStartMark().getLine() + 1, path);
  }

  /** Returns the key or list item that a path leads to from this node, or else the fallback. */
  private static Node find(String path, Node node, Node fallback) {
    List<Node> items = items(node);
    for (int i = 0; i < items.size(); i++) {
      String index = "[" + i + "]";
      if (path.startsWith(index)) {
        return find(path.substring(index.length()), items.get(i), items.get(i));
      }
    }
    // A label's key may hold dots, so the longest key that fits is the one meant.
    NodeTuple longest = null;
    for (NodeTuple field : fields(node)) {
      String step = "." + key(field);
      boolean fits = (path + ".").startsWith(step + ".") || path.startsWith(step + "[");
      if (fits && (longest == null || key(field).length() > key(longest).length())) {
        longest = field;
      }
    }
    return longest == null
        ? fallback
        : find(
            path.substring(1 + key(longest).length()),
            longest.getValueNode(),
            longest.getKeyNode());
  }

  /**
   * SnakeYAML refuses two things that JSON allows: tabs between values, and an escaped slash.
   * snakeyaml-engine takes both, but it has no limit on nesting, and it reads YAML 1.2, where
   * kubectl reads 1.1.
   */
  private static String asYaml(String text) {
    if (!text.stripLeading().startsWith("{")) {
      return text;
    }
    return ESCAPE
        .matcher(text.replace('\t', ' '))
        .replaceAll(escape -> escape.group().equals("\\/") ? "/" : "$0");
  }

  /** Adds a node's keys and values to the count, as if its aliases were expanded. */
  private static int countValues(Node node, int depth, int countSoFar) {
    if (countSoFar == MAX_VALUES || depth > MAX_DEPTH) {
      throw new InvalidInputException(
          "With its aliases expanded, the file holds more than %,d values, or nests more than %d deep. Write it out plainly."
              .formatted(MAX_VALUES, MAX_DEPTH));
    }
    int count = countSoFar + 1;
    for (NodeTuple field : fields(node)) {
      count = countValues(field.getKeyNode(), depth + 1, count);
      count = countValues(field.getValueNode(), depth + 1, count);
    }
    for (Node item : items(node)) {
      count = countValues(item, depth + 1, count);
    }
    return count;
  }

  private static List<Node> itemsOrSelf(Node root) {
    for (NodeTuple field : fields(root)) {
      if (key(field).equals("items")) {
        return items(field.getValueNode());
      }
    }
    return List.of(root);
  }

  private static List<Node> items(Node node) {
    return node instanceof SequenceNode list ? list.getValue() : List.of();
  }

  private static List<NodeTuple> fields(Node node) {
    return node instanceof MappingNode object ? object.getValue() : List.of();
  }

  private static String key(NodeTuple field) {
    return field.getKeyNode() instanceof ScalarNode key ? key.getValue() : "";
  }

  /** Reads unquoted values as kubectl does, where that differs from SnakeYAML. */
  private static final class KubectlConstructor extends SafeConstructor {
    KubectlConstructor(LoaderOptions options) {
      super(options);
      setAllowDuplicateKeys(options.isAllowDuplicateKeys());
    }

    @Nullable Object construct(Node document) {
      return constructDocument(document);
    }

    @Override
    protected @Nullable Object constructObject(Node node) {
      if (node instanceof ScalarNode scalar && scalar.isPlain()) {
        String text = scalar.getValue();
        // kubectl knows no dates, and no base 60: the PCI address 0000:18:00.0 is a string.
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
