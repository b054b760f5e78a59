package io.rdmabench.analysis.diagnose;

import static io.rdmabench.analysis.fabric.Typical.upperMedian;
import static java.util.Comparator.comparingDouble;
import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.analysis.fabric.PortKinds;
import io.rdmabench.model.finding.PortRemedies;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.Pci;
import io.rdmabench.model.host.Port;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Set;

/**
 * The checks of a host that is inspected alone. With no rail to serve as the reference, they
 * compare its ports with each other.
 */
record SingleHostChecks(Host host, List<HostIssue> issues) {
  void run() {
    inactivePorts();
    var comparable = new LinkedHashMap<String, List<Port>>();
    for (Port port : host.filterPorts(Port::isActive).ports()) {
      comparable.computeIfAbsent(port.board(), _ -> new ArrayList<>()).add(port);
      noUsableGid(port);
    }
    for (List<Port> ports : comparable.values()) {
      linkRates(ports);
      mtus(ports);
    }
  }

  /**
   * Many hosts have a port that was never cabled. So an inactive port is a failure only if it has a
   * link of its own, or if it is part of a fabric that is all down.
   */
  private void inactivePorts() {
    Set<String> activeKinds =
        host.ports().stream().filter(Port::isActive).map(host::kindOf).collect(toSet());
    String bestKind = PortKinds.best(List.of(host), Host::ports).orElse("");
    for (Port port : host.filterPorts(not(Port::isActive)).ports()) {
      boolean fabricIsDown =
          activeKinds.isEmpty()
              || (host.kindOf(port).equals(bestKind) && !activeKinds.contains(bestKind));
      boolean isStuck = port.hasLink() && !PortRemedies.isDownAlone(host, port);
      Reason reason = fabricIsDown || isStuck ? Reason.PortDown : Reason.PortInactive;
      String what = "is %s, and carries no traffic.".formatted(port.stateLabel());
      report(port, reason, what, PortRemedies.forInactive(host, port));
    }
  }

  /** A port fails below the median of the same connector, and warns below the fastest of any. */
  private void linkRates(List<Port> comparable) {
    List<Port> byRate =
        comparable.stream()
            .filter(Port::hasHardwareRate)
            .sorted(comparingDouble(Port::rateOrZeroGbps))
            .toList();
    for (Port port : byRate) {
      String connector = connectorOf(port);
      List<Port> peers =
          byRate.stream().filter(each -> connectorOf(each).equals(connector)).toList();
      Port median = upperMedian(peers, Port::rateOrZeroGbps);
      Port fastest = byRate.getLast();
      if (port.isSlowerThan(median.rateOrZeroGbps())) {
        reportRate(port, Reason.LinkRateLow, "comparable ports run", median);
      } else if (port.isSlowerThan(fastest.rateOrZeroGbps())) {
        reportRate(
            port, Reason.LinkRateDiffers, fastest.label() + " of the same board runs", fastest);
      }
    }
  }

  /** Which connector of its card a port is. A card's two often serve different networks. */
  private static String connectorOf(Port port) {
    Pci pci = port.card().pci();
    return (pci == null ? "" : pci.function().substring(pci.slot().length())) + "/" + port.port();
  }

  private void reportRate(Port port, Reason reason, String whoRuns, Port reference) {
    String what =
        "has trained at %s, where %s at %s."
            .formatted(port.rateLabel(), whoRuns, reference.rateLabel());
    String ifMeant =
        " If it is meant to be slower, inspect the cluster with mode: Inspect, which compares each"
            + " port with its own rail.";
    report(port, reason, what, Reason.LinkRateLow.remedy() + ifMeant);
  }

  private void mtus(List<Port> comparable) {
    int largest = comparable.stream().mapToInt(Port::mtuBytes).max().orElseThrow();
    for (Port port : comparable) {
      if (port.mtuBytes() != 0 && port.mtuBytes() < largest) {
        String what =
            "has an MTU of %d where comparable ports have %d, so it spends more of its link on headers."
                .formatted(port.mtuBytes(), largest);
        report(port, Reason.MtuDiffers, what, PortRemedies.forMtu(largest));
      }
    }
  }

  private void noUsableGid(Port port) {
    if (!port.usesRoce() || port.gids() == null) {
      return;
    }
    // The process's own addresses are known only if the card was opened, which also gives limits.
    boolean ownsNoAddress = port.card().limits() != null && port.addresses().isEmpty();
    if (port.gids().isEmpty() || ownsNoAddress) {
      String why =
          port.gids().isEmpty()
              ? "its table is empty"
              : "no address in its table belongs to this network namespace";
      report(
          port,
          Reason.PortWithoutGid,
          "has no usable GID: %s. RoCE cannot send from it.".formatted(why),
          "Give its interface an IP address. In a pod, use the host's network or an attachment.");
    } else if (port.knownGids().allMatch(gid -> gid.address().isLinkLocalAddress())) {
      String what = "has only link-local GIDs, which cross no router and do not serve librdmacm.";
      report(port, Reason.PortWithoutGid, what, Reason.PortWithoutGid.remedy());
    }
  }

  private void report(Port port, Reason reason, String what, String remedy) {
    issues.add(new HostPort(host, port).onPort(reason, what).withRemedy(remedy));
  }
}
