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
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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
  private final Map<String, String> chips = new HashMap<>();
  private final Map<String, Double> fastestGbpsByHost = new HashMap<>();
  private final Map<Kind, Map<LinkRate, Long>> ratesByKind = new HashMap<>();
  private final Map<Family, Map<LinkRate, Long>> ratesByFamily = new HashMap<>();

  private RateChecks(Cabling cabling) {
    this.cabling = cabling;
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
        .ifPresent(host -> fastestGbpsByHost.merge(host.host(), rate.dataGbps(), Math::max));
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

  /** Where a dump gives no device IDs, the fastest link of a switch shows its generation. */
  private String chipOf(TopologyNode node) {
    return chips.computeIfAbsent(
        node.id(),
        _ ->
            node.deviceId() != 0 || !node.isSwitch()
                ? node.kind() + " " + node.deviceId()
                : node.ports().stream()
                    .flatMap(port -> Stream.ofNullable(port.link()))
                    .map(LinkRate::speed)
                    .max(naturalOrder())
                    .toString());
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
    if (allowed.isEmpty() && usual.isEmpty()) {
      return Optional.empty();
    }
    LinkRate better = usual.or(() -> allowed).orElseThrow();
    Reason reason =
        isFallback(rate, better) && ofKind.same() <= Math.max(FEW, ofKind.faster())
            ? Reason.LinkDegraded
            : reasonFor(cable, ofKind, Tally.of(rate, requireNonNull(ratesByFamily.get(family))));
    String message =
        "%s runs at %s (%s).%s%s"
            .formatted(
                cable.label(),
                rate.label(),
                Figures.gbps(rate.dataGbps()),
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

  private Reason reasonFor(Cable cable, Tally ofKind, Tally ofFamily) {
    double gbps = requireNonNull(cable.link()).dataGbps();
    Optional<LinkRate> allowed = allowed(cable);
    boolean isBelowAllowed = allowed.filter(best -> best.dataGbps() > gbps).isPresent();
    boolean isFew = ofKind.same() <= FEW || ofKind.isRare();
    if (isSplit(cable.near()) || isSplit(cable.far())) {
      return Reason.UnevenFabric;
    } else if (isBelowAllowed && !mayBeHalfCard(cable, allowed.orElseThrow())) {
      return isFew ? Reason.LinkDegraded : Reason.LinkSlower;
    } else if (ofFamily.isRare()) {
      // A link that has all that its ends allow was set up so, or has a lesser card.
      return allowed.isPresent() && !isBelowAllowed ? Reason.LinkSlower : Reason.LinkDegraded;
    }
    boolean isOddOne = ofFamily.same() == 1 && (ofKind.isRare() || (isBelowAllowed && isFew));
    return isOddOne || standsOut(cable, ofFamily) ? Reason.LinkSlower : Reason.UnevenFabric;
  }

  /** Like hosts may have lesser cards, but then more than a few do, and on all of their ports. */
  private boolean standsOut(Cable cable, Tally ofFamily) {
    double gbps = requireNonNull(cable.link()).dataGbps();
    boolean hasFasterSibling =
        cabling
            .hostOf(cable.near().node())
            .filter(host -> fastestGbpsByHost.getOrDefault(host.host(), 0.0) > gbps)
            .isPresent();
    boolean isUnlikelyDesign = cable.joinsSwitches() || hasFasterSibling || ofFamily.same() == 1;
    return (isUnlikelyDesign ? 1 : MAX_HOSTS_PER_LESSER_CARD) * ofFamily.same()
        <= ofFamily.faster();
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
   * What a link falls back to when training fails. Only a plane of XDR is meant to have one lane.
   */
  private static boolean isFallback(LinkRate rate, LinkRate better) {
    return (rate.lanes() == 1 && better.lanes() > 1 && rate.speed() != Speed.XDR)
        || (rate.speed() == Speed.SDR && better.speed().compareTo(Speed.DDR) > 0);
  }

  /** An HDR100 or NDR200 card offers the full width and the full speed, but not both at once. */
  private static boolean mayBeHalfCard(Cable cable, LinkRate allowed) {
    return !cable.joinsSwitches()
        && allowed.speed().compareTo(Speed.HDR) >= 0
        && 2 * requireNonNull(cable.link()).dataGbps() >= allowed.dataGbps();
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
