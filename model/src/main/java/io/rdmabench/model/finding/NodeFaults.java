package io.rdmabench.model.finding;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.Port;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Picks the failures that a run has proved to lie in one node, or in its cables. */
public final class NodeFaults {
  /** For so many nodes to fail alike on one rail, their switch is the likelier cause. */
  private static final int MIN_NODES_OF_SHARED_FAULT = 4;

  /** By name, since a report of a later release may have reasons that this one does not know. */
  private static final Set<String> OF_ONE_NODE =
      Stream.of(Reason.values()).filter(Reason::provesNodeFault).map(Reason::name).collect(toSet());

  private final List<Host> hosts;

  /** Ports on different switches share no fault. Where the switch is unknown, they may. */
  private record Kind(String reason, @Nullable String rail, @Nullable String switchName) {
    static Kind of(Finding finding) {
      return new Kind(finding.reason(), finding.rail(), finding.switchName());
    }

    Kind anywhere() {
      return new Kind(reason, rail, null);
    }
  }

  private NodeFaults(List<Host> hosts) {
    this.hosts = hosts;
  }

  public static Stream<Finding> in(Phase phase, List<Finding> findings, List<Host> hosts) {
    if (phase != Phase.Failed) {
      return Stream.empty();
    }
    List<Finding> blamed = findings.stream().filter(NodeFaults::blamesNode).toList();
    Map<Kind, Set<String>> nodesOnRail =
        blamed.stream()
            .collect(groupingBy(each -> Kind.of(each).anywhere(), mapping(Finding::node, toSet())));
    Map<Kind, Set<String>> nodesByKind =
        blamed.stream().collect(groupingBy(Kind::of, mapping(Finding::node, toSet())));
    var faults = new NodeFaults(hosts.stream().map(Host::carryingUserTraffic).toList());
    return blamed.stream()
        .filter(faults::namesHost)
        .filter(
            finding ->
                nodesByKind.getOrDefault(Kind.of(finding), Set.of()).size()
                    < MIN_NODES_OF_SHARED_FAULT)
        .filter(
            finding ->
                faults.areFew(nodesOnRail.getOrDefault(Kind.of(finding).anywhere(), Set.of())))
        .filter(finding -> !faults.awaitsSubnetManager(finding) && !faults.isOtherBuild(finding));
  }

  private static boolean blamesNode(Finding finding) {
    return finding.node() != null
        && Subject.isCulprit(finding)
        && OF_ONE_NODE.contains(finding.reason());
  }

  /** Any other name may be what a stranger's adapter calls itself, such as ALL or gpu-[1-64]. */
  private boolean namesHost(Finding finding) {
    return hosts.stream().anyMatch(host -> host.node().equals(finding.node()));
  }

  /** What half of the nodes have is more likely a spare port of the others, or a wrong spec. */
  private boolean areFew(Set<String> nodes) {
    return hosts.size() == 1 || 2 * nodes.size() < hosts.size();
  }

  /** While the subnet manager is down no port becomes active, so even a spare is blamed. */
  private boolean awaitsSubnetManager(Finding finding) {
    return finding.reason().equals(Reason.PortDown.name())
        && portsOn(finding).anyMatch(port -> port.hasLink() && !port.isActive());
  }

  /** A node that has lost a card has fewer ports than is usual, yet most of them. */
  private boolean isOtherBuild(Finding finding) {
    if (!finding.reason().equals(Reason.RailMissing.name()) || hosts.size() == 1) {
      return false;
    }
    long own = portsOn(finding).count();
    int usual =
        hosts.stream().map(host -> host.ports().size()).sorted().toList().get(hosts.size() / 2);
    return own >= usual || 2 * own <= usual;
  }

  private Stream<Port> portsOn(Finding finding) {
    return hosts.stream()
        .filter(host -> host.node().equals(finding.node()))
        .flatMap(host -> host.ports().stream());
  }

  /** The rate or the MTU that a reason finds too low. A repair must raise it. */
  public static @Nullable Double settingOf(String reason, Port port) {
    if (reason.equals(Reason.MtuTooSmall.name())) {
      return (double) port.mtuBytes();
    }
    // A bond's rate is that of one member.
    return reason.equals(Reason.LinkRateLow.name()) && port.dataRateGbps() != null
        ? port.rateOrZeroGbps() * Math.max(1, port.linksUp())
        : null;
  }
}
