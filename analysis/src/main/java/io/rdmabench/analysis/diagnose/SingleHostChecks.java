package io.rdmabench.analysis.diagnose;

import static java.util.Comparator.comparingDouble;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import io.rdmabench.analysis.fabric.PortKinds;
import io.rdmabench.analysis.fabric.PortStates;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.Pci;
import io.rdmabench.model.host.Port;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Holds the ports of a host against one another, when there are no other nodes to say what it
 * should have.
 */
record SingleHostChecks(Host host) {
  Stream<HostIssue> clues() {
    List<HostPort> active = HostPort.all(host).filter(HostPort::isActive).toList();
    Optional<String> deadKind =
        PortKinds.best(List.of(host.ports()))
            .filter(
                best -> active.stream().noneMatch(site -> PortKinds.of(site.port()).equals(best)));
    Stream<HostIssue> inactive =
        HostPort.all(host)
            .filter(site -> !site.isActive())
            .map(
                site ->
                    site.onPort(
                        // Many hosts have a port that was never cabled.
                        active.isEmpty()
                                || PortKinds.hasLink(site.port())
                                || deadKind.equals(Optional.of(PortKinds.of(site.port())))
                            ? Reason.PortDown
                            : Reason.PortInactive,
                        "is %s, and carries no traffic.".formatted(site.port().stateLabel()),
                        PortStates.remedy(site.port())));
    Stream<HostIssue> compared =
        active.stream()
            .collect(
                groupingBy(
                    site ->
                        List.of(
                            site.card().model(),
                            String.valueOf(site.card().boardId()),
                            site.port().linkLayer()),
                    LinkedHashMap::new,
                    Collectors.toList()))
            .values()
            .stream()
            .flatMap(alike -> Stream.concat(slowerThanLike(alike), smallerMtu(alike)));
    return Stream.of(inactive, compared, active.stream().flatMap(site -> withoutGid(site).stream()))
        .flatMap(Function.identity());
  }

  private static Stream<HostIssue> slowerThanLike(List<HostPort> alike) {
    List<HostPort> rated =
        alike.stream()
            .filter(site -> site.port().dataRateGbps() != null && !site.card().software())
            .sorted(comparingDouble(site -> requireNonNull(site.port().dataRateGbps())))
            .toList();
    Map<String, List<HostPort>> bySocket =
        rated.stream().collect(groupingBy(SingleHostChecks::socketOf));
    return rated.stream()
        .flatMap(
            site -> {
              List<HostPort> twins = requireNonNull(bySocket.get(socketOf(site)));
              return slowerThan(
                  twins.get(twins.size() / 2), site, Reason.LinkRateLow, "its like run")
                  .or(
                      () ->
                          slowerThan(
                              rated.getLast(),
                              site,
                              Reason.LinkRateDiffers,
                              rated.getLast().port().label() + " of the same board runs"))
                  .stream();
            });
  }

  /** Which of its card's sockets a port is. The two of one card often serve different networks. */
  private static String socketOf(HostPort site) {
    Pci pci = site.card().pci();
    return (pci == null ? "" : pci.function().substring(pci.slot().length()))
        + "/"
        + site.port().port();
  }

  private static Optional<HostIssue> slowerThan(
      HostPort other, HostPort site, Reason reason, String otherRuns) {
    return Optional.of(site)
        .filter(_ -> PortStates.isSlower(site.port(), requireNonNull(other.port().dataRateGbps())))
        .map(
            _ ->
                site.onPort(
                    reason,
                    "has trained at %s, where %s at %s."
                        .formatted(site.port().rateLabel(), otherRuns, other.port().rateLabel()),
                    PortStates.RATE_REMEDY
                        + " If it is meant to be slower, inspect the cluster with mode:"
                        + " Inspect, which compares each port with its own rail."));
  }

  private static Stream<HostIssue> smallerMtu(List<HostPort> alike) {
    int largest = alike.stream().mapToInt(site -> site.port().mtuBytes()).max().orElseThrow();
    return alike.stream()
        .filter(site -> site.port().mtuBytes() != 0 && site.port().mtuBytes() < largest)
        .map(
            site ->
                site.onPort(
                    Reason.MtuDiffers,
                    "has an MTU of %d where its like have %d, so it spends more of its link on headers."
                        .formatted(site.port().mtuBytes(), largest),
                    PortStates.mtuRemedy(largest)));
  }

  private static Optional<HostIssue> withoutGid(HostPort site) {
    Port port = site.port();
    if (!port.usesRoce() || port.gids() == null) {
      return Optional.empty();
    }
    // Only where verbs could be asked is it known which addresses are this process's.
    boolean foreign = site.card().limits() != null && port.addresses().isEmpty();
    if (port.gids().isEmpty() || foreign) {
      return Optional.of(
          site.onPort(
              Reason.PortWithoutGid,
              "has no usable GID: %s. RoCE cannot send from it."
                  .formatted(
                      port.gids().isEmpty()
                          ? "its table is empty"
                          : "no address in its table belongs to this network namespace"),
              "Give its interface an IP address. In a pod, use the host's network or an"
                  + " attachment."));
    }
    return Optional.of(site)
        .filter(_ -> port.knownGids().allMatch(gid -> gid.address().isLinkLocalAddress()))
        .map(
            _ ->
                site.onPort(
                    Reason.PortWithoutGid,
                    "has only link-local GIDs, which cross no router and do not serve librdmacm.",
                    "Give its interface an IP address."));
  }
}
