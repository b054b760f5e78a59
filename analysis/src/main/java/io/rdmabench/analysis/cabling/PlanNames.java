package io.rdmabench.analysis.cabling;

import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.model.topology.CableEnd;
import io.rdmabench.model.topology.TopologyNode;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the nodes that a cabling plan means, under any of the names that they go by. */
final class PlanNames {
  /** What is added to a name to make it safe in a spreadsheet, and what that stands for. */
  private static final Pattern ESCAPES =
      Pattern.compile("'|\\\\x\\p{XDigit}{2}|\\\\u\\{\\p{XDigit}+}|[\\p{C}\\p{Zl}\\p{Zp}]");

  private static final Pattern SEPARATORS = Pattern.compile("(?U)[\\s/]+");

  /** At the end of a name, as nodes that describe themselves alike have it. */
  private static final Pattern GUID = Pattern.compile("(?:^| )(?:0x|[shr]-)?(\\p{XDigit}{5,16})$");

  /** Spreadsheets write 6 as 6.0, and people as 06 or P6. */
  private static final Pattern PORT_NUMBER =
      Pattern.compile("(?:p|port ?)?0*(\\d{1,3})(?:[.,]0+)?");

  /** A device with its port, as {@code mlx5_0/1} or {@code mlx5_0:1}. */
  private static final Pattern DEVICE_AND_PORT = Pattern.compile("(.*\\d\\w*)[/:](\\d{1,2})");

  private static final Pattern DOMAIN = Pattern.compile("(?<=\\w)\\.[A-Za-z][\\w.-]*");

  /**
   * The ports that one end of a planned cable may be.
   *
   * @param nodes none if it is not in the fabric; several for a host whose device is left open
   * @param port empty if it is left open
   */
  record Target(PlannedCable.End written, List<TopologyNode> nodes, String port) {
    boolean isOn(TopologyNode node) {
      return nodes.stream().anyMatch(each -> each.id().equals(node.id()));
    }

    boolean is(CableEnd end) {
      return isOn(end.node()) && (port.isEmpty() || port.equalsIgnoreCase(end.port().name()));
    }
  }

  private final Cabling cabling;
  private final Map<String, List<TopologyNode>> nodesByName = new HashMap<>();
  private final Map<String, List<TopologyNode>> nodesByGuid = new HashMap<>();

  PlanNames(Cabling cabling) {
    this.cabling = cabling;
    for (TopologyNode node : cabling.topology().nodes()) {
      var names =
          new ArrayList<>(List.of(cabling.topology().nameOf(node), node.description(), node.id()));
      cabling
          .hostOf(node)
          .ifPresent(
              adapter -> {
                for (String host :
                    List.of(adapter.host(), adapter.host().replaceFirst("\\..*", ""))) {
                  names.add(host);
                  names.add(host + " " + Objects.toString(adapter.device(), ""));
                }
              });
      names.stream()
          .map(PlanNames::key)
          .distinct()
          .forEach(name -> nodesByName.computeIfAbsent(name, _ -> new ArrayList<>()).add(node));
      Stream.concat(
              Stream.of(node.id()),
              node.ports().stream().flatMap(port -> Stream.ofNullable(port.guid())))
          .forEach(guid -> nodesByGuid.putIfAbsent(guid, List.of(node)));
    }
  }

  Target find(PlannedCable.End end, int line) {
    Matcher number = PORT_NUMBER.matcher(key(end.port()));
    if (number.matches() || end.port().isEmpty()) {
      return targetOf(end, end.device(), end.port().isEmpty() ? "" : number.group(1));
    }
    List<TopologyNode> nodes = nodesOf(end, end.device());
    if (nodes.stream().noneMatch(TopologyNode::isSwitch)) {
      // Many plans give a host's device as its port.
      return targetOf(end, end.device().isEmpty() ? end.port() : end.device(), "");
    } else if (nodes.getFirst().ports().stream().allMatch(port -> port.name().matches("\\d+"))) {
      throw new InvalidInputException(
          "Line %d of the plan gives \"%s\" as a port of %s, whose ports are numbers. Write the number that ibnetdiscover gives, as --write-plan does."
              .formatted(line, end.port(), end.nodeLabel()));
    }
    return new Target(end, nodes, end.port());
  }

  private Target targetOf(PlannedCable.End end, String device, String port) {
    List<TopologyNode> nodes = nodesOf(end, device);
    Matcher both = DEVICE_AND_PORT.matcher(device.isEmpty() ? end.node() : device);
    if (nodes.isEmpty() && both.matches()) {
      return new Target(
          end,
          device.isEmpty() ? named(both.group(1)) : nodesOf(end, both.group(1)),
          both.group(2));
    }
    // A number that none of a host's cards has as a port counts the cards, in an unknown order.
    boolean countsCards =
        nodes.size() > 1
            && nodes.stream()
                .allMatch(
                    node -> !node.isSwitch() && cabling.topology().end(node.id(), port).isEmpty());
    return new Target(end, nodes, countsCards ? "" : port);
  }

  private List<TopologyNode> nodesOf(PlannedCable.End end, String device) {
    return Stream.of(
            named(end.node() + " " + device),
            withGuid(end.guid()),
            withGuid(end.node()),
            namedOtherwise(end.node(), device))
        .filter(found -> !found.isEmpty())
        .findFirst()
        .orElse(List.of());
  }

  /** A plan's ib0 or mlx5_0 may be any device of a host that calls them HCA-1 and so on. */
  private List<TopologyNode> namedOtherwise(String host, String device) {
    List<TopologyNode> adapters = named(host);
    String naming = HostAdapter.namingOf(key(device));
    boolean namesAlike =
        adapters.stream()
            .flatMap(node -> cabling.hostOf(node).stream())
            .anyMatch(
                adapter ->
                    adapter.device() != null
                        && HostAdapter.namingOf(key(adapter.device())).equals(naming));
    return namesAlike ? List.of() : adapters;
  }

  private List<TopologyNode> named(String name) {
    String known =
        nodesByName.containsKey(key(name)) ? name : DOMAIN.matcher(name).replaceFirst("");
    return name.isBlank() ? List.of() : nodesByName.getOrDefault(key(known), List.of());
  }

  private List<TopologyNode> withGuid(String text) {
    Matcher guid = GUID.matcher(key(text).replace(":", ""));
    return guid.find()
        ? nodesByGuid.getOrDefault(
            TopologyNode.guid(Long.parseUnsignedLong(guid.group(1), 16)), List.of())
        : List.of();
  }

  private static String key(String name) {
    return SEPARATORS
        .matcher(ESCAPES.matcher(Normalizer.normalize(name, Normalizer.Form.NFKC)).replaceAll(""))
        .replaceAll(" ")
        .strip()
        .toLowerCase(Locale.ROOT);
  }
}
