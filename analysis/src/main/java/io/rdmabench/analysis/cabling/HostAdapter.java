package io.rdmabench.analysis.cabling;

import static java.util.stream.Collectors.groupingBy;

import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.topology.Topology;
import io.rdmabench.model.topology.TopologyNode;
import io.rdmabench.model.topology.TopologyPort;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The host that an adapter is in, and the name that it has there. */
record HostAdapter(String host, @Nullable String device) {
  /**
   * Such as {@code gpu-17 mlx5_3} or {@code gpu-17 HCA-4}. A description from the factory, such as
   * {@code MT4129 ConnectX7 Mellanox Technologies}, has more words.
   */
  private static final Pattern DESCRIPTION =
      Pattern.compile(
          "(?!MT\\d{4,5} )(?<host>\\w[\\w.-]*)([ /]+(?<device>[A-Za-z][\\w-]*\\d\\w*))?("
              + " \\(.*\\))?");

  /** What a host is called before it has been given a name. */
  private static final Pattern NO_NAME =
      Pattern.compile("(?i)(localhost|ubuntu|debian|fedora|linux|unknown)(\\..*)?");

  /** Adapters that claim to be the same device of the same host are left out. */
  static Map<String, HostAdapter> byNodeId(Topology topology) {
    var adapters = new HashMap<String, HostAdapter>();
    topology.nodes().stream()
        .filter(node -> node.kind() == TopologyNode.Kind.Adapter)
        .collect(groupingBy(HostAdapter::of))
        .forEach(
            (adapter, nodes) -> {
              if (adapter.isPresent() && havePortsOfOneAdapter(nodes)) {
                nodes.forEach(node -> adapters.put(node.id(), adapter.get()));
              }
            });
    return adapters;
  }

  /** A dump with no GUIDs gives each port of an adapter as a node. */
  private static boolean havePortsOfOneAdapter(List<TopologyNode> nodes) {
    var names = new HashSet<String>();
    return nodes.stream()
        .flatMap(node -> node.ports().stream())
        .allMatch(port -> names.add(port.name()));
  }

  private static Optional<HostAdapter> of(TopologyNode node) {
    if (node.host() != null) {
      return Optional.of(new HostAdapter(node.host(), node.device()));
    }
    Matcher words = DESCRIPTION.matcher(node.description().strip());
    return words.matches() && !NO_NAME.matcher(words.group("host")).matches()
        ? Optional.of(new HostAdapter(words.group("host"), words.group("device")))
        : Optional.empty();
  }

  /** Hosts that are bought and cabled alike are named alike, but for their numbers. */
  String family() {
    return host.replaceAll("\\d+", "#");
  }

  /** The way in which a host names its devices. HCA-1 on one host may be mlx5_0 on the next. */
  static String namingOf(String device) {
    return device.replaceFirst("\\d.*", "");
  }

  Subject subject(TopologyPort port) {
    Integer number =
        device != null && port.name().matches("\\d{1,3}") ? Integer.valueOf(port.name()) : null;
    return new Subject(host, device, number, null, null, null, null, null);
  }
}
