package io.rdmabench.analysis.select;

import io.rdmabench.analysis.fabric.PortKinds;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.protocol.ExcludedNode;
import io.rdmabench.model.protocol.Selection;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;

/**
 * Finds the nodes that were never meant to be on the fabric. Where no resource identifies the RDMA
 * nodes, a run starts a runner on every node, and then leaves these out.
 */
public final class NonRdmaNodes {
  private NonRdmaNodes() {}

  /** Returns nothing if no host has an RDMA port, because that is reported as NoDevice. */
  public static List<ExcludedNode> among(List<Host> reported, Selection selection) {
    List<Host> hosts = reported.stream().map(Host::carryingUserTraffic).toList();
    String railKind = PortKinds.best(hosts, Host::ports).orElse(null);
    var railPorts = new ArrayList<Port>();
    var machinesWithRails = new HashSet<Selection.MachineKind>();
    var withoutRails = new ArrayList<Host>();
    for (Host host : hosts) {
      if (railPorts.addAll(host.filterPorts(port -> host.kindOf(port).equals(railKind)).ports())) {
        selection.detailsOf(host.node()).ifPresent(node -> machinesWithRails.add(node.machine()));
      } else if (railKind != null && !hasIdleAdapters(host)) {
        withoutRails.add(host);
      }
    }
    var excluded = new ArrayList<ExcludedNode>();
    for (Host host : withoutRails) {
      Selection.Details node = selection.detailsOf(host.node()).orElse(null);
      if (node != null
          && node.presumed()
          && !(machinesWithRails.contains(node.machine()) && isDistinctive(node.machine(), host))
          && host.ports().stream().allMatch(port -> isManagementPort(port, railPorts))) {
        String why = host.ports().isEmpty() ? "has no RDMA card" : "has no card of the rails' kind";
        excluded.add(new ExcludedNode(host.node(), ExcludedNode.Kind.Plain, why));
      }
    }
    return excluded;
  }

  static Finding finding(String node, String why) {
    return Reason.NodeWithoutRdma.about(
        Subject.node(node), "%s %s, and was left out.".formatted(node, why));
  }

  private static boolean hasIdleAdapters(Host host) {
    return host.platform() != null && !host.platform().idleAdapters().isEmpty();
  }

  /**
   * Whether sharing this kind of machine with the RDMA nodes suggests that the host has lost its
   * cards. An equal CPU count alone does not.
   */
  private static boolean isDistinctive(Selection.MachineKind machine, Host host) {
    return !machine.instanceType().isEmpty() || !host.ports().isEmpty() || host.hasGpus();
  }

  private static boolean isManagementPort(Port port, List<Port> railPorts) {
    double gbps = port.rateOrZeroGbps();
    return port.mayBeForManagement()
        && railPorts.stream().anyMatch(rail -> rail.isInfiniBand() || rail.rateOrZeroGbps() > gbps);
  }
}
