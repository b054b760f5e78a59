package io.rdmabench.analysis.burnin;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.model.finding.Words;
import io.rdmabench.model.timeline.PairHistory;
import io.rdmabench.model.timeline.Timeline;
import io.rdmabench.model.workload.Endpoint;
import io.rdmabench.model.workload.PortPair;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Finds the ports that bad readings prove to be at fault. A retest cannot bring back the moment, so
 * the proof must lie in the same pass: the port did badly with peers that did well with others.
 */
final class Culprits {
  private static final int MIN_GOOD_PEERS = 2;

  /** A fault of a port touches nearly all the flows that it has at once. */
  private static final double MIN_SHARE_OF_FLOWS = 0.75;

  /** Ports that have this share of their bad passes in common may share one cause. */
  private static final double SAME_PASSES_SHARE = 0.5;

  private final Timeline timeline;
  private final Map<Role, List<PairHistory>> flows = new HashMap<>();
  private final Map<PairHistory, BitSet> badRounds = new HashMap<>();
  private final Map<Role, BitSet> goodPasses = new HashMap<>();

  /** A port as the client or as the server, and so in one direction. */
  private record Role(Endpoint port, boolean isClient) {}

  /** All that went wrong counts against a peer's being good, whatever explains it. */
  Culprits(Timeline timeline, Stream<BadReading> allBad) {
    this.timeline = timeline;
    allBad.forEach(
        bad -> badRounds.computeIfAbsent(bad.history(), _ -> new BitSet()).set(bad.round()));
    if (!badRounds.isEmpty()) {
      for (PairHistory pair : timeline.pairs()) {
        flows.computeIfAbsent(new Role(pair.client(), true), _ -> new ArrayList<>()).add(pair);
        flows.computeIfAbsent(new Role(pair.server(), false), _ -> new ArrayList<>()).add(pair);
      }
    }
  }

  /**
   * Each port at fault, with the readings that prove it.
   *
   * @param inAnyFlow whether the fault may touch only one of the flows that a port has at once
   * @param isDecisive whether some readings are more than chance
   */
  SortedMap<Endpoint, List<BadReading>> among(
      List<BadReading> readings, boolean inAnyFlow, Predicate<List<BadReading>> isDecisive) {
    SortedMap<Endpoint, List<BadReading>> evidence =
        new TreeMap<>(Comparator.comparing(Endpoint::label, Words.NATURAL_ORDER));
    for (BadReading bad : readings) {
      for (boolean isClient : List.of(true, false)) {
        if (bad.mayBlame()
            && wasGood(new Role(bad.end(!isClient), !isClient), bad.round())
            && (inAnyFlow || wasBad(new Role(bad.end(isClient), isClient), bad.round()))) {
          evidence.computeIfAbsent(bad.end(isClient), _ -> new ArrayList<>()).add(bad);
        }
      }
    }
    evidence
        .entrySet()
        .removeIf(each -> !proves(each.getKey(), each.getValue(), inAnyFlow, isDecisive));
    // A sound port between two that come and go has bad readings with both.
    Set<Endpoint> suspects = Set.copyOf(evidence.keySet());
    evidence.forEach((port, own) -> own.removeIf(bad -> suspects.contains(peerOf(port, bad))));
    evidence
        .entrySet()
        .removeIf(each -> !proves(each.getKey(), each.getValue(), inAnyFlow, isDecisive));
    evidence.keySet().removeAll(badWithOthers(evidence, readings, isDecisive));
    return evidence;
  }

  static Endpoint peerOf(Endpoint port, BadReading bad) {
    return bad.end(!bad.history().client().equals(port));
  }

  private static boolean proves(
      Endpoint port,
      List<BadReading> own,
      boolean inAnyFlow,
      Predicate<List<BadReading>> isDecisive) {
    Map<Boolean, Set<Endpoint>> peersByRole =
        own.stream()
            .collect(
                groupingBy(
                    bad -> bad.history().client().equals(port),
                    mapping(bad -> peerOf(port, bad), toSet())));
    // Where routes go by destination, one link between switches may carry all that a port receives.
    // And three of a port's four flows in a ring may cross the same link by chance.
    long roles =
        peersByRole.values().stream().filter(peers -> peers.size() >= MIN_GOOD_PEERS).count();
    return roles >= (inAnyFlow ? 1 : 2) && isDecisive.test(own);
  }

  /** The ports that were bad when a pair of other nodes was too, which one switch may explain. */
  private Set<Endpoint> badWithOthers(
      Map<Endpoint, List<BadReading>> evidence,
      List<BadReading> readings,
      Predicate<List<BadReading>> isDecisive) {
    var passesOfPairs = new HashMap<PortPair, BitSet>();
    readings.stream()
        .filter(BadReading::mayBlame)
        .collect(groupingBy(BadReading::pair))
        .forEach(
            (pair, own) -> {
              if (isDecisive.test(own)) {
                passesOfPairs.put(pair, passesOf(own));
              }
            });
    var together = new HashSet<Endpoint>();
    evidence.forEach(
        (port, own) -> {
          BitSet passes = passesOf(own);
          if (passesOfPairs.entrySet().stream()
              .anyMatch(
                  other ->
                      other.getKey().client().rail().equals(port.rail())
                          && !other.getKey().nodes().contains(port.node())
                          && areAlike(passes, other.getValue()))) {
            together.add(port);
          }
        });
    return together;
  }

  private BitSet passesOf(List<BadReading> readings) {
    var passes = new BitSet();
    readings.forEach(bad -> passes.set(numberOf(bad.round())));
    return passes;
  }

  private static boolean areAlike(BitSet one, BitSet other) {
    long common = one.stream().filter(other::get).count();
    return common >= SAME_PASSES_SHARE * Math.max(one.cardinality(), other.cardinality());
  }

  private boolean wasGood(Role role, int round) {
    return goodPasses.computeIfAbsent(role, this::findGoodPasses).get(numberOf(round));
  }

  private BitSet findGoodPasses(Role role) {
    var passes = new BitSet();
    for (PairHistory flow : flows.getOrDefault(role, List.of())) {
      flow.values()
          .rounds()
          .filter(round -> !isBad(flow, round))
          .forEach(round -> passes.set(numberOf(round)));
    }
    return passes;
  }

  private boolean wasBad(Role role, int round) {
    List<PairHistory> own = flows.getOrDefault(role, List.of());
    long bad = own.stream().filter(flow -> isBad(flow, round)).count();
    long good =
        own.stream()
            .filter(flow -> !isBad(flow, round) && flow.values().at(round).isPresent())
            .count();
    return bad >= MIN_SHARE_OF_FLOWS * (bad + good);
  }

  private boolean isBad(PairHistory flow, int round) {
    BitSet rounds = badRounds.get(flow);
    return rounds != null && rounds.get(round);
  }

  private int numberOf(int round) {
    return timeline.passOf(round).number();
  }
}
