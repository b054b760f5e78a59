package io.rdmabench.analysis.fabric;

import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.plan.Rail;
import io.rdmabench.model.host.Card;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.protocol.RunnerState;
import io.rdmabench.model.protocol.Selection;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;

/**
 * How many units of each RDMA resource a runner requests, and which ports they grant. Nothing in
 * Kubernetes says whether a unit grants every card or one. So runners start with one unit, and if
 * that turns out to be one card of a pool, they start again with all that are free.
 */
public record DevicePools(Plan plan, Selection selection) {

  public SortedMap<String, Long> requests(String node) {
    SortedMap<String, Long> units = plan.resources();
    units.replaceAll(
        (resource, least) ->
            selection.exclusiveResources().contains(resource)
                ? Math.max(
                    least, selection.unitsOf(node, resource).map(Selection.Units::free).orElse(0L))
                : least);
    return units;
  }

  /** Whether this state is of a runner that has since been told to start again. */
  public boolean isOutdated(RunnerState runner) {
    return runner.requestedUnits() != null
        && !runner.requestedUnits().equals(requests(runner.host().node()));
  }

  /** The resources that these hosts show to be exclusive, and that were not known to be. */
  public List<String> newlyExclusive(List<Host> hosts) {
    return plan.resources().keySet().stream()
        .filter(_ -> !plan.isInspectOnly())
        .filter(
            resource ->
                !selection.exclusiveResources().contains(resource)
                    && !onlyServesAttachments(resource))
        .filter(resource -> hosts.stream().anyMatch(host -> isExclusive(resource, host)))
        .toList();
  }

  /** An inspection sends nothing, so it reads every card of the pool with one unit. */
  Host asSeenByRun(Host host) {
    return plan.isInspectOnly()
            && plan.resources().size() == 1
            && !onlyServesAttachments(plan.resources().firstKey())
        ? host.withoutGrants()
        : host;
  }

  /** The units of a node's exclusive pool that its runner could not take. */
  long withheldUnits(Host host, Rail rail) {
    String resource = rail.resourceName();
    return resource == null || !selection.exclusiveResources().contains(resource)
        ? 0
        : selection
            .unitsOf(host.node(), resource)
            .map(units -> units.capacity() - units.free())
            .orElse(0L);
  }

  static boolean isNamedGrant(Host host, Rail rail) {
    return rail.resourceName() != null && host.grantOf(rail.resourceName()).isPresent();
  }

  /**
   * Where a plugin names the devices that it granted, or passes in only their files, the rest are
   * other people's.
   */
  static List<Port> granted(Host host, Rail rail) {
    Optional<List<String>> grant = Optional.ofNullable(rail.resourceName()).flatMap(host::grantOf);
    return host.ports().stream()
        .filter(
            port ->
                grant
                    .map(
                        named ->
                            named.contains(PortSelection.pciAddress(port))
                                || named.contains(port.device()))
                    .orElse(true))
        .filter(port -> rail.resourceName() == null || !lacksFile(port, host))
        .sorted(PortSelection.BUS_ORDER)
        .toList();
  }

  /** Each attachment takes one unit, and more would bring no interface into the pod. */
  private boolean onlyServesAttachments(String resource) {
    return !plan.rails().isEmpty()
        && plan.rails().stream()
            .filter(rail -> resource.equals(rail.resourceName()))
            .allMatch(rail -> rail.spec().attachment() != null);
  }

  /**
   * A runner without privilege sees every card, and has the device files of those that it was
   * granted.
   */
  private static boolean lacksFile(Port port, Host host) {
    return port.card().obstacle() != null
        && port.card().obstacle().kind() == Card.Obstacle.Kind.DeviceFile
        && host.usable().ports().stream().map(PortKinds::of).anyMatch(PortKinds.of(port)::equals);
  }

  private boolean isExclusive(String resource, Host host) {
    boolean lacksFiles = host.ports().stream().anyMatch(port -> lacksFile(port, host));
    return selection
        .unitsOf(host.node(), resource)
        .filter(
            units ->
                host.grantOf(resource).isPresent()
                    || (lacksFiles && units.capacity() <= host.ports().size()))
        .isPresent();
  }
}
