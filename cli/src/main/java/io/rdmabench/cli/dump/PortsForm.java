package io.rdmabench.cli.dump;

import static java.util.stream.Collectors.toSet;

import io.rdmabench.cli.dump.DumpedFabric.Listing;
import io.rdmabench.model.topology.TopologyNode.Kind;
import io.rdmabench.model.topology.TopologyPort;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What {@code ibnetdiscover --ports} prints: a line for each port. */
final class PortsForm implements DumpForm {
  private static final String BETWEEN_NAMES = "' - '";
  private static final Pattern PORT =
      Pattern.compile(
          "(?s)(?<type>SW|CA|RT|\\?\\?)\\s+(?<lid>\\d{1,5})\\s+(?<port>\\d{1,3})\\s+0x(?<guid>\\p{XDigit}{16})"
              + "\\s+(?<rate>\\S+\\s+\\S+)\\s+('(?<name>.*)'|-\\s+\\S\\S\\s+\\d+\\s+(?<peerPort>\\d{1,3})\\s+0x(?<peer>\\p{XDigit}{16})\\s+\\(\\s*'(?<names>.*'"
              + " - '.*)'\\s*\\))");

  @Override
  public boolean startsWith(String line) {
    return PORT.matcher(line).matches();
  }

  @Override
  public void read(List<DumpLine> lines, DumpedFabric fabric) {
    Set<String> pairsOfNames =
        lines.stream()
            .map(line -> match(line).group("names"))
            .filter(Objects::nonNull)
            .collect(toSet());
    for (DumpLine line : lines) {
      Matcher match = match(line);
      String guid = DumpedFabric.guid(match.group("guid"));
      int number = Integer.parseInt(match.group("port"));
      int lid = Integer.parseInt(match.group("lid"));
      String names = match.group("names");
      String description = names == null ? match.group("name") : firstOf(names, pairsOfNames);
      DumpedNode node = fabric.nodeOfPort(guid, number, kindOf(match.group("type")), description);
      node.lid = node.isSwitch() ? lid : 0;
      if (names != null) {
        String peer = DumpedFabric.guid(match.group("peer"));
        String peerPort = Integer.valueOf(match.group("peerPort")).toString();
        var port =
            TopologyPort.to(
                Integer.toString(number), peer, peerPort, LinkRates.parse(match.group("rate")));
        fabric.addCabled(
            line,
            node,
            node.isSwitch() ? port : port.withAddress(guid, lid),
            new Listing(guid + " " + number, peer + " " + peerPort));
      }
    }
  }

  private static Matcher match(DumpLine line) {
    Matcher match = PORT.matcher(line.text());
    if (!match.matches()) {
      throw line.isNotFrom("ibnetdiscover --ports");
    }
    return match;
  }

  /** A name may hold what divides the two. The line of the other end has them in reverse. */
  private static String firstOf(String names, Set<String> pairsOfNames) {
    int first = names.indexOf(BETWEEN_NAMES);
    for (int end = first; end >= 0; end = names.indexOf(BETWEEN_NAMES, end + 1)) {
      String near = names.substring(0, end);
      String far = names.substring(end + BETWEEN_NAMES.length());
      if (pairsOfNames.contains(far + BETWEEN_NAMES + near)) {
        return near;
      }
    }
    return names.substring(0, first);
  }

  private static Kind kindOf(String type) {
    return switch (type) {
      case "SW" -> Kind.Switch;
      case "RT" -> Kind.Router;
      default -> Kind.Adapter;
    };
  }
}
