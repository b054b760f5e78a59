package io.rdmabench.analysis.diagnose;

import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.analysis.fabric.PortStates;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.host.Counter;
import io.rdmabench.model.host.Counters;
import io.rdmabench.model.host.Gid;
import io.rdmabench.model.host.PortLink;
import io.rdmabench.model.workload.Endpoint;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/** What a port's link, addresses and flow control say. */
final class PortChecks {
  private PortChecks() {}

  static Stream<HostIssue> of(HostPort site) {
    return site.isActive()
        ? Stream.of(belowCard(site), bondMemberDown(site), roceV1(site), unknownCounters(site))
            .flatMap(Optional::stream)
        : Stream.empty();
  }

  /**
   * Among ports that send to one another. Where two ends disagree and neither is the usual one,
   * both are named.
   */
  static Stream<HostIssue> flowControl(List<HostPort> peers) {
    return Stream.concat(
        odd(
            peers,
            link ->
                Optional.ofNullable(link.pause())
                    .map(
                        pause ->
                            "global pause %s for receiving and %s for sending"
                                .formatted(onOrOff(pause.receive()), onOrOff(pause.transmit()))),
            "ethtool -a"),
        odd(
            peers,
            link ->
                Optional.ofNullable(link.pfcPriorities())
                    .map(
                        on ->
                            on.isEmpty()
                                ? "PFC off"
                                : "PFC on priority "
                                    + Words.list(on.stream().map(String::valueOf).toList())),
            "dcb pfc show dev"));
  }

  /** A pinned slot may hold version 1 on one node and version 2 on the next. */
  static Stream<HostIssue> mixedRoce(List<Endpoint> peers) {
    Optional<Endpoint> version2 =
        peers.stream().filter(end -> sends(end, Gid.Type.RoceV2)).findFirst();
    return version2.stream()
        .flatMap(
            other ->
                peers.stream()
                    .filter(end -> sends(end, Gid.Type.RoceV1))
                    .map(
                        end ->
                            HostIssue.onPort(
                                Reason.RoceV1,
                                end,
                                "sends RoCE v1 from GID slot %d, and %s sends v2. The two cannot reach each other."
                                    .formatted(requireNonNull(end.gid()).index(), other.label()),
                                "Leave gidIndex out, and the right slot is found on each node.")));
  }

  /** Counts from before the run, which may be years old. */
  static Optional<HostIssue> pastErrors(HostPort site) {
    var counts = new TreeMap<String, Long>();
    Optional.ofNullable(site.port().counters())
        .ifPresent(
            counters ->
                Stream.of(
                        Counter.Kind.BadCable,
                        Counter.Kind.Damage,
                        Counter.Kind.LinkFlap,
                        Counter.Kind.Loss,
                        Counter.Kind.Pcie)
                    .map(counters::of)
                    .forEach(counts::putAll));
    // An interface loses its carrier once or twice as it comes up.
    counts.remove("carrier_down_count");
    return Optional.of(counts)
        .filter(any -> !any.isEmpty())
        .map(
            _ ->
                site.onPort(
                    Reason.PastErrors,
                    "has counted errors since its counters were last cleared: %s. They may be long past."
                        .formatted(listed(counts)),
                    "Run a benchmark, which tells whether they still rise."));
  }

  static String listed(Map<String, ?> values) {
    return Words.list(
        values.entrySet().stream().map(value -> value.getKey() + " " + value.getValue()).toList());
  }

  static HostIssue unknownCounters(HostPort site, Map<String, Counters.UnknownCause> gaps) {
    return site.onPort(
        Reason.CounterUnknown,
        "has counters that tell nothing, so errors there would go unseen: %s."
            .formatted(
                Words.list(
                    gaps.entrySet().stream()
                        .map(
                            gap ->
                                "%s (%s)"
                                    .formatted(
                                        gap.getKey(),
                                        gap.getValue().name().toLowerCase(Locale.ROOT)))
                        .toList())),
        gaps.containsValue(Counters.UnknownCause.Saturated)
            ? "Note the saturated ones, which stand for many errors, and clear them with perfquery"
                + " -R."
            : "Read them on the switch's port, or in a virtual machine, on its host.");
  }

  private static Optional<HostIssue> unknownCounters(HostPort site) {
    return Optional.ofNullable(site.port().counters())
        .map(Counters::unknown)
        .filter(gaps -> !gaps.isEmpty())
        .map(gaps -> unknownCounters(site, gaps));
  }

  private static Optional<HostIssue> belowCard(HostPort site) {
    PortLink link = site.port().link();
    if (link == null || link.speed() == null || link.lanes() == null) {
      return Optional.empty();
    }
    String trained =
        "runs at %dX %s, %s"
            .formatted(
                link.lanes(),
                link.speed(),
                Figures.gbps(requireNonNull(site.port().dataRateGbps())));
    if (link.lanes() == 1) {
      return Optional.of(
          site.onPort(
              Reason.LinkBelowCard,
              trained + ": on one lane, where an InfiniBand port has four.",
              "Reseat or replace its cable, and check the width of its switch port."));
    }
    return Optional.ofNullable(link.ableSpeed())
        .filter(able -> able.compareTo(link.speed()) > 0)
        .map(
            able ->
                site.onPort(
                    Reason.LinkBelowCard,
                    "%s, and its card can do %s or better.".formatted(trained, able),
                    "Check that its cable and its switch port are made for %s.".formatted(able)));
  }

  private static Optional<HostIssue> bondMemberDown(HostPort site) {
    return site.port()
        .bond()
        .filter(bond -> !bond.membersDown().isEmpty())
        .map(
            bond ->
                site.onPort(
                    Reason.BondMemberDown,
                    "is on a bond that has no link on %s, and so less bandwidth or nothing to fail over to."
                        .formatted(Words.list(bond.membersDown())),
                    PortStates.BOND_REMEDY));
  }

  private static Optional<HostIssue> roceV1(HostPort site) {
    Set<Gid.Type> types = site.port().knownGids().map(Gid::type).collect(toSet());
    return Optional.of(site)
        .filter(_ -> site.port().usesRoce() && types.equals(Set.of(Gid.Type.RoceV1)))
        .map(
            _ ->
                site.onPort(
                    Reason.RoceV1,
                    "has only RoCE v1 GIDs, which cross no router and cannot reach a peer that"
                        + " sends v2.",
                    "Enable RoCE v2 in its driver or firmware, or keep its peers on v1 in one"
                        + " subnet."));
  }

  private static Stream<HostIssue> odd(
      List<HostPort> peers, Function<PortLink, Optional<String>> setting, String command) {
    var bySetting = new TreeMap<String, List<HostPort>>();
    peers.forEach(
        site ->
            Optional.ofNullable(site.port().link())
                .flatMap(setting)
                .ifPresent(
                    words -> bySetting.computeIfAbsent(words, _ -> new ArrayList<>()).add(site)));
    return bySetting.entrySet().stream()
        .flatMap(
            own ->
                bySetting.entrySet().stream()
                    .filter(
                        other ->
                            !other.getKey().equals(own.getKey())
                                && other.getValue().size() >= own.getValue().size())
                    .max(comparingInt(other -> other.getValue().size()))
                    .stream()
                    .flatMap(
                        usual ->
                            own.getValue().stream()
                                .map(
                                    site ->
                                        site.onPort(
                                            Reason.FlowControlDiffers,
                                            "has %s, where %s has %s. An end that is not held back loses packets under load."
                                                .formatted(
                                                    own.getKey(),
                                                    usual.getValue().getFirst().cardName(),
                                                    usual.getKey()),
                                            "Give both ends and the switches between them the same setting; %s INTERFACE shows it."
                                                .formatted(command)))));
  }

  private static boolean sends(Endpoint end, Gid.Type type) {
    return end.gid() != null && end.gid().type() == type;
  }

  private static String onOrOff(boolean on) {
    return on ? "on" : "off";
  }
}
