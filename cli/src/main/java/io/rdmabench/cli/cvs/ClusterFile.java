package io.rdmabench.cli.cvs;

import static io.rdmabench.model.input.SchemaValidator.isPlaceholder;

import com.fasterxml.jackson.databind.JsonNode;
import io.rdmabench.crds.spec.StringFormat;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.input.InvalidInputException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;

/**
 * Reads the nodes of a cluster file. It prints none of the file's values, since they may be
 * passwords.
 */
final class ClusterFile {
  private static final String NODES = "node_dict";

  private ClusterFile() {}

  static List<String> nodes(CvsFile file, ImportNotes notes) {
    JsonNode entries = file.root().path(NODES);
    if (!entries.isObject() || entries.isEmpty()) {
      throw new InvalidInputException(
          "%s lists no nodes under node_dict. Give --cluster-file the cluster file of CVS."
              .formatted(file.name()));
    }
    var nodes = new LinkedHashSet<String>();
    entries.forEachEntry(
        (key, _) -> {
          String name = key.strip().toLowerCase(Locale.ROOT);
          if (name.startsWith("{")) {
            notes.placeholder("%s.%s in %s".formatted(NODES, key, file.name()));
          } else if (StringFormat.NAME.matches(name)) {
            nodes.add(name);
          } else if (!isPlaceholder(name)) {
            throw new InvalidInputException(
                "%s: \"%s\" in node_dict cannot be a node's name. Write the name that kubectl get nodes prints."
                    .formatted(file.name(), key));
          }
        });
    List<String> addresses = nodes.stream().filter(name -> name.matches("[0-9.]+")).toList();
    if (!addresses.isEmpty()) {
      notes.remark(
          "spec.nodes.names holds addresses (%s). Unless the nodes are so named, put in their names from kubectl get nodes -o wide."
              .formatted(Words.list(addresses, 3)));
    }
    if (nodes.size() == 1) {
      notes.remark(
          "The cluster file names one node, and a pair takes two. Add another to"
              + " spec.nodes.names.");
    }
    List<String> rest = file.keys().stream().filter(key -> !key.equals(NODES)).toList();
    if (!rest.isEmpty()) {
      notes.notCarried(
          String.join(", ", rest) + " in " + file.name(), "runners are pods, and need no login.");
    }
    return List.copyOf(nodes);
  }
}
