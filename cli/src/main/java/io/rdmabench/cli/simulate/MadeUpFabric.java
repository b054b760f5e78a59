package io.rdmabench.cli.simulate;

import static java.util.Objects.requireNonNull;

import io.rdmabench.analysis.plan.Rail;
import io.rdmabench.crds.units.Sizes;
import io.rdmabench.model.host.Card;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.Pci;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.host.PortLink;
import io.rdmabench.model.topology.LinkRate;
import io.rdmabench.model.topology.TopologyNode;
import io.rdmabench.model.topology.TopologyPort;
import io.rdmabench.model.workload.PortId;
import io.rdmabench.model.workload.PortPair;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;

/**
 * Made-up hosts with 400 Gb/s InfiniBand cards. Each rail is a subnet of leaves and spines, whose
 * uplinks can carry all that the hosts send.
 */
final class MadeUpFabric {
  private static final int HOSTS_PER_LEAF = 16;
  private static final int MTU_BYTES = 4096;
  private static final double HEALTHY_GBPS = 388;
  private static final Pci.Link SLOT = new Pci.Link(32, 16);

  private final List<String> nodes;
  private final int rails;
  private final Map<PortId, Defect> defects = new HashMap<>();

  /** What can be wrong with a port, and the share of its bandwidth that is then left. */
  enum Defect {
    NONE(1),
    NARROW_PCIE(0.58),
    NARROW_LINK(0.5),
    BAD_CABLE(0.31);

    final double share;

    Defect(double share) {
      this.share = share;
    }
  }

  MadeUpFabric(int nodeCount, int rails, boolean healthy) {
    this.rails = rails;
    String name = "sim-%%0%dd".formatted(String.valueOf(nodeCount).length());
    nodes =
        IntStream.rangeClosed(1, nodeCount)
            .mapToObj(number -> String.format(Locale.ROOT, name, number))
            .toList();
    // Most nodes must stay good, or no part could be told from its peers.
    for (int i = 1; !healthy && i < Defect.values().length && 4 * i <= nodeCount; i++) {
      defects.put(
          new PortId(
              nodes.get((31 * i - 7) * nodeCount / 100), Rail.defaultName((2 * i + 1) % rails)),
          Defect.values()[i]);
    }
  }

  List<String> nodes() {
    return nodes;
  }

  Defect defectOf(PortId port) {
    return defects.getOrDefault(port, Defect.NONE);
  }

  double gbps(PortPair pair) {
    return HEALTHY_GBPS * Math.min(defectOf(pair.client()).share, defectOf(pair.server()).share);
  }

  double micros(PortPair pair) {
    return leafOf(pair.client().node()) == leafOf(pair.server().node()) ? 1.7 : 2.5;
  }

  Host host(String node) {
    return new Host(
        node,
        IntStream.range(0, rails).mapToObj(rail -> port(node, rail)).toList(),
        null,
        Map.of(),
        List.of());
  }

  /** What a discovery through a card of this rail finds. */
  List<TopologyNode> subnet(int rail) {
    int leaves = Math.ceilDiv(nodes.size(), HOSTS_PER_LEAF);
    int spines = Math.min(HOSTS_PER_LEAF, Integer.highestOneBit(leaves / 2));
    var switches = new LinkedHashMap<String, List<TopologyPort>>();
    var subnet = new ArrayList<TopologyNode>();
    for (int index = 0; index < nodes.size(); index++) {
      String node = nodes.get(index);
      String leaf = "sim-leaf%d-%d".formatted(rail, leafOf(node) + 1);
      String guid = guidOf(node, rail);
      String down = String.valueOf(1 + index % HOSTS_PER_LEAF);
      var rate = new LinkRate(lanesOf(node, rail), PortLink.Speed.NDR);
      switches
          .computeIfAbsent(leaf, _ -> new ArrayList<>())
          .add(TopologyPort.to(down, guid, "1", rate));
      subnet.add(
          TopologyNode.of(
              guid,
              TopologyNode.Kind.Adapter,
              node + " " + deviceOf(rail),
              List.of(TopologyPort.to("1", leaf, down, rate).withAddress(guid, 1 + index))));
    }
    var uplink = new LinkRate(4, PortLink.Speed.NDR);
    for (String leaf : spines == 0 ? List.<String>of() : List.copyOf(switches.keySet())) {
      for (int link = 0; link < HOSTS_PER_LEAF; link++) {
        String spine = "sim-spine%d-%d".formatted(rail, 1 + link % spines);
        List<TopologyPort> ofSpine = switches.computeIfAbsent(spine, _ -> new ArrayList<>());
        String up = String.valueOf(HOSTS_PER_LEAF + 1 + link);
        String down = String.valueOf(ofSpine.size() + 1);
        requireNonNull(switches.get(leaf)).add(TopologyPort.to(up, spine, down, uplink));
        ofSpine.add(TopologyPort.to(down, leaf, up, uplink));
      }
    }
    switches.forEach(
        (name, ports) -> subnet.add(TopologyNode.of(name, TopologyNode.Kind.Switch, name, ports)));
    return subnet;
  }

  int railOf(String device) {
    return IntStream.range(0, rails)
        .filter(rail -> deviceOf(rail).equals(device))
        .findFirst()
        .orElseThrow();
  }

  private Port port(String node, int rail) {
    String address = "0000:%02x:00.0".formatted(0x10 + 4 * rail);
    boolean isNarrow = defectOf(new PortId(node, Rail.defaultName(rail))) == Defect.NARROW_PCIE;
    var hop = new Pci.Hop(address, isNarrow ? new Pci.Link(32, 8) : SLOT, SLOT, null);
    var pci =
        new Pci(
            address,
            0,
            List.of(hop),
            null,
            null,
            null,
            "SIM%04d%d".formatted(numberOf(node), rail),
            String.valueOf(rail + 1));
    var limits = new Card.Limits(Sizes.GIB, 131_072, 32_768, 16, true, true);
    int lanes = lanesOf(node, rail);
    return new Port(
        deviceOf(rail),
        1,
        Port.State.Active,
        Port.LinkLayer.InfiniBand,
        100.0 * lanes,
        MTU_BYTES,
        numberOf(node),
        List.of(),
        List.of(),
        List.of(0xffff),
        new Card("simulated", null, null, null, null, false, false, pci, limits, null),
        new PortLink(
            "LinkUp",
            lanes,
            PortLink.Speed.NDR,
            PortLink.Speed.NDR,
            null,
            null,
            null,
            null,
            guidOf(node, rail),
            List.of()),
        null,
        null,
        false,
        false);
  }

  private int lanesOf(String node, int rail) {
    return defectOf(new PortId(node, Rail.defaultName(rail))) == Defect.NARROW_LINK ? 2 : 4;
  }

  private static String deviceOf(int rail) {
    return "mlx5_" + rail;
  }

  private static int numberOf(String node) {
    return Integer.parseInt(StringUtils.substringAfter(node, "-"));
  }

  private static int leafOf(String node) {
    return (numberOf(node) - 1) / HOSTS_PER_LEAF;
  }

  private static String guidOf(String node, int rail) {
    return TopologyNode.guid(((long) rail << 32) + numberOf(node));
  }
}
