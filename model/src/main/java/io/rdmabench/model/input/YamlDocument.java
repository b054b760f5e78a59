package io.rdmabench.model.input;

import static java.util.Comparator.comparingInt;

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
    try {
      int values = 0;
      for (Node root : new Yaml(options).composeAll(new StringReader(asYaml(content)))) {
        values = countValues(root, 0, values);
        for (Node node : itemsOrSelf(root)) {
          constructor
              .construct(node)
              .ifPresent(value -> documents.add(new YamlDocument(TREES.valueToTree(value), node)));
        }
      }
    } catch (CharacterCodingException e) {
      throw new InvalidInputException(
          "The file is not text in UTF-8, nor in UTF-16 with a byte order mark. Save it as UTF-8.");
    } catch (IOException | YAMLException | IllegalArgumentException e) {
      throw new InvalidInputException(
          "The file is not valid YAML: "
              + String.valueOf(e.getMessage()).replace("in 'reader', ", "").strip()
              + "\nIf it was pasted, remove any no-break spaces, ``` lines and // comments.");
    }
    return documents;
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
    return fields(node).stream()
        .filter(
            field ->
                (path + ".").startsWith("." + key(field) + ".")
                    || path.startsWith("." + key(field) + "["))
        .max(comparingInt(field -> key(field).length()))
        .map(
            field ->
                find(
                    path.substring(1 + key(field).length()),
                    field.getValueNode(),
                    field.getKeyNode()))
        .orElse(fallback);
  }

  /**
   * SnakeYAML refuses two things that JSON allows: tabs between values, and an escaped slash.
   * snakeyaml-engine takes both, but it has no limit on nesting, and it reads YAML 1.2, where
   * kubectl reads 1.1.
   */
  private static String asYaml(byte[] content) throws IOException {
    String text = new UnicodeReader(new ByteArrayInputStream(content)).readAllAsString();
    return !text.stripLeading().startsWith("{")
        ? text
        : ESCAPE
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

    Optional<Object> construct(Node document) {
      return Optional.ofNullable(constructDocument(document));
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
      Object value = super.constructObject(node);
      // kubectl sends a whole number such as 2.5e7 as an integer.
      return value instanceof Double number && number == number.longValue()
          ? (Object) number.longValue()
          : value;
    }
  }
}
