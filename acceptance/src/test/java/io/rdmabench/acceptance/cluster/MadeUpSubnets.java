package io.rdmabench.acceptance.cluster;

import static java.util.function.Function.identity;

import io.rdmabench.analysis.simulation.ModelSwitches;
import io.rdmabench.model.host.PortLink;
import io.rdmabench.model.topology.ForwardingTable;
import io.rdmabench.model.topology.LinkRate;
import io.rdmabench.model.topology.TopologyNode;
import io.rdmabench.model.topology.TopologyPort;
import java.util.List;
import java.util.Objects;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Cables machines to a fat tree of 64-port switches for each rail, as a survey would report it. */
final class MadeUpSubnets {
  private static final int HOSTS_PER_LEAF = 32;
  private static final LinkRate RATE = new LinkRate(4, PortLink.Speed.NDR);

  private final List<Machine> machines;
  private final int rail;
  private final int leaves;
  private final int spines;

  private MadeUpSubnets(List<Machine> machines, int rail) {
    this.machines = machines;
    this.rail = rail;
    leaves = Math.ceilDiv(machines.size(), HOSTS_PER_LEAF);
    spines = leaves > 1 ? HOSTS_PER_LEAF : 0;
  }

  /** The first machine is on port 1 of the switch leaf0-0, and so on. */
  static List<TopologyNode> connect(List<Machine> machines, int rails) {
    List<TopologyNode> all =
        IntStream.range(0, rails)
            .mapToObj(rail -> new MadeUpSubnets(machines, rail))
            .flatMap(MadeUpSubnets::nodes)
            .toList();
    machines.forEach(machine -> machine.subnet = all);
    return all;
  }

  private Stream<TopologyNode> nodes() {
    return Stream.of(
            IntStream.range(0, machines.size()).mapToObj(this::adapter),
            IntStream.range(0, leaves).mapToObj(this::leaf),
            IntStream.range(0, spines).mapToObj(this::spine))
        .flatMap(identity());
  }

  private TopologyNode adapter(int host) {
    String guid = machines.get(host).guid(rail);
    TopologyPort port = port(1, name("leaf", host / HOSTS_PER_LEAF), 1 + host % HOSTS_PER_LEAF);
    return TopologyNode.of(
        guid,
        TopologyNode.Kind.Adapter,
        machines.get(host).name + " mlx5_" + rail,
        List.of(port.withAddress(guid, 1 + host)));
  }

  private TopologyNode leaf(int leaf) {
    Stream<TopologyPort> down =
        IntStream.range(
                leaf * HOSTS_PER_LEAF, Math.min(machines.size(), (leaf + 1) * HOSTS_PER_LEAF))
            .mapToObj(host -> port(1 + host % HOSTS_PER_LEAF, machines.get(host).guid(rail), 1));
    Stream<TopologyPort> up =
        IntStream.range(0, spines)
            .mapToObj(spine -> port(1 + HOSTS_PER_LEAF + spine, name("spine", spine), 1 + leaf));
    return switchOf(
        name("leaf", leaf),
        Stream.concat(down, up),
        host -> 1 + host % HOSTS_PER_LEAF + (host / HOSTS_PER_LEAF == leaf ? 0 : HOSTS_PER_LEAF));
  }

  private TopologyNode spine(int spine) {
    return switchOf(
        name("spine", spine),
        IntStream.range(0, leaves)
            .mapToObj(leaf -> port(1 + leaf, name("leaf", leaf), 1 + HOSTS_PER_LEAF + spine)),
        host -> 1 + host / HOSTS_PER_LEAF);
  }

  private TopologyNode switchOf(
      String name, Stream<TopologyPort> ports, IntUnaryOperator portToHost) {
    byte[] table = new byte[1 + machines.size()];
    IntStream.range(0, machines.size())
        .forEach(host -> table[1 + host] = (byte) portToHost.applyAsInt(host));
    return TopologyNode.of(name, TopologyNode.Kind.Switch, name, ports.toList())
        .withForwarding(new ForwardingTable(table));
  }

  /** On a fabric that has been used, every port has waited. */
  private static TopologyPort port(int number, String peer, int peerPort) {
    return TopologyPort.to(Integer.toString(number), peer, Integer.toString(peerPort), RATE)
        .withCounters(
            ModelSwitches.counters(
                "port_xmit_wait", Integer.toUnsignedLong(Objects.hash(peer, peerPort))),
            null);
  }

  private String name(String tier, int number) {
    return "%s%d-%d".formatted(tier, rail, number);
  }
}
