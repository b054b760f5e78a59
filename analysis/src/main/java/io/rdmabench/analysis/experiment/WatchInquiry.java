package io.rdmabench.analysis.experiment;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNull;
import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.analysis.experiment.Examination.Explanation;
import io.rdmabench.analysis.results.Reading;
import io.rdmabench.model.workload.Experiment;
import io.rdmabench.model.workload.PortId;
import io.rdmabench.model.workload.PortPair;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Measures a port that was low once many times over. One good retest does not clear it. */
final class WatchInquiry {
  /** A port that is low in one reading of five gets through so many once in 200 runs. */
  private static final int READINGS_TO_CLEAR = 24;

  private static final int MAX_READINGS = 72;
  private static final int MIN_LOWS = 3;
  private static final int PORTS_AT_ONCE = 4;
  private static final int MAX_CLEARED_PORTS = 12;
  private static final int PEERS = 3;

  final List<Trial> trials = new ArrayList<>();
  final List<Fault> faults = new ArrayList<>();

  private final Peers peers;
  private final Map<PortId, List<Suspect.Evidence>> lowsByPort = new LinkedHashMap<>();

  WatchInquiry(List<Examination> exams, Peers peers) {
    this.peers = peers;
    for (Examination exam : exams) {
      exam.lows().stream()
          .filter(low -> isTelling(exam, low))
          .forEach(
              low ->
                  exam.endsOf(low.pair())
                      .forEach(
                          end ->
                              lowsByPort
                                  .computeIfAbsent(end.port(), _ -> new ArrayList<>())
                                  .add(new Suspect.Evidence(exam, low))));
    }
    while (nameNextPort()) {
      lowsByPort.values().removeIf(List::isEmpty);
    }
    int watched = 0;
    int cleared = 0;
    var pairs = new HashSet<Set<List<PortPair>>>();
    for (PortId port : mostSuspectFirst().toList()) {
      List<Suspect.Evidence> lows = requireNonNull(lowsByPort.get(port));
      List<Trial> due = cleared < MAX_CLEARED_PORTS ? watch(port, lows) : List.of();
      if (due.isEmpty()) {
        cleared++;
        settle(port, lows);
      } else {
        lows.forEach(low -> low.exam().explain(low.reading(), Explanation.UNCONFIRMED));
        // With two nodes, both ends are watched by the same readings.
        if (pairs.add(due.stream().map(Trial::pairs).collect(toSet()))
            && ++watched <= PORTS_AT_ONCE) {
          trials.addAll(due);
        }
      }
    }
  }

  /** What the CPU limits varies by itself, so only a link's own rate is watched. */
  private static boolean isTelling(Examination exam, Reading low) {
    return exam.explanationOf(low) == Explanation.ONCE
        && exam.counts(low)
        && exam.aloneGbps(low.pair()) > 0
        && (exam.scoreOf(low) <= SharingInquiry.MAX_TELLING_SCORE
            || low.is(Experiment.Kind.Watch)
            || low.remarks().stall() != null);
  }

  private Stream<PortId> mostSuspectFirst() {
    return lowsByPort.entrySet().stream()
        .sorted(comparingInt(each -> -each.getValue().size()))
        .map(Map.Entry::getKey);
  }

  /**
   * Names the port with most lows, if they were with several peers. They then clear those peers.
   */
  private boolean nameNextPort() {
    for (PortId port : mostSuspectFirst().toList()) {
      List<Suspect.Evidence> lows = List.copyOf(requireNonNull(lowsByPort.get(port)));
      Set<PortId> others = peersIn(port, lows);
      if (isProved(lows) && (others.size() >= Suspect.MIN_GOOD_PEERS || others.contains(port))) {
        addFault(Fault.Scope.INTERMITTENT_PORT, port, lows);
        lowsByPort
            .values()
            .forEach(
                own ->
                    own.removeIf(
                        low ->
                            low.exam().explanationOf(low.reading()) == Explanation.INTERMITTENT));
        return true;
      }
    }
    return false;
  }

  private static boolean isProved(List<Suspect.Evidence> lows) {
    return lows.size() >= MIN_LOWS && lows.stream().anyMatch(low -> low.reading().isAlone());
  }

  /** The readings that are still due. After a second low they are made alone. */
  private List<Trial> watch(PortId port, List<Suspect.Evidence> lows) {
    Examination exam = lows.getFirst().exam();
    PortPair first = lows.getFirst().reading().pair();
    End end = endOf(port, exam, first);
    List<Reading> watches = watchesOf(port, lows);
    long alone = watches.stream().filter(each -> each.isAlone() && exam.isGood(each)).count();
    boolean wasLowAlone = lows.stream().skip(1).anyMatch(low -> low.reading().isAlone());
    long shown = lows.size() == 1 ? watches.stream().filter(exam::isGood).count() : alone;
    List<PortPair> pairs = pairsToWatch(end, exam, first);
    // Low readings with several peers point to this port, and take more to outweigh.
    int needed = READINGS_TO_CLEAR * Math.min(2, peersIn(port, lows).size());
    if ((shown >= needed && !wasLowAlone)
        || watches.size() >= MAX_READINGS
        || pairs.isEmpty()
        || (isProved(lows) && pairs.size() == 1)) {
      return List.of();
    }
    return IntStream.range(0, Trial.Spacing.FIRST.rounds())
        .mapToObj(
            i ->
                exam.trial(
                    pairs.get(i % pairs.size()),
                    Experiment.of(Experiment.Kind.Watch),
                    lows.size() == 1 ? Trial.Spacing.FIRST : Trial.Spacing.ALONE))
        .toList();
  }

  private List<PortPair> pairsToWatch(End end, Examination exam, PortPair first) {
    if (!peers.isLive(end.port())) {
      return List.of();
    } else if (first.client().equals(first.server())) {
      return List.of(first);
    }
    List<PortId> good =
        peers.nearest(
            end.port(),
            peers
                .of(end.port(), exam.criteria().test().pattern())
                .filter(peer -> exam.isGood(new End(peer, end.flow().opposite())))
                // A slower card would hide the loss.
                .filter(peer -> exam.reachesCeilingOf(exam.pairOf(end, peer), first)));
    long steady = good.stream().filter(not(lowsByPort::containsKey)).count();
    return good.stream()
        .sorted(comparing(lowsByPort::containsKey))
        .limit(Math.clamp(steady, Suspect.MIN_GOOD_PEERS, PEERS))
        .map(peer -> exam.pairOf(end, peer))
        .toList();
  }

  /** A port that was low again on its own, and that no peer can be told from, is never cleared. */
  private void settle(PortId port, List<Suspect.Evidence> all) {
    List<Suspect.Evidence> lows =
        all.stream()
            .filter(low -> low.exam().explanationOf(low.reading()) != Explanation.INTERMITTENT)
            .toList();
    if (isProved(lows)) {
      addFault(Fault.Scope.INTERMITTENT_PAIR, port, lows);
    } else if (lows.stream().skip(1).anyMatch(low -> low.reading().isAlone())
        || hasWastedItsReadings(port, all)) {
      lows.forEach(low -> low.exam().explain(low.reading(), Explanation.UNCONFIRMED));
    }
  }

  private static boolean hasWastedItsReadings(PortId port, List<Suspect.Evidence> lows) {
    List<Reading> watches = watchesOf(port, lows);
    return watches.size() >= MAX_READINGS
        && watches.stream().filter(lows.getFirst().exam()::isGood).count() < READINGS_TO_CLEAR;
  }

  private void addFault(Fault.Scope scope, PortId port, List<Suspect.Evidence> lows) {
    lows.forEach(low -> low.exam().explain(low.reading(), Explanation.INTERMITTENT));
    Suspect.Evidence first = lows.getFirst();
    long pairs = Fault.countPairs(lows.stream().map(Suspect.Evidence::reading));
    faults.add(
        new Fault(scope, port, null, first.exam(), first.reading(), pairs, watchesOf(port, lows)));
  }

  /** The quiet readings of the end that was first low. */
  private static List<Reading> watchesOf(PortId port, List<Suspect.Evidence> lows) {
    Examination exam = lows.getFirst().exam();
    return exam.experimentsAt(endOf(port, exam, lows.getFirst().reading().pair())).stream()
        .filter(each -> each.is(Experiment.Kind.Watch))
        .toList();
  }

  private static End endOf(PortId port, Examination exam, PortPair pair) {
    return exam.endsOf(pair).stream()
        .filter(end -> end.port().equals(port))
        .findFirst()
        .orElseThrow();
  }

  private static Set<PortId> peersIn(PortId port, List<Suspect.Evidence> lows) {
    return lows.stream()
        .map(low -> low.reading().pair())
        .map(pair -> pair.client().equals(port) ? pair.server() : pair.client())
        .collect(toSet());
  }
}
