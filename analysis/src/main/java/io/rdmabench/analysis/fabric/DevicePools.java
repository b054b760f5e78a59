package io.rdmabench.analysis.fabric;

import static java.util.Comparator.comparing;
import static java.util.function.Predicate.not;

import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.plan.Rail;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.host.Card;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.protocol.RunnerState;
import io.rdmabench.model.protocol.Selection;
import java.util.Comparator;
import java.util.List;
import java.util.SortedMap;

/**
 * Decides how many units of each RDMA resource a runner requests, and finds the ports that they
 * grant.
 *
 * <p>Kubernetes does not say whether a unit grants every card (a shared resource) or one (an
 * exclusive pool). So runners start with one unit. If that grants only one card of a pool, they
 * start again with all its free units.
 */
public record DevicePools(Plan plan, Selection selection) {
  /** Orders ports by PCI address, which unlike a device's name does not depend on probing order. */
  static final Comparator<Port> BUS_ORDER =
      comparing(Port::physicalFunction)
          .thenComparing(Port::pciAddress)
          .thenComparing(Port::device, Words.NATURAL_ORDER)
          .thenComparingInt(Port::port);

  public SortedMap<String, Long> requests(String node) {
    SortedMap<String, Long> requests = plan.resources();
    for (String resource : selection.exclusiveResources()) {
      long free = selection.unitsOf(node, resource).map(Selection.Units::free).orElse(0L);
      requests.computeIfPresent(resource, (_, min) -> Math.max(min, free));
    }
    return requests;
  }

  /** Whether this runner requested other units than it now should, and so is being replaced. */
  public boolean isOutdated(RunnerState runner) {
    return runner.requestedUnits() != null
        && !runner.requestedUnits().equals(requests(runner.host().node()));
  }

  /** The resources that these hosts show to be exclusive, and that were not yet known to be. */
  public List<String> newlyExclusive(List<Host> hosts) {
    return plan.resources().keySet().stream()
        .filter(resource -> !plan.isInspectOnly() && !onlyServesAttachments(resource))
        .filter(not(selection.exclusiveResources()::contains))
        .filter(resource -> hosts.stream().anyMatch(host -> isExclusive(resource, host)))
        .toList();
  }

  /** Drops the grants in an inspection, which sends nothing and so may read every card. */
  Host withEffectiveGrants(Host host) {
    boolean hasOneResource =
        plan.resources().size() == 1 && !onlyServesAttachments(plan.resources().firstKey());
    return plan.isInspectOnly() && hasOneResource ? host.withoutGrants() : host;
  }

  /** The units of a node's exclusive pool that are unhealthy or that other pods hold. */
  long withheldUnits(Host host, Rail rail) {
    String resource = rail.resourceName();
    if (resource == null || !selection.exclusiveResources().contains(resource)) {
      return 0;
    }
    Selection.Units units = selection.unitsOf(host.node(), resource).orElse(null);
    return units == null ? 0 : units.capacity() - units.free();
  }

  /** Whether the rail's device plugin names the devices that it granted. */
  static boolean isNamedGrant(Host host, Rail rail) {
    return rail.resourceName() != null && host.grantOf(rail.resourceName()).isPresent();
  }

  /**
   * The ports that the runner may use for a rail, in bus order. If the plugin names some devices,
   * or passes in the files of only some, the rest belong to other pods.
   */
  static List<Port> grantedPorts(Host host, Rail rail) {
    String resource = rail.resourceName();
    List<String> named = resource == null ? null : host.grantOf(resource).orElse(null);
    return host.ports().stream()
        .filter(
            port ->
                named == null || named.contains(port.pciAddress()) || named.contains(port.device()))
        .filter(port -> resource == null || !isFileWithheld(port, host))
        .sorted(BUS_ORDER)
        .toList();
  }

  /** Each attachment takes one unit, and further units would bring no interface into the pod. */
  private boolean onlyServesAttachments(String resource) {
    return !plan.rails().isEmpty()
        && plan.rails().stream()
            .filter(rail -> resource.equals(rail.resourceName()))
            .allMatch(rail -> rail.spec().attachment() != null);
  }

  /** An unprivileged runner sees every card, but has the device files of only the granted ones. */
  private static boolean isFileWithheld(Port port, Host host) {
    return port.card().obstacle() != null
        && port.card().obstacle().kind() == Card.Obstacle.Kind.DeviceFile
        && host.usable().ports().stream().map(Port::kind).anyMatch(port.kind()::equals);
  }

  private boolean isExclusive(String resource, Host host) {
    Selection.Units units = selection.unitsOf(host.node(), resource).orElse(null);
    boolean lacksFiles = host.ports().stream().anyMatch(port -> isFileWithheld(port, host));
    return units != null
        && (host.grantOf(resource).isPresent()
            || (lacksFiles && units.capacity() <= host.ports().size()));
  }
}
