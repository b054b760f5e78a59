package io.rdmabench.model.topology;

import static java.util.stream.Collectors.groupingBy;

import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Gives each node of a topology a short name that no other has. */
final class NodeNames {
  /** How a managed Mellanox switch describes itself: {@code MF0;NAME:MODEL/MODULE}. */
  private static final Pattern MANAGED =
      Pattern.compile("MF\\d+;(?<name>[^:]+):[^/]*/(?<module>.*)");

  private NodeNames() {}

  /** By ID. Nodes that describe themselves alike, as they leave the factory, get their IDs too. */
  static Map<String, String> of(Collection<TopologyNode> nodes) {
    var names = new HashMap<String, String>();
    nodes.stream()
        .collect(groupingBy(NodeNames::shortName))
        .forEach(
            (name, alike) -> {
              for (TopologyNode node : alike) {
                boolean isUnique = alike.size() == 1 && !name.isEmpty();
                names.put(node.id(), isUnique ? name : (name + " " + node.id()).strip());
              }
            });
    return names;
  }

  private static String shortName(TopologyNode node) {
    if (node.host() != null) {
      return node.device() == null ? node.host() : node.host() + "/" + node.device();
    }
    // The factory pads its descriptions with spaces.
    String description = node.description().strip().replaceAll(" +", " ");
    Matcher managed = MANAGED.matcher(description);
    if (!managed.matches()) {
      return description;
    }
    // The modules of a director switch share its name.
    String module = managed.group("module").replaceFirst("/?U1$", "");
    return managed.group("name") + (module.isEmpty() ? "" : "/" + module);
  }
}
