package io.rdmabench.analysis.fabric;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingDouble;
import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;

import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.Port;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.function.Function;

/** Tells the {@link Host#kindOf kind} of port that forms the fabric from the other kinds. */
public final class PortKinds {
  /** With fewer ports than this, a kind that has no link may simply be a spare on each host. */
  private static final int MIN_UNLINKED_PORTS = 3;

  static final Comparator<Port> MOST_USABLE_FIRST =
      comparing((Port port) -> !port.canBeOpened())
          .thenComparing(port -> !port.isActive())
          .thenComparing(port -> port.usesRoce() && GidSelection.subnetOf(port).isEmpty())
          .thenComparing(port -> port.usesRoce() && port.addresses().isEmpty())
          .thenComparing(Port::isVirtualFunction);

  private PortKinds() {}

  /** The totals of one kind of port over all hosts. */
  private static final class Totals {
    final String name;
    final Port example;
    final DoubleSummaryStatistics linkRatesGbps = new DoubleSummaryStatistics();
    int ports;
    int cards;

    /** The hardware cards on which no port, of any kind, has a link. */
    int unlinkedCards;

    Totals(String name, Port example) {
      this.name = name;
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
  public static Optional<String> best(List<Host> hosts, Function<Host, List<Port>> portsOf) {
    var kinds = new TreeMap<String, Totals>();
    hosts.forEach(host -> addHost(host, onePerPhysicalPort(portsOf.apply(host)), kinds));
    int minPorts = Math.min(hosts.size() + 1, MIN_UNLINKED_PORTS);
    Optional<Totals> linked =
        kinds.values().stream()
            .filter(kind -> kind.gbps() > 0)
            .max(comparingDouble(Totals::gbps).thenComparing(kind -> kind.example.isInfiniBand()));
    return kinds.values().stream()
        .filter(kind -> kind.gbps() == 0)
        .filter(
            kind -> linked.isEmpty() || (kind.ports >= minPorts && kind.outnumbers(linked.get())))
        .max(comparingInt(kind -> kind.unlinkedCards))
        .or(() -> linked)
        .map(kind -> kind.name);
  }

  /**
   * One function of each physical port that carries users' traffic: the physical one, unless a
   * virtual one is more usable.
   */
  static List<Port> onePerPhysicalPort(List<Port> ports) {
    var best = new LinkedHashMap<String, Port>();
    for (Port port : ports) {
      if (port.carriesUserTraffic()) {
        best.merge(port.physicalPort(), port, BinaryOperator.minBy(MOST_USABLE_FIRST));
      }
    }
    return List.copyOf(best.values());
  }

  static boolean cardHasLink(Port port, List<Port> portsOfHost) {
    return portsOfHost.stream()
        .anyMatch(other -> other.hasLink() && other.slot().equals(port.slot()));
  }

  private static void addHost(Host host, List<Port> ports, Map<String, Totals> kinds) {
    for (List<Port> card : ports.stream().collect(groupingBy(Port::slot)).values()) {
      var kindsOnCard = new HashSet<String>();
      for (Port port : card) {
        Totals totals = kinds.computeIfAbsent(host.kindOf(port), name -> new Totals(name, port));
        boolean software = totals.example.card().software();
        totals.ports++;
        if (port.hasLink()) {
          // These tiny rates rank any card above a software device, and either above no link.
          totals.linkRatesGbps.accept(
              software ? 1e-6 : requireNonNullElse(port.dataRateGbps(), 1e-3));
        }
        if (kindsOnCard.add(totals.name)) {
          totals.cards++;
          totals.unlinkedCards += software || cardHasLink(port, card) ? 0 : 1;
        }
      }
    }
  }
}
