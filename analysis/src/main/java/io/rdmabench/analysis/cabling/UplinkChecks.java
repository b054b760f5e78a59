package io.rdmabench.analysis.cabling;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Finding.Hardware;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.host.Counter;
import io.rdmabench.model.topology.TopologyPort;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Finds the switches that have fewer uplinks than like switches, and the ports that lack them. */
final class UplinkChecks {
  /** So few cables may fail evenly towards every spine by chance. */
  private static final int MAX_EVEN_LOSS = 2;

  private final Cabling cabling;
  private final int usual;

  /** Those of the like switches that have the usual number. */
  private final List<Uplinked> complete;

  /** How most of those share their uplinks among the switches above, if they do so evenly. */
  private final Map<String, Long> usualSpread;

  private UplinkChecks(Cabling cabling, List<Uplinked> alike) {
    this.cabling = cabling;
    // One with nothing below it may be a spare, or stand in another tier than it seems to.
    List<Uplinked> used = alike.stream().filter(each -> !each.downlinks().isEmpty()).toList();
    usual = usualCount(used);
    complete = used.stream().filter(each -> each.uplinks().size() == usual).toList();
    List<Map<String, Long>> spreads =
        complete.stream().filter(Uplinked::isEven).map(Uplinked::uplinksByPeer).toList();
    usualSpread =
        Votes.commonest(spreads.stream())
            .filter(spread -> 2 * Collections.frequency(spreads, spread) > complete.size())
            .orElse(Map.of());
  }

  static List<CableIssue> of(Cabling cabling) {
    var issues = new ArrayList<CableIssue>();
    for (List<Uplinked> alike : Uplinked.alikeIn(cabling.topology())) {
      Map<String, CableIssue> bySpine = SpineChecks.of(cabling, alike);
      issues.addAll(bySpine.values());
      var checks = new UplinkChecks(cabling, alike);
      // What a spine lacks is not held against each of its leaves as well.
      var elsewhere =
          new UplinkChecks(
              cabling, alike.stream().map(each -> each.without(bySpine.keySet())).toList());
      alike.stream()
          .filter(
              each ->
                  checks.lacksUplinks(each)
                      && elsewhere.lacksUplinks(each.without(bySpine.keySet())))
          .filter(each -> cabling.cablesOf(each.node()).anyMatch(cabling::matters))
          .forEach(each -> issues.add(checks.issueOf(each)));
    }
    return issues;
  }

  /** Most may have lost a cable, so each counts as the fullest even one that it could have been. */
  private static int usualCount(List<Uplinked> alike) {
    List<Map<String, Long>> spreads =
        alike.stream().filter(Uplinked::isEven).map(Uplinked::uplinksByPeer).distinct().toList();
    return Votes.usual(alike.stream().map(each -> fullCount(each, spreads)));
  }

  private static int fullCount(Uplinked each, List<Map<String, Long>> evenSpreads) {
    Map<String, Long> own = each.uplinksByPeer();
    return evenSpreads.stream()
        .filter(spread -> spread.keySet().containsAll(own.keySet()))
        .filter(
            spread ->
                own.values().stream().max(Long::compare).filter(spread::containsValue).isPresent())
        .mapToInt(spread -> spread.values().stream().mapToInt(Long::intValue).sum())
        .filter(count -> count < 2 * each.uplinks().size())
        .max()
        .orElse(each.uplinks().size());
  }

  /** Two uplinks that were swapped between leaves leave the count of each as it was. */
  private boolean lacksUplinks(Uplinked each) {
    int uplinks = each.uplinks().size();
    return uplinks < usual || (uplinks == usual && !usualSpread.isEmpty() && !each.isEven());
  }

  private CableIssue lopsided(Uplinked each) {
    String name = cabling.topology().nameOf(each.node());
    Map<String, Long> own = each.uplinksByPeer();
    Finding finding =
        Reason.UplinkMissing.about(
            Subject.RUN,
            "%s has as many uplinks as like switches, but fewer to %s and more to %s."
                .formatted(name, peersWithMore(usualSpread, own), peersWithMore(own, usualSpread)),
            "Unless that is meant, move the spare cables to the switches that lack them.");
    return new CableIssue(finding.at(name, null, null), name, 0);
  }

  private static String peersWithMore(Map<String, Long> spread, Map<String, Long> other) {
    return Words.list(
        spread.entrySet().stream()
            .filter(peer -> peer.getValue() > other.getOrDefault(peer.getKey(), 0L))
            .map(Map.Entry::getKey)
            .sorted(Words.NATURAL_ORDER)
            .toList());
  }

  private CableIssue issueOf(Uplinked lacking) {
    String name = cabling.topology().nameOf(lacking.node());
    int uplinks = lacking.uplinks().size();
    if (uplinks == usual) {
      return lopsided(lacking);
    }
    String fact =
        "%s has %s, and %d like %s %d."
            .formatted(
                name,
                Figures.count(uplinks, "uplink"),
                complete.size(),
                complete.size() == 1 ? "switch has" : "switches have",
                usual);
    if (looksMeant(lacking)) {
      return new CableIssue(
          Reason.UnevenFabric.about(Subject.RUN, fact, "If it should have as many, add the cables.")
              .at(name, null, null),
          "%s (%d)".formatted(name, uplinks),
          usual - uplinks);
    }
    List<String> ports = emptyPorts(lacking);
    List<String> peers = lackingPeers(lacking, ports);
    String guess =
        ports.isEmpty()
            ? ""
            : " The missing %s probably %s %s."
                .formatted(
                    ports.size() == 1 ? "one is" : "ones are",
                    ports.size() == 1 ? "that of port" : "those of ports",
                    Words.list(ports, 16));
    String towards =
        peers.isEmpty()
            ? ""
            : " It has fewer cables than they to %s.".formatted(Words.list(peers, 4));
    return new CableIssue(
        Reason.UplinkMissing.about(Subject.RUN, fact + guess + towards)
            .at(
                name,
                ports.isEmpty() ? null : ports.getFirst(),
                peers.isEmpty() ? null : Hardware.ofFarEnd(peers.getFirst(), null)),
        "%s%s (%d)"
            .formatted(name, ports.isEmpty() ? "" : "[" + String.join(",", ports) + "]", uplinks),
        usual - uplinks);
  }

  /** Cables do not fail evenly towards every spine, and a leaf with few hosts needs few uplinks. */
  private boolean looksMeant(Uplinked lacking) {
    int uplinks = lacking.uplinks().size();
    int peers = lacking.uplinksByPeer().size();
    int usualPeers = Votes.usual(complete.stream().map(each -> each.uplinksByPeer().size()));
    long gbps = lacking.downlinkGbps();
    long usualGbps = Votes.usual(complete.stream().map(Uplinked::downlinkGbps));
    if (lacking.isEven() && peers > 1 && peers >= usualPeers) {
      return usual - uplinks > MAX_EVEN_LOSS || gbps < usualGbps;
    }
    boolean needsFew =
        gbps * usual <= usualGbps * uplinks || (lacking.isEven() && 2 * gbps <= usualGbps);
    return 2 * uplinks <= usual && usual - uplinks > 1 && needsFew;
  }

  /**
   * The free ports that most like switches use for uplinks, or else those that have lost a link.
   */
  private List<String> emptyPorts(Uplinked lacking) {
    Map<String, Long> users =
        Votes.count(
            complete.stream()
                .flatMap(each -> each.uplinks().stream())
                // Among its peers, each switch leaves out the port that the others use for it.
                .filter(cable -> cabling.topology().tierOf(cable.far().node()) > lacking.tier())
                .map(cable -> cable.near().port().name()));
    Set<String> downed =
        lacking.node().ports().stream()
            .filter(
                port ->
                    port.counters() != null && !port.counters().of(Counter.Kind.LinkFlap).isEmpty())
            .map(TopologyPort::name)
            .collect(toSet());
    Predicate<String> isUsual = port -> 2 * users.getOrDefault(port, 0L) >= complete.size();
    return Stream.concat(users.keySet().stream().filter(isUsual), downed.stream())
        .distinct()
        .filter(port -> cabling.isFree(lacking.node(), port))
        .sorted(
            comparing((String port) -> !isUsual.test(port))
                .thenComparing(port -> !downed.contains(port))
                .thenComparingLong(port -> -users.getOrDefault(port, 0L))
                .thenComparing(Words.NATURAL_ORDER))
        .limit(usual - lacking.uplinks().size())
        .sorted(Words.NATURAL_ORDER)
        .toList();
  }

  /**
   * The switches to which most like switches have more cables, starting with that of the first
   * port.
   */
  private List<String> lackingPeers(Uplinked lacking, List<String> ports) {
    Map<String, Long> own = lacking.uplinksByPeer();
    Optional<String> ofFirstPort =
        Votes.commonest(
            complete.stream()
                .flatMap(each -> each.uplinks().stream())
                .filter(cable -> ports.indexOf(cable.near().port().name()) == 0)
                .map(cable -> cable.far().nodeName()));
    return Votes.count(
            complete.stream()
                .flatMap(each -> each.uplinksByPeer().entrySet().stream())
                .filter(peer -> peer.getValue() > own.getOrDefault(peer.getKey(), 0L))
                .map(Map.Entry::getKey))
        .entrySet()
        .stream()
        .filter(peer -> 2 * peer.getValue() > complete.size())
        .map(Map.Entry::getKey)
        .filter(peer -> !peer.equals(cabling.topology().nameOf(lacking.node())))
        .sorted(
            comparing((String peer) -> !ofFirstPort.equals(Optional.of(peer)))
                .thenComparing(Words.NATURAL_ORDER))
        .toList();
  }
}
