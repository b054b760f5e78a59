package io.rdmabench.cli.dump;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import io.rdmabench.cli.dump.DumpedFabric.Listing;
import io.rdmabench.cli.dump.LinkLine.End;
import io.rdmabench.model.host.PortLink.Speed;
import io.rdmabench.model.topology.LinkRate;
import io.rdmabench.model.topology.TopologyNode.Kind;
import io.rdmabench.model.topology.TopologyPort;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What {@code iblinkinfo} prints, also with {@code --line}, {@code --additional} or {@code
 * --switches-only}. Old versions list only the switches too.
 */
final class IblinkinfoForm implements DumpForm {
  private static final Pattern HEADING =
      Pattern.compile(
          "(?s)(Switch:?\\s+0x(?<guid>\\p{XDigit}{16})|(?<type>CA|Router|\\?\\?):)(?<name>.*):");

  /** An XDR adapter has a port for each of four planes. Others have one port or two. */
  private static final int MAX_PLANES = 4;

  private static final int MAX_ADAPTER_PORTS = 2;

  private record Listed(DumpedNode node, LinkLine link, End far) {
    /** Without {@code --line}, the far end has no GUID, and LIDs are 0 until they are assigned. */
    Listing listing() {
      End near = link.near();
      return far.guid() != null
          ? new Listing(near.guid() + " " + near.port(), far.guid() + " " + far.port())
          : new Listing(
              near.lid() + " " + near.port() + " " + node.description(),
              far.lid() + " " + far.port() + " " + far.description());
    }
  }

  private final List<Listed> cabled = new ArrayList<>();

  @Override
  public boolean startsWith(String line) {
    return HEADING.matcher(line).matches() || LinkLine.matches(line);
  }

  @Override
  public void read(List<DumpLine> lines, DumpedFabric fabric) {
    if (HEADING.matcher(lines.getFirst().text()).matches()) {
      readUnderHeadings(lines, fabric);
    } else {
      readWholeLines(lines.stream().map(LinkLine::parse).toList(), fabric);
    }
    if (cabled.stream().allMatch(each -> each.node().isSwitch())) {
      addUnlistedAdapters(fabric);
    }
  }

  private void readUnderHeadings(List<DumpLine> lines, DumpedFabric fabric) {
    Matcher heading = HEADING.matcher("");
    for (DumpLine line : lines) {
      Matcher match = HEADING.matcher(line.text());
      if (match.matches()) {
        heading = match;
        continue;
      }
      LinkLine link = LinkLine.parse(line);
      String type = heading.group("type");
      String guid = type == null ? DumpedFabric.guid(heading.group("guid")) : link.near().guid();
      if (guid == null || (type == null && link.near().guid() != null)) {
        throw line.isNotFrom("iblinkinfo");
      }
      Kind kind = type == null ? Kind.Switch : type.equals("Router") ? Kind.Router : Kind.Adapter;
      add(link, fabric.nodeOfPort(guid, link.near().port(), kind, heading.group("name")), fabric);
    }
    if (HEADING.matcher(lines.getLast().text()).matches()) {
      throw lines.getLast().error("ends the file within a node. Copy the whole file again.");
    }
  }

  /** These do not say what is a switch, but all ports of a switch are listed under one GUID. */
  private void readWholeLines(List<LinkLine> links, DumpedFabric fabric) {
    var switches = new HashSet<String>();
    for (LinkLine link : links) {
      End near = link.near();
      if (near.guid() == null || near.description() == null) {
        throw link.line().error("lists a port before its node. Copy the whole file again.");
      }
    }
    links.stream()
        .collect(groupingBy(link -> requireNonNull(link.near().guid())))
        .forEach(
            (guid, ports) -> {
              if (ports.stream().map(link -> link.near().port()).distinct().count() > 1
                  && !ports.stream().allMatch(link -> mayBePlane(link, link.near()))) {
                switches.add(guid);
              }
            });
    for (LinkLine link : links) {
      End near = link.near();
      String guid = requireNonNull(near.guid());
      Kind kind = switches.contains(guid) ? Kind.Switch : Kind.Adapter;
      String description = requireNonNull(near.description());
      add(link, fabric.nodeOfPort(guid, near.port(), kind, description), fabric);
    }
  }

  private void add(LinkLine link, DumpedNode node, DumpedFabric fabric) {
    End near = link.near();
    node.lid = node.isSwitch() ? near.lid() : 0;
    TopologyPort port =
        node.isSwitch() ? link.port() : link.port().withAddress(near.guid(), near.lid());
    if (link.far() == null) {
      fabric.addIdle(node, port);
    } else {
      var listed = new Listed(node, link, link.far());
      cabled.add(listed);
      fabric.addCabled(link.line(), node, port, listed.listing());
    }
  }

  /**
   * In a list of switches alone, a far end that is not listed is an adapter. Where it must be a
   * switch, its cable is left with one end, which shows that the file was cut.
   */
  private void addUnlistedAdapters(DumpedFabric fabric) {
    var switchLids = new HashSet<String>();
    cabled.forEach(each -> switchLids.add(each.node().lid + " " + each.node().description()));
    Map<String, Long> portsByLid =
        cabled.stream()
            .map(Listed::far)
            .distinct()
            .collect(groupingBy(far -> far.lid() + " " + far.description(), counting()));
    for (Listed each : cabled) {
      End far = each.far();
      String lid = far.lid() + " " + far.description();
      boolean hasOwnLid = far.lid() == 0 || portsByLid.getOrDefault(lid, 0L) == 1;
      if (fabric.isUnanswered(each.listing())
          && !switchLids.contains(lid)
          && !requireNonNull(far.description()).startsWith("MF0;")
          && ((far.port() <= MAX_ADAPTER_PORTS && hasOwnLid) || mayBePlane(each.link(), far))) {
        addAdapterAt(each, fabric);
      }
    }
  }

  private static void addAdapterAt(Listed each, DumpedFabric fabric) {
    End far = each.far();
    String description = requireNonNull(far.description());
    // With no GUID, it is known by the port that it is cabled to.
    DumpedNode adapter =
        far.guid() != null
            ? fabric.nodeOfPort(far.guid(), far.port(), Kind.Adapter, description)
            : fabric.node(
                each.node().id + "-" + each.link().near().port(), Kind.Adapter, description);
    TopologyPort near = each.link().port();
    fabric.addCabled(
        each.link().line(),
        adapter,
        new TopologyPort(
            Integer.toString(far.port()),
            null,
            null,
            far.guid(),
            far.lid(),
            near.link(),
            near.enabled(),
            near.state(),
            null,
            null,
            null),
        each.listing().reversed());
  }

  private static boolean mayBePlane(LinkLine link, End end) {
    LinkRate rate = link.port().link();
    return end.port() <= MAX_PLANES && rate != null && rate.speed() == Speed.XDR;
  }
}
