package io.rdmabench.acceptance.subnet;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Writes a leaf-spine fabric for ibsim, of 4X NDR links. A leaf has its hosts on its first ports,
 * and then one uplink to each spine. The nodes are host1, leaf1, spine1 and so on.
 */
public final class FatTree {
  private static final int SWITCH_PORTS = 64;

  private final List<Link> links = new ArrayList<>();
  private final Map<End, String> rates = new HashMap<>();

  private record End(String node, int port) {}

  private record Link(End near, End far) {}

  public FatTree(int spines, int leaves, int hostsPerLeaf) {
    for (int leaf = 1; leaf <= leaves; leaf++) {
      for (int port = 1; port <= hostsPerLeaf + spines; port++) {
        End near = new End("leaf" + leaf, port);
        End far =
            port <= hostsPerLeaf
                ? new End("host" + ((leaf - 1) * hostsPerLeaf + port), 1)
                : new End("spine" + (port - hostsPerLeaf), leaf);
        links.addAll(List.of(new Link(near, far), new Link(far, near)));
      }
    }
  }

  /** The rate is written like 1xNDR. */
  public FatTree withRate(String leaf, int port, String rate) {
    rates.put(new End(leaf, port), rate);
    return this;
  }

  public String text() {
    var nodes = new TreeMap<String, StringBuilder>();
    for (Link link : links) {
      nodes
          .computeIfAbsent(link.near().node(), FatTree::header)
          .append(
              "[%d] \"%s\"[%d] # lid 0 %s\n"
                  .formatted(
                      link.near().port(),
                      link.far().node(),
                      link.far().port(),
                      rates.getOrDefault(link.near(), rates.getOrDefault(link.far(), "4xNDR"))));
    }
    return String.join("\n", nodes.values());
  }

  private static StringBuilder header(String node) {
    return new StringBuilder(
        node.startsWith("host")
            ? "Hca 1 \"%1$s\" # \"%1$s mlx5_0\"\n".formatted(node)
            : "Switch %d \"%s\"\n".formatted(SWITCH_PORTS, node));
  }
}
