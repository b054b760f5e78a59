package io.rdmabench.analysis.cabling;

import static java.util.Comparator.naturalOrder;
import static java.util.Objects.requireNonNull;

import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.host.PortLink.Speed;
import io.rdmabench.model.topology.Cable;
import io.rdmabench.model.topology.CableEnd;
import io.rdmabench.model.topology.LinkRate;
import io.rdmabench.model.topology.Topology;
import io.rdmabench.model.topology.TopologyNode;
import java.util.Collections;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the links that are narrower or slower than others of their kind, or than they could be. */
final class RateChecks {
  /** So many alike may be chance. More are a design, unless they are a tiny share. */
  private static final int FEW = 3;

  private static final int LINKS_PER_FAULT = 50;
  private static final int MAX_HOSTS_PER_LESSER_CARD = 10;

  /** A port that offers 8X or 12X is still meant for cables of 4X. */
  private static final int USUAL_LANES = 4;

  /** A switch that is set up for split cables shows twice its 40 or 64 ports. */
  private static final int MIN_PORTS_OF_SPLIT_SWITCH = 80;

  /** How a managed Mellanox switch describes itself: {@code MF0;NAME:MODEL/MODULE}. */
  private static final Pattern MANAGED = Pattern.compile("^MF\\d+;[^:]+:([^/]*)/.*");

  private record Kind(int nearTier, String nearChip, int farTier, String farChip) {}

  /** The links of one kind that belong to the same device of like hosts. */
  private record Family(Kind kind, String name) {}

  /** How many of some links have a given rate, and how many a higher one. */
  private record Tally(long same, long faster) {
    static Tally of(LinkRate rate, Map<LinkRate, Long> counts) {
      return new Tally(
          counts.getOrDefault(rate, 0L),
          counts.entrySet().stream()
              .filter(each -> each.getKey().dataGbps() > rate.dataGbps())
              .mapToLong(Map.Entry::getValue)
              .sum());
    }

    boolean isRare() {
      return FEW * same <= faster && same <= Math.max(FEW, faster / LINKS_PER_FAULT);
    }
  }

  private final Cabling cabling;
  private final Map<String, Speed> topSpeedsByModel = new HashMap<>();
  private final Map<String, String> chips = new HashMap<>();
  private final Map<String, DoubleSummaryStatistics> gbpsByHost = new HashMap<>();
  private final Map<String, Set<String>> hostsByFamily = new HashMap<>();
  private final Map<Kind, Map<LinkRate, Long>> ratesByKind = new HashMap<>();
  private final Map<Family, Map<LinkRate, Long>> ratesByFamily = new HashMap<>();

  private RateChecks(Cabling cabling) {
    this.cabling = cabling;
    for (TopologyNode node : cabling.topology().switches().toList()) {
      ratesAt(node)
          .forEach(
              rate ->
                  topSpeedsByModel.merge(
                      modelOf(node), rate.speed(), BinaryOperator.maxBy(naturalOrder())));
    }
  }

  static List<CableIssue> of(Cabling cabling) {
    var checks = new RateChecks(cabling);
    List<Cable> rated = cabling.cables().stream().filter(cable -> cable.link() != null).toList();
    rated.forEach(checks::count);
    return rated.stream()
        .filter(cabling::matters)
        .flatMap(cable -> checks.issueOf(cable).stream())
        .toList();
  }

  private void count(Cable cable) {
    LinkRate rate = requireNonNull(cable.link());
    Family family = familyOf(cable);
    ratesByKind.computeIfAbsent(family.kind(), _ -> new HashMap<>()).merge(rate, 1L, Long::sum);
    ratesByFamily.computeIfAbsent(family, _ -> new HashMap<>()).merge(rate, 1L, Long::sum);
    cabling
        .hostOf(cable.near().node())
        .ifPresent(
            host -> {
              gbpsByHost
                  .computeIfAbsent(host.host(), _ -> new DoubleSummaryStatistics())
                  .accept(rate.dataGbps());
              hostsByFamily.computeIfAbsent(host.family(), _ -> new HashSet<>()).add(host.host());
            });
  }

  private Family familyOf(Cable cable) {
    TopologyNode near = cable.near().node();
    TopologyNode far = cable.far().node();
    Topology topology = cabling.topology();
    return new Family(
        new Kind(topology.tierOf(near), chipOf(near), topology.tierOf(far), chipOf(far)),
        cabling
            .hostOf(near)
            .map(host -> host.family() + " " + host.device() + " " + cable.near().port().name())
            .orElse(near.isSwitch() ? "" : near.description()));
  }

  /** Where a dump gives no device IDs, the fastest link of a model shows its generation. */
  private String chipOf(TopologyNode node) {
    return chips.computeIfAbsent(
        node.id(),
        _ ->
            node.deviceId() != 0 || !node.isSwitch()
                ? node.kind() + " " + node.deviceId()
                : String.valueOf(topSpeedsByModel.get(modelOf(node))));
  }

  /** An unmanaged switch has its model as its description, until it is given a name. */
  private static String modelOf(TopologyNode node) {
    return MANAGED.matcher(node.description()).replaceFirst("$1");
  }

  private static Stream<LinkRate> ratesAt(TopologyNode node) {
    return node.ports().stream().flatMap(port -> Stream.ofNullable(port.link()));
  }

  private Optional<CableIssue> issueOf(Cable cable) {
    LinkRate rate = requireNonNull(cable.link());
    Family family = familyOf(cable);
    Map<LinkRate, Long> rates = requireNonNull(ratesByKind.get(family.kind()));
    Tally ofKind = Tally.of(rate, rates);
    Optional<LinkRate> allowed = allowed(cable).filter(best -> best.dataGbps() > rate.dataGbps());
    Optional<LinkRate> usual =
        rates.keySet().stream()
            .filter(other -> other.dataGbps() > rate.dataGbps())
            .max(
                Comparator.<LinkRate>comparingLong(other -> rates.getOrDefault(other, 0L))
                    .thenComparingDouble(LinkRate::dataGbps));
    Optional<LinkRate> beforeFallback = beforeFallback(cable, usual.or(() -> allowed));
    if (allowed.isEmpty() && usual.isEmpty() && beforeFallback.isEmpty()) {
      return Optional.empty();
    }
    LinkRate better = usual.or(() -> allowed).or(() -> beforeFallback).orElseThrow();
    Reason reason =
        beforeFallback.isPresent()
                && (rate.lanes() == 1 || ofKind.same() <= Math.max(FEW, ofKind.faster()))
            ? Reason.LinkDegraded
            : reasonFor(cable, better, ofKind);
    String message =
        "%s runs at %s (%s)%s.%s%s"
            .formatted(
                cable.label(),
                rate.label(),
                Figures.gbps(rate.dataGbps()),
                allowed.isEmpty() && usual.isEmpty() ? ", as a link does that failed to train" : "",
                allowed.map(best -> " Both ends allow %s.".formatted(best.label())).orElse(""),
                usual
                    .map(
                        other ->
                            " The rate is %s on %s of its kind."
                                .formatted(
                                    other.label(),
                                    Figures.count(rates.getOrDefault(other, 0L), "link")))
                    .orElse(""));
    return Optional.of(
        new CableIssue(
            cabling.about(cable, reason, message),
            "%s (%s)".formatted(cable.label(), rate.label()),
            better.dataGbps() / rate.dataGbps()));
  }

  private Reason reasonFor(Cable cable, LinkRate better, Tally ofKind) {
    LinkRate rate = requireNonNull(cable.link());
    Map<LinkRate, Long> ratesOfFamily = requireNonNull(ratesByFamily.get(familyOf(cable)));
    Tally ofFamily = Tally.of(rate, ratesOfFamily);
    Optional<LinkRate> allowed = allowed(cable);
    boolean isBelowAllowed = allowed.filter(best -> best.dataGbps() > rate.dataGbps()).isPresent();
    boolean isFew = ofKind.same() <= FEW || ofKind.isRare();
    if (isMeantSplit(cable, ratesOfFamily.keySet())) {
      return Reason.UnevenFabric;
    } else if (isBelowAllowed && !mayBeHalfCard(cable, allowed.orElseThrow())) {
      return isFew ? Reason.LinkDegraded : Reason.LinkSlower;
    } else if (ofFamily.isRare()) {
      // A link that has all that its ends allow was set up so, or has a lesser card.
      boolean mayBeMeant =
          (allowed.isPresent() && !isBelowAllowed) || mayBeLesserCard(cable, better);
      return mayBeMeant ? Reason.LinkSlower : Reason.LinkDegraded;
    }
    boolean isOddOne = ofFamily.same() == 1 && (ofKind.isRare() || (isBelowAllowed && isFew));
    return isOddOne || standsOut(cable, better, ofFamily) ? Reason.LinkSlower : Reason.UnevenFabric;
  }

  /** Like hosts may have cards of half the rate, but then more than a few do, and on all ports. */
  private boolean standsOut(Cable cable, LinkRate better, Tally ofFamily) {
    if (2 * requireNonNull(cable.link()).dataGbps() < better.dataGbps()) {
      return true;
    } else if (hasFasterSibling(cable)) {
      return ofFamily.faster() > 0 || mostLikeHostsAreFaster(cable);
    }
    boolean isUnlikelyDesign = cable.joinsSwitches() || ofFamily.same() == 1;
    return (isUnlikelyDesign ? 1 : MAX_HOSTS_PER_LESSER_CARD) * ofFamily.same()
        <= ofFamily.faster();
  }

  private boolean hasFasterSibling(Cable cable) {
    double gbps = requireNonNull(cable.link()).dataGbps();
    return cabling
        .hostOf(cable.near().node())
        .filter(host -> gbpsOf(host.host()).getMax() > gbps)
        .isPresent();
  }

  /** On all of their ports, whatever they call their devices. */
  private boolean mostLikeHostsAreFaster(Cable cable) {
    double gbps = requireNonNull(cable.link()).dataGbps();
    String family = cabling.hostOf(cable.near().node()).orElseThrow().family();
    Set<String> hosts = requireNonNull(hostsByFamily.get(family));
    return 2 * hosts.stream().filter(host -> gbpsOf(host).getMin() > gbps).count() > hosts.size();
  }

  private DoubleSummaryStatistics gbpsOf(String host) {
    return requireNonNull(gbpsByHost.get(host));
  }

  /** Where a dump gives no device IDs, a card may be of any generation. */
  private boolean mayBeLesserCard(Cable cable, LinkRate better) {
    boolean isUnknownCard = !cable.joinsSwitches() && cable.near().node().deviceId() == 0;
    return (isUnknownCard || mayBeHalfCard(cable, better)) && !hasFasterSibling(cable);
  }

  /** The best that both ends are set to accept, if that is known. */
  private static Optional<LinkRate> allowed(Cable cable) {
    LinkRate near = cable.near().port().enabled();
    LinkRate far = cable.far().port().enabled();
    return near == null || far == null
        ? Optional.empty()
        : Optional.of(
            new LinkRate(
                Math.min(USUAL_LANES, Math.min(near.lanes(), far.lanes())),
                Collections.min(List.of(near.speed(), far.speed()))));
  }

  /**
   * What a link would run at, if it has what is left when training fails: one lane, which only a
   * plane of XDR is meant to have, or SDR among later generations.
   */
  private static Optional<LinkRate> beforeFallback(Cable cable, Optional<LinkRate> better) {
    LinkRate rate = requireNonNull(cable.link());
    if (rate.lanes() == 1 && rate.speed() != Speed.XDR) {
      return Optional.of(new LinkRate(USUAL_LANES, rate.speed()));
    } else if (rate.speed() != Speed.SDR) {
      return Optional.empty();
    }
    return Stream.of(better.stream(), ratesAt(cable.near().node()), ratesAt(cable.far().node()))
        .flatMap(rates -> rates)
        .filter(other -> other.speed().compareTo(Speed.DDR) > 0)
        .findFirst();
  }

  /** An HDR100 or NDR200 card offers the full width and the full speed, but not both at once. */
  private static boolean mayBeHalfCard(Cable cable, LinkRate full) {
    return !cable.joinsSwitches()
        && full.lanes() >= USUAL_LANES
        && full.speed().compareTo(Speed.HDR) >= 0
        && 2 * requireNonNull(cable.link()).dataGbps() >= full.dataGbps();
  }

  /** A split explains a link's width, and not its speed. Split cables came with HDR. */
  private boolean isMeantSplit(Cable cable, Set<LinkRate> ratesOfFamily) {
    LinkRate rate = requireNonNull(cable.link());
    return (isSplit(cable.near()) || isSplit(cable.far()))
        && rate.speed().compareTo(Speed.HDR) >= 0
        && Stream.concat(
                allowed(cable).stream(),
                ratesOfFamily.stream().filter(other -> other.lanes() == rate.lanes()))
            .allMatch(other -> other.speed().compareTo(rate.speed()) <= 0);
  }

  /** The two halves of a split port have an odd number and the next, and two lanes each. */
  private boolean isSplit(CableEnd end) {
    if (end.node().portCount() < MIN_PORTS_OF_SPLIT_SWITCH
        || !end.port().name().matches("\\d{1,3}")) {
      return false;
    }
    int number = Integer.parseInt(end.port().name());
    String otherHalf = Integer.toString(number % 2 == 1 ? number + 1 : number - 1);
    LinkRate rate = end.port().link();
    return rate != null
        && rate.lanes() == 2
        && cabling
            .topology()
            .end(end.node().id(), otherHalf)
            .filter(other -> rate.equals(other.port().link()))
            .isPresent();
  }
}
