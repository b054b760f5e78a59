package io.rdmabench.analysis.judge;

import static java.util.Comparator.comparingDouble;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toCollection;

import io.rdmabench.analysis.fabric.Ceiling;
import io.rdmabench.analysis.fabric.Fabric;
import io.rdmabench.analysis.judge.Component.DirectedComponent;
import io.rdmabench.analysis.judge.Component.Way;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.results.Reading;
import io.rdmabench.analysis.results.WorkloadCriteria;
import io.rdmabench.crds.spec.Operation;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.workload.PortPair;
import io.rdmabench.model.workload.Settings;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One workload's readings, each held against the median of its like and against its absolute mark.
 */
public final class WorkloadGrader {
  /** With fewer readings than this, a median is just one low reading, and needs its retest. */
  private static final int MIN_FOR_A_MEDIAN = 3;

  private final int position;
  private final WorkloadCriteria bars;
  private final double leastShare;
  private final Map<Like, Standard> standards = new LinkedHashMap<>();
  private final List<SlowPair> lows = new ArrayList<>();
  private final List<SlowPair> lowOnce = new ArrayList<>();
  private final List<SlowPair> disturbed = new ArrayList<>();
  private final List<SlowPair> againstUnknownLink = new ArrayList<>();
  private final Map<DirectedComponent, Tally> tallies = new LinkedHashMap<>();

  /** What makes two links of one workload comparable. */
  record Like(@Nullable Ceiling ceiling, boolean acrossGroups, boolean acrossRails) {}

  /** The usual figure of a like. Where that itself misses the mark, the mark singles nobody out. */
  private record Standard(Reading median, int readings, boolean marksEach) {}

  /** How the links through one face fared. Only faces with a low link have one. */
  static final class Tally {
    final List<SlowPair> lows = new ArrayList<>();
    int goodLinks;
    int retestedLinks;
  }

  public WorkloadGrader(Plan plan, int position, WorkloadCriteria bars, List<Reading> readings) {
    this.position = position;
    this.bars = bars;
    leastShare =
        bars.isLatency() ? 1 / (1 + plan.latencyTolerance()) : 1 - plan.bandwidthTolerance();
    readings.stream()
        .filter(reading -> !reading.retest() && !reading.disturbed() && reading.problem() == null)
        .collect(
            groupingBy(
                reading -> likeOf(reading.link()),
                LinkedHashMap::new,
                toCollection(ArrayList::new)))
        .forEach((like, alike) -> standards.put(like, standardOf(alike)));

    Map<PortPair, List<Reading>> repeats =
        readings.stream()
            .filter(Reading::retest)
            .collect(groupingBy(Reading::link, LinkedHashMap::new, toCollection(ArrayList::new)));
    var goods = new ArrayList<Reading>();
    for (Reading reading : readings) {
      List<Reading> again = repeats.get(reading.link());
      if (again == null) {
        weigh(List.of(reading), goods);
      } else if (!reading.retest()) {
        again.add(reading);
      }
    }
    repeats.values().forEach(times -> weigh(times, goods));
    tally(goods, repeats.keySet());
  }

  int position() {
    return position;
  }

  WorkloadCriteria bars() {
    return bars;
  }

  List<SlowPair> lows() {
    return lows;
  }

  /** Links that were low at first, and good when measured again. */
  List<SlowPair> lowOnce() {
    return lowOnce;
  }

  /** Links that were low beside traffic that is not ours. They blame nobody, and clear nobody. */
  List<SlowPair> disturbed() {
    return disturbed;
  }

  List<SlowPair> againstUnknownLink() {
    return againstUnknownLink;
  }

  Map<DirectedComponent, Tally> tallies() {
    return tallies;
  }

  double share(double figure, double of) {
    return bars.isLatency() ? of / figure : figure / of;
  }

  Like likeOf(PortPair link) {
    Fabric fabric = bars.fabric();
    return new Like(
        bars.ceilingOf(link),
        !fabric.groupOf(link.client()).equals(fabric.groupOf(link.server())),
        !link.client().rail().equals(link.server().rail()));
  }

  /** The face of one end's port. Direction follows the data, so a read flows from the server. */
  DirectedComponent portFace(PortPair link, boolean client) {
    Settings settings = bars.workload().settings();
    boolean undirected =
        bars.isLatency()
            || settings.bidirectional()
            || settings.operation().isAtomic()
            || link.client().equals(link.server());
    return new DirectedComponent(
        Component.of(client ? link.client() : link.server()),
        undirected
            ? Way.EITHER
            : client == (settings.operation() == Operation.Read) ? Way.IN : Way.OUT);
  }

  /** All that a link passes through. */
  List<DirectedComponent> facesOf(PortPair link) {
    var faces = new LinkedHashSet<DirectedComponent>();
    boolean acrossGroups =
        !bars.fabric().groupOf(link.client()).equals(bars.fabric().groupOf(link.server()));
    for (DirectedComponent port : List.of(portFace(link, true), portFace(link, false))) {
      faces.add(port);
      faces.add(
          new DirectedComponent(
              new Component(Component.Kind.RAIL, "", port.part().rail()), Way.EITHER));
      if (acrossGroups) {
        faces.add(
            new DirectedComponent(
                new Component(
                    Component.Kind.GROUP,
                    bars.fabric().groupOf(port.part().port()),
                    port.part().rail()),
                port.way()));
      }
    }
    return List.copyOf(faces);
  }

  /** A fabric that is slow everywhere has no culprit. A missed expectation is reported as such. */
  Stream<Finding> slowEverywhere() {
    return standards.entrySet().stream()
        .filter(like -> !like.getValue().marksEach() && bars.limits().isEmpty())
        .map(
            like -> {
              Reading median = like.getValue().median();
              double ceilingGbps = bars.ceilingGbps(median.link()).orElseThrow();
              return Reason.SlowFabric.about(
                  Subject.RUN.inTest(bars.workload().test()),
                  "%s gives a median of %s over %d pairs%s: %s of the ceiling of %s, where %s is due."
                      .formatted(
                          bars.workload().label(),
                          Figures.gbps(median.figure()),
                          like.getValue().readings(),
                          like.getKey().acrossGroups() ? " between groups" : "",
                          Words.percent(median.figure() / ceilingGbps),
                          Figures.gbps(ceilingGbps),
                          Words.percent(WorkloadCriteria.MIN_SHARE_OF_CEILING)),
                  like.getKey().acrossGroups()
                      ? "Check the spine for oversubscription and for flows that collide;"
                          + " maxConcurrentPairs tells those from a fault."
                      : "Look at what all the pairs share: MTU, flow control and congestion"
                          + " settings, PCIe slots, BIOS and firmware.");
            });
  }

  private Standard standardOf(List<Reading> alike) {
    alike.sort(comparingDouble(reading -> -share(reading.figure(), 1)));
    int middle = (alike.size() - 1) / 2;
    // One slow node spoils four links of a ring. Among three nodes that takes the median with it,
    // and among four any other low reading does.
    Reading median =
        alike.get(Math.min(middle, alike.size() <= 6 ? 1 : alike.size() <= 8 ? 2 : middle));
    boolean few = alike.size() < MIN_FOR_A_MEDIAN && bars.limits().isEmpty();
    return new Standard(
        median,
        alike.size(),
        few
            || bars.threshold(median.link())
                .filter(due -> share(median.figure(), due) < 1)
                .isEmpty());
  }

  private void weigh(List<Reading> times, List<Reading> goods) {
    boolean retested = times.getFirst().retest();
    Reading best =
        Collections.max(
            times,
            comparingDouble(
                reading ->
                    reading.problem() != null
                        ? Double.POSITIVE_INFINITY
                        : share(reading.figure(), 1)));
    Optional<SlowPair> low = shortfall(best, retested);
    if (low.isPresent() && retested && best.problem() == null && lacksBar(best.link())) {
      againstUnknownLink.add(low.get());
      return;
    } else if (low.isPresent()) {
      (best.problem() == null && times.stream().anyMatch(Reading::disturbed) ? disturbed : lows)
          .add(low.get());
      return;
    }
    goods.add(best);
    times.stream()
        .filter(reading -> retested && !reading.retest())
        .forEach(first -> shortfall(first, false).ifPresent(lowOnce::add));
  }

  /** An opaque peer is held to our own port's ceiling, and its link may simply be slower. */
  private boolean lacksBar(PortPair link) {
    return bars.limits().isEmpty() && bars.fabric().port(link.server()).endpoint().isOpaque();
  }

  private Optional<SlowPair> shortfall(Reading reading, boolean retested) {
    Standard standard = standards.get(likeOf(reading.link()));
    double usual = standard == null ? reading.figure() : standard.median().figure();
    // Two hosts may well differ in what the CPU limits, and two readings cannot tell which is the
    // odd one.
    boolean comparable =
        bars.canFillLink() || (standard != null && standard.readings() >= MIN_FOR_A_MEDIAN);
    if (reading.problem() != null || (comparable && share(reading.figure(), usual) < leastShare)) {
      return Optional.of(new SlowPair(this, reading, usual, null, retested));
    }
    return bars.threshold(reading.link())
        .filter(
            due -> (standard == null || standard.marksEach()) && share(reading.figure(), due) < 1)
        .map(due -> new SlowPair(this, reading, usual, due, retested));
  }

  private void tally(List<Reading> goods, Set<PortPair> retested) {
    for (SlowPair low : lows) {
      low.faces().forEach(face -> tallies.computeIfAbsent(face, _ -> new Tally()).lows.add(low));
    }
    if (!tallies.isEmpty()) {
      goods.forEach(good -> talliesOf(good.link()).forEach(tally -> tally.goodLinks++));
      retested.forEach(link -> talliesOf(link).forEach(tally -> tally.retestedLinks++));
    }
  }

  private Stream<Tally> talliesOf(PortPair link) {
    return facesOf(link).stream().flatMap(face -> Stream.ofNullable(tallies.get(face)));
  }
}
