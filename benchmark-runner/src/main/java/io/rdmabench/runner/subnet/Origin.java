package io.rdmabench.runner.subnet;

import io.rdmabench.model.protocol.SurveyStep.LocalPort;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.ffm.umad.Get.ManagementClass;
import io.rdmabench.runner.ffm.umad.MadPorts;
import io.rdmabench.runner.ffm.umad.MadPorts.MadPort;
import java.util.List;
import java.util.Optional;

/**
 * The port of this host from which a subnet is asked.
 *
 * @param plane where directed routes start. That is the port itself, unless it consists of several
 *     planes: then each is a port of a separate SMI device, with the same port GUID.
 */
record Origin(MadPorts host, MadPort port, MadPort plane) {
  /** Throws unless the port has a link. */
  static Origin of(MadPorts host, LocalPort local) {
    MadPort port =
        host.portsOf(local.device()).stream()
            .filter(each -> each.number() == local.port() && each.hasLink())
            .findFirst()
            .orElseThrow(
                () ->
                    MeasurementException.setup(
                        "%s has no InfiniBand port %d with a link."
                            .formatted(local.device(), local.port()),
                        "Check its state with ibstat."));
    Optional<MadPort> plane =
        port.isSmDisabled()
            ? linkedPorts(host).stream().filter(each -> isPlaneOf(port, each)).findFirst()
            : Optional.empty();
    return new Origin(host, port, plane.orElse(port));
  }

  /** The ports that have a link, without the planes of any. */
  static List<LocalPort> candidates(MadPorts host) {
    List<MadPort> all = linkedPorts(host);
    return all.stream()
        .filter(each -> all.stream().noneMatch(whole -> isPlaneOf(whole, each)))
        .map(each -> new LocalPort(each.device(), each.number()))
        .toList();
  }

  boolean hasPlanes() {
    return !plane.equals(port);
  }

  Queries directedQueries(QueryBudget budget) {
    return new Queries(host.open(plane, ManagementClass.DIRECTED_ROUTE), budget);
  }

  Queries performanceQueries(QueryBudget budget) {
    return new Queries(host.open(port, ManagementClass.PERFORMANCE), budget);
  }

  /** Whether a query for counters can be answered. One that cannot may raise a trap. */
  boolean reaches(ManagementAgent responder) {
    return port.isFullMember() || responder.node().isSwitch() || responder.path().isEmpty();
  }

  private static List<MadPort> linkedPorts(MadPorts host) {
    return host.devices().stream()
        .flatMap(device -> host.portsOf(device).stream())
        .filter(MadPort::hasLink)
        .toList();
  }

  private static boolean isPlaneOf(MadPort whole, MadPort other) {
    return whole.isSmDisabled() && !other.isSmDisabled() && other.guid() == whole.guid();
  }
}
