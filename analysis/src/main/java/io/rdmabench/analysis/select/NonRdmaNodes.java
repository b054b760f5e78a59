package io.rdmabench.analysis.select;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.analysis.fabric.PortKinds;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.protocol.ExcludedNode;
import io.rdmabench.model.protocol.Selection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Where no resource marks the nodes that have RDMA, a run starts on all of them and leaves out the
 * plain ones.
 */
public final class NonRdmaNodes {
  /** Ethernet cards up to this rate are in most servers, whatever they are for. */
  private static final double MANAGEMENT_RATE_GBPS = 100;

  private NonRdmaNodes() {}

  /** Empty if all are plain, which is an error of its own. */
  public static List<ExcludedNode> among(List<Host> hosts, Selection selection) {
    Optional<String> best = PortKinds.best(hosts.stream().map(Host::ports).toList());
    Predicate<Port> isRail = port -> best.equals(Optional.of(PortKinds.of(port)));
    Predicate<Host> hasRails = host -> host.ports().stream().anyMatch(isRail);
    Set<Selection.MachineKind> machinesWithRails =
        hosts.stream()
            .filter(hasRails)
            .flatMap(host -> selection.detailsOf(host.node()).stream())
            .map(Selection.Details::machine)
            .collect(toSet());
    List<Port> rails =
        hosts.stream().flatMap(host -> host.ports().stream()).filter(isRail).toList();
    return hosts.stream()
        .filter(host -> best.isPresent() && !hasRails.test(host) && !hasIdleAdapters(host))
        .filter(
            host ->
                selection
                    .detailsOf(host.node())
                    .filter(Selection.Details::presumed)
                    .filter(
                        node ->
                            !machinesWithRails.contains(node.machine())
                                || !isTelling(node.machine(), host))
                    .isPresent())
        .filter(host -> host.ports().stream().allMatch(port -> servesManagement(port, rails)))
        .map(
            host ->
                new ExcludedNode(
                    host.node(),
                    ExcludedNode.Kind.Plain,
                    host.ports().isEmpty() ? "has no RDMA card" : "has no card of the rails' kind"))
        .toList();
  }

  public static Finding finding(String node, String why) {
    return Reason.NodeWithoutRdma.about(
        Subject.node(node),
        "%s %s, and was left out.".formatted(node, why),
        "If it should be tested, choose the nodes with nodes.selector. The chart's"
            + " runner.nodeSelector keeps runners off it.");
  }

  private static boolean hasIdleAdapters(Host host) {
    return host.platform() != null && !host.platform().idleAdapters().isEmpty();
  }

  /**
   * Whether being like the nodes with rails says that it has lost its cards. A CPU count alone says
   * too little.
   */
  private static boolean isTelling(Selection.MachineKind machine, Host host) {
    return !machine.instanceType().isEmpty()
        || !host.ports().isEmpty()
        || (host.platform() != null && host.platform().hasGpus());
  }

  private static boolean servesManagement(Port port, List<Port> rails) {
    return port.linkLayer() == Port.LinkLayer.Ethernet
        && gbpsOf(port) <= MANAGEMENT_RATE_GBPS
        && rails.stream()
            .anyMatch(rail -> rail.linkLayer() != port.linkLayer() || gbpsOf(rail) > gbpsOf(port));
  }

  private static double gbpsOf(Port port) {
    return requireNonNullElse(port.dataRateGbps(), 0.0);
  }
}
