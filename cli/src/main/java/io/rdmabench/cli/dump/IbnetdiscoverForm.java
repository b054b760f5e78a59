package io.rdmabench.cli.dump;

import static java.util.Objects.requireNonNullElse;

import io.rdmabench.cli.dump.DumpedFabric.Listing;
import io.rdmabench.model.topology.TopologyNode;
import io.rdmabench.model.topology.TopologyNode.Kind;
import io.rdmabench.model.topology.TopologyPort;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What {@code ibnetdiscover} prints, also with {@code --grouping}, {@code --full} or a map of node
 * names. A description is printed as it is, quotes and all, so it is found by what surrounds it.
 */
final class IbnetdiscoverForm implements DumpForm {
  private static final Pattern ATTRIBUTE =
      Pattern.compile(
          "(?s)(?<key>vendid|devid|\\w*guid|\\?+guid)=0x(?<value>\\p{XDigit}{1,16})(\\(\\p{XDigit}+\\))?\\s*(#.*)?");
  private static final Pattern HEADING =
      Pattern.compile("(?s)Chassis \\d+.*|Hostname: .*|Non-Chassis Nodes");
  private static final Pattern NODE =
      Pattern.compile(
          "(?s)(?<type>Switch|Ca|Hca|Rt|\\?{3})\\s+(?<ports>\\d{1,3})\\s+\"(?<name>[^\"]+)\"\\s*(#\\s*(?<comment>.*))?");

  /** The oldest versions print no quotes. */
  private static final Pattern NODE_COMMENT =
      Pattern.compile(
          "(?s)(\"(?<quoted>.*)\"|(?<bare>[^\"]*?))( \\(scp\\))?(\\s*(enhanced |base )?port 0 lid"
              + " (?<lid>\\d{1,5})( lmc \\d+)?)?");

  private static final Pattern PORT =
      Pattern.compile(
          "(?s)\\[(?<port>\\d{1,3})](\\[ext"
              + " \\d+])?\\s*(\\((?<guid>\\p{XDigit}{1,16})\\))?\\s*\"(?<peer>[^\"]+)\"\\s*\\[(?<peerPort>\\d{1,3})](\\[ext"
              + " \\d+])?\\s*(\\(\\p{XDigit}+\\))?\\s*(#\\s*(lid (?<lid>\\d{1,5}) lmc"
              + " \\d+)?(.*\")?(?<tail>[^\"]*))?");
  private static final Pattern RATE = Pattern.compile("(\\d+x|\\?\\?)([A-Z]DR\\d*|\\?{3})");
  private static final Pattern GUID_NAME = Pattern.compile("[SHR?]-(\\p{XDigit}{1,16})");

  private final Map<String, Long> attributes = new HashMap<>();
  private boolean printsRates;

  @Override
  public boolean startsWith(String line) {
    return ATTRIBUTE.matcher(line).matches()
        || NODE.matcher(line).matches()
        || PORT.matcher(line).matches();
  }

  @Override
  public void read(List<DumpLine> lines, DumpedFabric fabric) {
    DumpedNode node = null;
    for (DumpLine line : lines) {
      Matcher match = PORT.matcher(line.text());
      if (match.matches()) {
        if (node == null) {
          throw line.error("lists a port before its node. Copy the whole file again.");
        }
        readPort(line, match, node, fabric);
      } else if (match.usePattern(NODE).matches()) {
        node = readNode(line, match, fabric);
      } else if (match.usePattern(ATTRIBUTE).matches()) {
        attributes.put(match.group("key"), Long.parseUnsignedLong(match.group("value"), 16));
        node = null;
      } else if (!match.usePattern(HEADING).matches()) {
        throw line.isNotFrom("ibnetdiscover");
      }
    }
    if (!attributes.isEmpty()) {
      throw lines.getLast().error("ends the file within a node. Copy the whole file again.");
    }
  }

  private DumpedNode readNode(DumpLine line, Matcher match, DumpedFabric fabric) {
    String name = match.group("name");
    // The files of ibsim have this form too, with a node's description in place of its GUID.
    String unnamed = GUID_NAME.matcher(name).matches() ? "" : name;
    Matcher comment = NODE_COMMENT.matcher(requireNonNullElse(match.group("comment"), unnamed));
    if (!comment.matches()) {
      throw line.isNotFrom("ibnetdiscover");
    }
    Kind kind =
        switch (match.group("type")) {
          case "Switch" -> Kind.Switch;
          case "Rt" -> Kind.Router;
          default -> Kind.Adapter;
        };
    DumpedNode node =
        fabric.node(
            idOf(name), kind, requireNonNullElse(comment.group("quoted"), comment.group("bare")));
    node.portCount = Integer.parseInt(match.group("ports"));
    node.lid = lidIn(comment);
    node.deviceId = attributes.getOrDefault("devid", 0L).intValue();
    Long systemImage = attributes.get("sysimgguid");
    node.systemImageGuid = systemImage == null ? null : TopologyNode.guid(systemImage);
    attributes.clear();
    return node;
  }

  private void readPort(DumpLine line, Matcher match, DumpedNode node, DumpedFabric fabric) {
    Matcher rate = RATE.matcher(requireNonNullElse(match.group("tail"), ""));
    boolean hasRate = rate.find();
    if (!hasRate && printsRates && line.isUnfinished()) {
      throw line.isNotFrom("ibnetdiscover");
    }
    printsRates |= hasRate;
    String number = Integer.valueOf(match.group("port")).toString();
    String peer = idOf(match.group("peer"));
    String peerPort = Integer.valueOf(match.group("peerPort")).toString();
    String guid = match.group("guid");
    fabric.addCabled(
        line,
        node,
        TopologyPort.to(number, peer, peerPort, hasRate ? LinkRates.parse(rate.group()) : null)
            .withAddress(guid == null ? null : DumpedFabric.guid(guid), lidIn(match)),
        new Listing(node.id + " " + number, peer + " " + peerPort));
  }

  private static String idOf(String name) {
    Matcher guid = GUID_NAME.matcher(name);
    return guid.matches() ? DumpedFabric.guid(guid.group(1)) : name;
  }

  private static int lidIn(Matcher match) {
    return Integer.parseInt(requireNonNullElse(match.group("lid"), "0"));
  }
}
