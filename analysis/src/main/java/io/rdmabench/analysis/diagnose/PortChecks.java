package io.rdmabench.analysis.diagnose;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.host.Counter;
import io.rdmabench.model.host.Counters;
import io.rdmabench.model.host.Gid;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.host.PortCable;
import io.rdmabench.model.host.PortLink;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;

/** The checks of one port: its link, its GIDs and its counters. */
record PortChecks(HostPort at, List<HostIssue> issues) {
  /** Runs on active ports, in benchmarks and inspections. */
  void run() {
    linkBelowCard();
    bondMemberDown();
    at.port().cables().forEach(this::opticalPowerLow);
    onlyRoceV1();
    sharedSubnet();
    Counters counters = at.port().counters();
    if (counters != null && !counters.unknown().isEmpty()) {
      issues.add(unknownCounters(at, counters.unknown()));
    }
  }

  private void linkBelowCard() {
    PortLink link = at.port().link();
    if (link == null || link.speed() == null || link.lanes() == null) {
      return;
    }
    String trained =
        "runs at %dX %s, %s"
            .formatted(link.lanes(), link.speed(), Figures.gbps(at.port().rateOrZeroGbps()));
    PortLink.Speed max = link.ableSpeed();
    if (link.lanes() == 1) {
      String what = trained + ": on one lane, where an InfiniBand port has four.";
      String remedy = "Reseat or replace its cable, and check the width of its switch port.";
      issues.add(at.onPort(Reason.LinkBelowCard, what).withRemedy(remedy));
    } else if (max != null && max.compareTo(link.speed()) > 0) {
      String what = "%s, and its card can do %s or better.".formatted(trained, max);
      String remedy = "Check that its cable and its switch port are made for %s.".formatted(max);
      issues.add(at.onPort(Reason.LinkBelowCard, what).withRemedy(remedy));
    }
  }

  private void bondMemberDown() {
    List<String> down = at.port().bondMembersDown();
    if (!down.isEmpty()) {
      String what =
          "is on a bond that has no working link on %s, and so less bandwidth or nothing to fail over to."
              .formatted(Words.list(down));
      issues.add(at.onPort(Reason.BondMemberDown, what));
    }
  }

  private void opticalPowerLow(PortCable cable) {
    PortCable.Transceiver module = cable.module();
    if (module == null || at.port().bondMembersDown().contains(cable.networkInterface())) {
      return;
    }
    SortedMap<Integer, Double> weak = module.weakLanesDbm();
    if (!weak.isEmpty()) {
      String what =
          "receives too little light on %s: %s, where its module warns below %s dBm. That may cause errors, or take the link down."
              .formatted(
                  cable.networkInterface(),
                  Words.list(
                      weak.entrySet().stream()
                          .map(
                              lane ->
                                  "%s dBm on lane %d"
                                      .formatted(Figures.number(lane.getValue()), lane.getKey()))
                          .toList()),
                  Figures.number(requireNonNull(module.minReceiveDbm())));
      issues.add(at.onPort(Reason.OpticalPowerLow, what));
    }
  }

  private void onlyRoceV1() {
    Set<Gid.Type> types = at.port().knownGids().map(Gid::type).collect(toSet());
    if (at.port().usesRoce() && types.equals(Set.of(Gid.Type.RoceV1))) {
      String what =
          "has only RoCE v1 GIDs, which cross no router and cannot reach a peer that sends v2.";
      issues.add(at.onPort(Reason.RoceV1, what));
    }
  }

  private void sharedSubnet() {
    if (!at.port().usesRoce()) {
      return;
    }
    List<Port> sharing =
        at.host()
            .filterPorts(other -> other.usesRoce() && other.isActive() && sharesSubnet(other))
            .ports();
    if (sharing.stream().anyMatch(Port::unrestrictedArp)) {
      var labels = new TreeSet<>(Words.NATURAL_ORDER);
      labels.add(at.port().label());
      sharing.forEach(port -> labels.add(port.label()));
      String what =
          "has %s in one subnet, with default ARP settings and no source routing. Any of them may answer for another's address, and then gets that one's packets."
              .formatted(Words.list(labels));
      issues.add(new HostIssue(Reason.SharedSubnet, Subject.node(at.host().node()), what));
    }
  }

  /** Whether another port has an IPv4 address in this one's subnet, on another interface. */
  private boolean sharesSubnet(Port other) {
    return !other.label().equals(at.port().label())
        && at.port().addresses().stream()
            .filter(
                own -> !own.value().contains(":") && !other.hasAddressOn(own.networkInterface()))
            .anyMatch(own -> other.addresses().stream().anyMatch(own::sharesSubnetWith));
  }

  /** Runs only in inspections, on every port. A benchmark watches the counters rise instead. */
  void pastErrors() {
    Counters counters = at.port().counters();
    if (counters == null) {
      return;
    }
    var errors = new TreeMap<String, Long>();
    for (Counter.Kind kind : Counter.Kind.values()) {
      if (kind != Counter.Kind.Congestion && kind != Counter.Kind.ReceiverNotReady) {
        errors.putAll(counters.of(kind));
      }
    }
    // An interface loses its carrier once or twice as it comes up.
    errors.remove("carrier_down_count");
    if (!errors.isEmpty()) {
      String what =
          "has counted errors since its counters were last cleared: %s. They may be long past."
              .formatted(Words.list(errors, (name, count) -> name + " " + count));
      issues.add(at.onPort(Reason.PastErrors, what));
    }
  }

  static HostIssue unknownCounters(HostPort at, Map<String, Counters.UnknownCause> unknown) {
    String counters =
        Words.list(unknown, (name, why) -> name + " (" + why.name().toLowerCase(Locale.ROOT) + ")");
    String what =
        "has counters that tell nothing, so errors there would go unseen: %s.".formatted(counters);
    HostIssue issue = at.onPort(Reason.CounterUnknown, what);
    String clear =
        "Note the saturated ones, which stand for many errors. On InfiniBand, clear them with"
            + " perfquery -R.";
    return unknown.containsValue(Counters.UnknownCause.Saturated) ? issue.withRemedy(clear) : issue;
  }
}
