package io.rdmabench.analysis.fabric;

import static java.util.Comparator.comparingDouble;
import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;

import io.rdmabench.model.host.Port;
import java.util.DoubleSummaryStatistics;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Tells the {@link Port#kind kind} of port that forms the fabric from the other kinds. */
public final class PortKinds {
  /** With fewer ports than this, a kind that has no link may simply be a spare on each host. */
  private static final int MIN_UNLINKED_PORTS = 3;

  private PortKinds() {}

  /** The totals of one kind of port over all hosts. */
  private static final class Totals {
    final Port example;
    final DoubleSummaryStatistics linkRatesGbps = new DoubleSummaryStatistics();
    int ports;
    int cards;

    /** The hardware cards on which no port, of any kind, has a link. */
    int unlinkedCards;

    Totals(Port example) {
      this.example = example;
    }

    /** A card with no link counts as one port of the average rate. */
    double gbps() {
      return linkRatesGbps.getSum() + unlinkedCards * linkRatesGbps.getAverage();
    }

    /**
     * Compares by the number of cards, because a port with no link has no rate. InfiniBand wins a
     * tie with Ethernet and never loses to it, because it is seldom used for management.
     */
    boolean outnumbers(Totals linked) {
      int lead = unlinkedCards - linked.cards;
      return example.linkLayer() == linked.example.linkLayer()
          ? lead > 0
          : example.isInfiniBand() && lead >= 0;
    }
  }

  /**
   * The kind whose links add up to the most bandwidth, unless a kind with several ports and no link
   * at all outnumbers it. A fabric that is down must not pass on its management ports.
   */
  public static Optional<String> best(List<List<Port>> portsOfEachHost) {
    var kinds = new TreeMap<String, Totals>();
    portsOfEachHost.forEach(ports -> addHost(ports, kinds));
    int minPorts = Math.min(portsOfEachHost.size() + 1, MIN_UNLINKED_PORTS);
    Optional<Totals> linked =
        kinds.values().stream().filter(kind -> kind.gbps() > 0).max(comparingDouble(Totals::gbps));
    return kinds.values().stream()
        .filter(kind -> kind.gbps() == 0)
        .filter(
            kind -> linked.isEmpty() || (kind.ports >= minPorts && kind.outnumbers(linked.get())))
        .max(comparingInt(kind -> kind.unlinkedCards))
        .or(() -> linked)
        .map(kind -> kind.example.kind());
  }

  static boolean cardHasLink(Port port, List<Port> portsOfHost) {
    return portsOfHost.stream()
        .anyMatch(other -> other.hasLink() && other.slot().equals(port.slot()));
  }

  private static void addHost(List<Port> ports, Map<String, Totals> kinds) {
    for (List<Port> card : ports.stream().collect(groupingBy(Port::slot)).values()) {
      var kindsOnCard = new HashSet<String>();
      for (Port port : card) {
        Totals totals = kinds.computeIfAbsent(port.kind(), _ -> new Totals(port));
        boolean software = totals.example.card().software();
        totals.ports++;
        if (port.hasLink()) {
          // These tiny rates rank any card above a software device, and either above no link.
          totals.linkRatesGbps.accept(
              software ? 1e-6 : requireNonNullElse(port.dataRateGbps(), 1e-3));
        }
        if (kindsOnCard.add(port.kind())) {
          totals.cards++;
          totals.unlinkedCards += software || cardHasLink(port, card) ? 0 : 1;
        }
      }
    }
  }
}
