package io.rdmabench.model.input;

import static java.util.Comparator.comparingInt;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;

/** Finds the line of a file that a mistake is about, by the path that its message starts with. */
final class SourceLines {
  private static final Pattern PATH = Pattern.compile("^[^\\s:]+");
  private static final Pattern INDEX = Pattern.compile("\\[([0-9]{1,9})](.*)");

  private SourceLines() {}

  /** The same mistakes, each after its line where that can be told. */
  static InvalidInputException locate(InvalidInputException refusal, Node resource) {
    return refusal.reworded(
        mistake ->
            PATH.matcher(mistake)
                    .results()
                    .findFirst()
                    .flatMap(path -> nearest(resource, "." + path.group()))
                    .map(node -> "line " + (node.getStartMark().getLine() + 1) + ": ")
                    .orElse("")
                + mistake);
  }

  static Optional<NodeTuple> field(Node object, String name) {
    return fields(object).filter(field -> nameOf(field).equals(name)).findFirst();
  }

  static Stream<Node> items(Node list) {
    return list instanceof SequenceNode items ? items.getValue().stream() : Stream.empty();
  }

  /** A field that is missing is placed where its parent is. A label's name may hold dots. */
  private static Optional<Node> nearest(Node at, String path) {
    Matcher index = INDEX.matcher(path);
    if (index.matches()) {
      return items(at)
          .skip(Integer.parseInt(index.group(1)))
          .findFirst()
          .map(item -> nearest(item, index.group(2)).orElse(item));
    }
    return fields(at)
        .filter(
            field ->
                Stream.of(".", "[")
                    .anyMatch(next -> (path + ".").startsWith("." + nameOf(field) + next)))
        .max(comparingInt(field -> nameOf(field).length()))
        .map(
            field ->
                nearest(field.getValueNode(), path.substring(1 + nameOf(field).length()))
                    .orElse(field.getKeyNode()));
  }

  private static Stream<NodeTuple> fields(Node object) {
    return object instanceof MappingNode fields ? fields.getValue().stream() : Stream.empty();
  }

  private static String nameOf(NodeTuple field) {
    return field.getKeyNode() instanceof ScalarNode key ? key.getValue() : "";
  }
}
