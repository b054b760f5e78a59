package io.rdmabench.cli.dump;

import io.rdmabench.cli.dump.RandomSubnet.Link;
import io.rdmabench.cli.dump.RandomSubnet.Node;
import io.rdmabench.model.topology.TopologyNode.Kind;
import java.util.Comparator;
import java.util.Formatter;
import java.util.List;
import java.util.Locale;

/** Prints a subnet as each of the tools does. */
public enum PrintedForm {
  IBNETDISCOVER,
  IBNETDISCOVER_GROUPED_AND_FULL,
  IBNETDISCOVER_PORTS,
  IBLINKINFO,
  IBLINKINFO_ADDITIONAL,
  IBLINKINFO_LINE,
  IBLINKINFO_LINE_SWITCHES_ONLY,
  IBLINKINFO_OLD;

  private static final List<String> SIGNAL_RATES =
      List.of(
          "2.5 Gbps",
          "5.0 Gbps",
          "10.0 Gbps",
          "10.0 Gbps (FDR10)",
          "14.0625 Gbps",
          "25.78125 Gbps",
          "53.125 Gbps",
          "106.25 Gbps",
          "212.5 Gbps");

  boolean listsAdapters() {
    return this != IBLINKINFO_LINE_SWITCHES_ONLY && this != IBLINKINFO_OLD;
  }

  private boolean hasWholeLines() {
    return this == IBLINKINFO_LINE || this == IBLINKINFO_LINE_SWITCHES_ONLY;
  }

  public String print(RandomSubnet subnet) {
    var out = new Formatter(Locale.ROOT);
    // The plain form starts with the switches, and the others with the nodes that were found last.
    boolean isPlain = this == IBNETDISCOVER || this == IBNETDISCOVER_GROUPED_AND_FULL;
    for (Node node :
        subnet.nodes.stream()
            .sorted(Comparator.comparing(each -> each.isSwitch() != isPlain))
            .toList()) {
      switch (this) {
        case IBNETDISCOVER, IBNETDISCOVER_GROUPED_AND_FULL -> printNode(subnet, node, out);
        case IBNETDISCOVER_PORTS -> printPorts(subnet, node, out);
        default -> {
          if (node.isSwitch() || listsAdapters()) {
            printLinks(subnet, node, out);
          }
        }
      }
    }
    return out.toString();
  }

  private void printNode(RandomSubnet subnet, Node node, Formatter out) {
    boolean isGrouped = this == IBNETDISCOVER_GROUPED_AND_FULL;
    String external = isGrouped ? "[ext 7]" : "";
    String type = wordFor(node, "Switch", "Ca", "Rt");
    out.format(isGrouped ? "\nChassis 1 (guid 0x8f1)\n\n# Line Nodes" : "");
    out.format(
        "\nvendid=0x2c9\ndevid=0xd2f2\nsysimgguid=0x%x%s\n",
        node.guid(), isGrouped ? "\t\t# Chassis 1" : "");
    out.format("%sguid=0x%x", type.toLowerCase(Locale.ROOT), node.guid());
    out.format(
        node.isSwitch() ? "(%x)%s\n" : "\n",
        node.guid(),
        isGrouped ? "\t# ISR9288 Line 1 Chip 2" : "");
    out.format("%s\t%d %s\t\t# \"%s\"", type, node.portCount(), nameOf(node), node.description());
    out.format(node.isSwitch() ? " enhanced port 0 lid %d lmc 0\n" : "\n", node.lid());
    node.links()
        .forEach(
            (port, link) -> {
              Node peer = subnet.nodes.get(link.peer());
              out.format(
                  "[%d]%s\t%s[%d]",
                  port,
                  node.isSwitch() ? external : "(%x) ".formatted(node.guidOf(port)),
                  nameOf(peer),
                  link.peerPort());
              out.format(peer.isSwitch() ? external : "(%x) ", peer.guidOf(link.peerPort()));
              out.format(node.isSwitch() ? "\t\t# " : "\t\t# lid %d lmc 0 ", node.lidOf(port));
              out.format(
                  "\"%s\" lid %d %dx%s%s\n",
                  peer.description(),
                  peer.lidOf(link.peerPort()),
                  link.rate().lanes(),
                  link.rate().speed(),
                  isGrouped ? " s=4 w=2 v=4" : "");
            });
  }

  private static void printPorts(RandomSubnet subnet, Node node, Formatter out) {
    for (int port = node.portCount(); port > 0; port--) {
      Link link = node.links().get(port);
      if (link == null && !node.isSwitch()) {
        continue;
      }
      out.format(
          "%2s %5d %2d 0x%016x ",
          wordFor(node, "SW", "CA", "RT"), node.lidOf(port), port, node.guidOf(port));
      if (link == null) {
        out.format("4x ???%36s'%s'\n", "", node.description());
      } else {
        Node peer = subnet.nodes.get(link.peer());
        out.format(
            "%dx %s - %2s %5d %2d 0x%016x ( '%s' - '%s' )\n",
            link.rate().lanes(),
            link.rate().speed(),
            wordFor(peer, "SW", "CA", "RT"),
            peer.lidOf(link.peerPort()),
            link.peerPort(),
            peer.guidOf(link.peerPort()),
            node.description(),
            peer.description());
      }
    }
  }

  private void printLinks(RandomSubnet subnet, Node node, Formatter out) {
    if (!hasWholeLines()) {
      String start =
          this == IBLINKINFO_OLD
              ? "Switch 0x%016x"
              : wordFor(node, "Switch: 0x%016x", "CA:", "Router:");
      out.format("%s %s:\n", start.formatted(node.guid()), node.description());
    }
    for (int port = 1; port <= node.portCount(); port++) {
      Link link = node.links().get(port);
      if (link == null && !node.isSwitch()) {
        continue;
      }
      out.format(
          hasWholeLines() ? "0x%016x \"%30s\" " : node.isSwitch() ? "      " : "      0x%016x ",
          node.guidOf(port),
          node.description());
      out.format("%6d %4d[  ] ==", node.lidOf(port), port);
      if (link == null) {
        out.format(
            "(%14s  Down/ Polling)==>             [  ] \"\" ( )\n",
            this == IBLINKINFO_OLD ? "4X 2.5 Gbps " : "");
      } else {
        printLink(link, subnet.nodes.get(link.peer()), out);
      }
    }
  }

  private void printLink(Link link, Node peer, Formatter out) {
    out.format(
        "(%2dX %18s Active/  LinkUp)%s==>  ",
        link.rate().lanes(),
        SIGNAL_RATES.get(link.rate().speed().ordinal()),
        this == IBLINKINFO_ADDITIONAL ? " (HOQ:16 VL_Stall:7)" : "");
    out.format(hasWholeLines() ? "0x%016x " : "", peer.guidOf(link.peerPort()));
    out.format(
        "%6d %4d[  ] \"%s\" ( )\n",
        peer.lidOf(link.peerPort()), link.peerPort(), peer.description());
  }

  private static String nameOf(Node node) {
    return "\"%s-%016x\"".formatted(wordFor(node, "S", "H", "R"), node.guid());
  }

  private static String wordFor(Node node, String ofSwitch, String ofAdapter, String ofRouter) {
    return node.isSwitch() ? ofSwitch : node.kind() == Kind.Router ? ofRouter : ofAdapter;
  }
}
