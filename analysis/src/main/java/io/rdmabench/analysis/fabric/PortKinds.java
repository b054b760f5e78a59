package io.rdmabench.analysis.fabric;

import static java.util.Comparator.comparingDouble;
import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;

import io.rdmabench.model.host.Pci;
import io.rdmabench.model.host.Port;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Tells the kind of port that a cluster computes over from its management and spare ports. */
public final class PortKinds {
  /** Two hosts that each have one dark port may simply have a spare. */
  private static final int MANY_DARK_PORTS = 3;

  private PortKinds() {}

  /**
   * The ports of one kind on one card.
   *
   * @param dark whether no port of that card, of any kind, has a link
   */
  private record Share(List<Port> ports, boolean dark) {}

  private record Kind(String name, List<Share> cards) {
    Stream<Port> ports() {
      return cards.stream().flatMap(card -> card.ports().stream());
    }

    List<Share> darkCards() {
      return cards.stream().filter(card -> card.dark() && !isSoftware()).toList();
    }

    /** A dark card counts as one port of its like. A card always beats a software device. */
    double gbps() {
      DoubleSummaryStatistics rates =
          ports()
              .filter(PortKinds::hasLink)
              .mapToDouble(
                  port -> isSoftware() ? 1e-6 : requireNonNullElse(port.dataRateGbps(), 1e-3))
              .summaryStatistics();
      return rates.getSum() + darkCards().size() * rates.getAverage();
    }

    /**
     * A port with no link tells no rate, so cards are counted. InfiniBand is seldom there for
     * management, and Ethernet often is.
     */
    boolean outnumbers(Kind linked) {
      int lead = darkCards().size() - linked.cards().size();
      return isInfiniBand() == linked.isInfiniBand() ? lead > 0 : isInfiniBand() && lead >= 0;
    }

    private boolean isInfiniBand() {
      return cards.getFirst().ports().getFirst().linkLayer() == Port.LinkLayer.InfiniBand;
    }

    private boolean isSoftware() {
      return cards.getFirst().ports().getFirst().card().software();
    }
  }

  public static String of(Port port) {
    return port.card().model() + " " + port.linkLayer();
  }

  /** Whether its cable leads somewhere, even if no subnet manager has made it active. */
  public static boolean hasLink(Port port) {
    return switch (port.state()) {
      case Initializing, Armed, Active -> true;
      case Down, Unknown -> false;
    };
  }

  /**
   * The kind whose links add up to most bandwidth, unless one with several ports and no link at all
   * outnumbers it: a fabric that is down must not pass on its management ports.
   */
  public static Optional<String> best(List<List<Port>> portsOfEachHost) {
    List<Kind> kinds =
        portsOfEachHost.stream()
            .flatMap(PortKinds::shares)
            .collect(
                groupingBy(card -> of(card.ports().getFirst()), TreeMap::new, Collectors.toList()))
            .entrySet()
            .stream()
            .map(kind -> new Kind(kind.getKey(), kind.getValue()))
            .toList();
    int several = Math.min(portsOfEachHost.size() + 1, MANY_DARK_PORTS);
    Optional<Kind> linked =
        kinds.stream().filter(kind -> kind.gbps() > 0).max(comparingDouble(Kind::gbps));
    return kinds.stream()
        .filter(kind -> kind.gbps() == 0)
        .filter(
            kind ->
                linked.isEmpty()
                    || (kind.ports().count() >= several && kind.outnumbers(linked.get())))
        .max(comparingInt(kind -> kind.darkCards().size()))
        .or(() -> linked)
        .map(Kind::name);
  }

  /** What the ports of one card have in common, within their host. */
  static String slotOf(Port port) {
    Pci pci = port.card().pci();
    return pci == null ? port.device() : pci.slot();
  }

  static boolean isOnDarkCard(Port port, List<Port> ofHost) {
    return ofHost.stream().noneMatch(other -> hasLink(other) && slotOf(other).equals(slotOf(port)));
  }

  private static Stream<Share> shares(List<Port> ofHost) {
    return ofHost.stream().collect(groupingBy(PortKinds::slotOf)).values().stream()
        .flatMap(
            card ->
                card.stream().collect(groupingBy(PortKinds::of)).values().stream()
                    .map(alike -> new Share(alike, isOnDarkCard(alike.getFirst(), card))));
  }
}
