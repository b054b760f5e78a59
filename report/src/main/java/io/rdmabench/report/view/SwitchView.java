package io.rdmabench.report.view;

import io.rdmabench.model.topology.Cable;
import io.rdmabench.model.topology.LinkRate;
import io.rdmabench.model.topology.Topology;
import io.rdmabench.model.topology.TopologyNode;
import java.util.List;
import java.util.Objects;
import java.util.function.IntPredicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A switch, with its cables sorted by where they lead. Each has its near end on this switch.
 *
 * @param name as {@link Names} prints it
 * @param toHosts without those to the switch's own aggregation node, and to routers
 */
public record SwitchView(
    String id,
    String name,
    int tier,
    boolean isEthernet,
    List<Cable> toHosts,
    List<Cable> down,
    List<Cable> across,
    List<Cable> up) {

  static SwitchView of(TopologyNode node, Topology topology) {
    int tier = topology.tierOf(node);
    List<Cable> cables = topology.cablesOf(node).toList();
    return new SwitchView(
        node.id(),
        Names.of(topology.nameOf(node)),
        tier,
        // Only InfiniBand tells these.
        node.lid() == 0
            && node.portCount() == 0
            && cables.stream().allMatch(cable -> cable.link() == null),
        cables.stream()
            .filter(cable -> cable.far().node().kind() == TopologyNode.Kind.Adapter)
            .toList(),
        toTier(cables, topology, other -> other < tier),
        toTier(cables, topology, other -> other == tier),
        toTier(cables, topology, other -> other > tier));
  }

  /** Such as {@code leaf}, or {@code leaves} for any other count than one. */
  public String noun(long count) {
    if (isRouterAddress()) {
      return count == 1 ? "router address" : "router addresses";
    }
    return switch (tier) {
      case 1 -> count == 1 ? "leaf" : "leaves";
      case 2 -> count == 1 ? "spine" : "spines";
      case 3 -> count == 1 ? "core" : "cores";
      default -> count == 1 ? "higher switch" : "higher switches";
    };
  }

  /** Above its leaves, Ethernet shows only what answered a probe. One spine has many addresses. */
  public boolean isRouterAddress() {
    return isEthernet && tier > 1;
  }

  public Stream<Cable> toSwitches() {
    return Stream.of(down, across, up).flatMap(List::stream);
  }

  /** What can come in from below for each Gb/s that can go up, if both are known. */
  public @Nullable Double oversubscription() {
    double belowGbps = gbps(toHosts) + gbps(down);
    return belowGbps == 0 || gbps(up) == 0 ? null : belowGbps / gbps(up);
  }

  static double gbps(List<Cable> cables) {
    return cables.stream()
        .map(Cable::link)
        .filter(Objects::nonNull)
        .mapToDouble(LinkRate::dataGbps)
        .sum();
  }

  private static List<Cable> toTier(List<Cable> cables, Topology topology, IntPredicate wanted) {
    return cables.stream()
        .filter(cable -> cable.joinsSwitches() && wanted.test(topology.tierOf(cable.far().node())))
        .toList();
  }
}
