package io.rdmabench.analysis.experiment;

import static java.util.Objects.requireNonNull;
import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.analysis.ceiling.HostLimit;
import io.rdmabench.analysis.ceiling.Loss;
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
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Tests the links that ports of a node share and that can be faulty: a cable, and a PCIe link that
 * has trained down. A port alone may not need the whole link, so its ports have to run together.
 */
final class SharedLinkInquiry {
  private static final int MAX_TRIES = 8;

  final List<Trial> trials = new ArrayList<>();
  final List<Fault> faults = new ArrayList<>();

  private final Peers peers;
  private final Set<PortId> slowPorts = new HashSet<>();

  /** What one workload has shown of a link holds for the others. */
  private final Set<SharedLink> soundLinks = new HashSet<>();

  /** One node's link, in one direction. */
  private record SharedLink(String node, HostLimit limit, End.DataFlow flow) {}

  SharedLinkInquiry(List<Examination> exams, Peers peers, Predicate<End> isAtFault) {
    this.peers = peers;
    var underWay = new HashSet<PortId>();
    for (Examination exam : exams) {
      neverFine(exam)
          .forEach(
              (link, ends) -> {
                boolean isNew =
                    ends.stream()
                        .map(End::port)
                        .noneMatch(port -> slowPorts.contains(port) || underWay.contains(port));
                boolean isSettled =
                    ends.stream()
                        .allMatch(end -> isAtFault.test(end) || !exam.uncleared().containsKey(end));
                if (ends.size() > 1
                    && isNew
                    && !soundLinks.contains(link)
                    && isSettled
                    && !ends.stream().allMatch(isAtFault)
                    && examine(exam, link, ends, isAtFault)) {
                  ends.forEach(end -> underWay.add(end.port()));
                }
              });
    }
    for (Examination exam : exams) {
      for (Reading low : exam.unexplained().filter(not(Reading::failed)).toList()) {
        List<PortId> ends = List.of(low.pair().client(), low.pair().server());
        if (ends.stream().anyMatch(slowPorts::contains)) {
          exam.explain(low, Explanation.FAULT);
        } else if (ends.stream().anyMatch(underWay::contains)) {
          exam.explain(low, Explanation.UNCONFIRMED);
        }
      }
    }
  }

  boolean isAtFault(End end) {
    return slowPorts.contains(end.port());
  }

  /** The links with ports that never got their share while all ran. */
  private static Map<SharedLink, List<End>> neverFine(Examination exam) {
    var byLink = new LinkedHashMap<SharedLink, List<End>>();
    boolean applies = exam.criteria().canFillLink() && !exam.criteria().test().isIncast();
    // A test that cannot fill the link says nothing about it, however its readings compare.
    Stream<Reading> lows = exam.criteria().resize() == null ? exam.lows().stream() : exam.planned();
    lows.filter(low -> applies && low.experiment() == null && !low.failed() && exam.counts(low))
        .flatMap(low -> exam.endsOf(low.pair()).stream())
        .distinct()
        .filter(not(exam::wasEverFineAsPlanned))
        .forEach(
            end ->
                exam.criteria().fabric().port(end.port()).sharedLimits().stream()
                    .filter(
                        limit ->
                            limit.kind() == HostLimit.Kind.PHYSICAL_PORT
                                || limit.trainedGbps() < limit.gbps())
                    .forEach(
                        limit ->
                            byLink
                                .computeIfAbsent(
                                    new SharedLink(end.port().node(), limit, end.flow()),
                                    _ -> new ArrayList<>())
                                .add(end)));
    return byLink;
  }

  /** Returns whether it is still open. */
  private boolean examine(
      Examination exam, SharedLink link, List<End> ends, Predicate<End> isAtFault) {
    End first = ends.getFirst();
    List<List<Reading>> tries =
        List.copyOf(
            ends.stream()
                .flatMap(end -> exam.experimentsAt(end).stream())
                .filter(each -> each.is(Experiment.Kind.SharedLink))
                .collect(groupingBy(Reading::round, TreeMap::new, toList()))
                .values());
    List<List<Reading>> valid =
        tries.stream()
            .filter(all -> all.stream().allMatch(each -> exam.counts(each) && !each.failed()))
            .toList();
    if (valid.stream().anyMatch(all -> !holdsBack(link.limit(), exam, all))) {
      soundLinks.add(link);
      return false;
    }
    List<PortId> all =
        peers.nearest(
            first.port(),
            peers
                .of(first.port(), exam.criteria().test().pattern())
                .filter(peer -> canRun(exam, pairsWith(exam, ends, peer))));
    List<PortId> good =
        all.stream()
            .filter(peer -> ends.stream().allMatch(end -> isGoodPeer(exam, end, peer.node())))
            .toList();
    Set<String> goodNodes = good.stream().map(PortId::node).collect(toSet());
    List<List<Reading>> evidence =
        valid.stream()
            .filter(
                each -> good.isEmpty() || goodNodes.contains(peerOf(link, each.getFirst()).node()))
            .toList();
    boolean isCable = link.limit().kind() == HostLimit.Kind.PHYSICAL_PORT;
    Optional<PortId> peer;
    if (weightOf(evidence) < Suspect.WEIGHT_OF_PROOF) {
      peer = nextPeer(exam, first, good.isEmpty() ? all : good, tries.size());
    } else {
      peer = isCable ? untriedPeer(link, good, all, tries) : Optional.empty();
      if (peer.isEmpty()) {
        boolean isLocated = !isCable || good.size() >= Suspect.MIN_GOOD_PEERS;
        addFaults(exam, ends.stream().filter(not(isAtFault)).toList(), evidence, isLocated);
        return false;
      }
    }
    boolean hasTriesLeft =
        tries.size() < MAX_TRIES || weightOf(evidence) >= Suspect.WEIGHT_OF_PROOF;
    peer.map(each -> pairsWith(exam, ends, each))
        .filter(pairs -> hasTriesLeft && canRun(exam, pairs))
        .ifPresent(pairs -> addTrial(exam, pairs, tries.size()));
    return true;
  }

  private static int weightOf(List<List<Reading>> tries) {
    return tries.stream()
        .mapToInt(
            all ->
                requireNonNull(all.getFirst().experiment()).pairsAtOnce() == 1
                    ? Suspect.WEIGHT_ALONE
                    : 1)
        .sum();
  }

  /** The way to a peer with which a port was fast alone is known to be sound, so that is first. */
  private static Optional<PortId> nextPeer(
      Examination exam, End end, List<PortId> others, int tries) {
    Stream<PortId> proved =
        exam.experimentsAt(end).stream()
            .filter(each -> each.isQuiet() && exam.isGood(each))
            .limit(1)
            .map(each -> end.peerIn(each.pair()).port());
    List<PortId> order = Stream.concat(proved, others.stream()).distinct().toList();
    return order.isEmpty() ? Optional.empty() : Optional.of(order.get(tries % order.size()));
  }

  /** An uplink can hold the ports back just as their cable can, but not to a peer on their leaf. */
  private static Optional<PortId> untriedPeer(
      SharedLink link, List<PortId> good, List<PortId> all, List<List<Reading>> tries) {
    Set<String> tried =
        tries.stream().map(each -> peerOf(link, each.getFirst()).node()).collect(toSet());
    int near = all.size() <= PortTrials.MAX_PEERS_TO_TRY_ALL ? all.size() : Suspect.MIN_GOOD_PEERS;
    return Stream.concat(good.stream().limit(Suspect.MIN_GOOD_PEERS), all.stream().limit(near))
        .filter(peer -> !tried.contains(peer.node()))
        .findFirst();
  }

  private static List<PortPair> pairsWith(Examination exam, List<End> ends, PortId peer) {
    return ends.stream()
        .map(end -> exam.pairOf(end, new PortId(peer.node(), end.port().rail())))
        .toList();
  }

  private boolean canRun(Examination exam, List<PortPair> pairs) {
    return pairs.stream()
        .allMatch(pair -> exam.criteria().fabric().has(pair) && peers.isLive(pair));
  }

  private void addTrial(Examination exam, List<PortPair> pairs, int tries) {
    Experiment experiment =
        Experiment.of(Experiment.Kind.SharedLink)
            .withFlowLabel(PortTrials.labelOfAttempt(exam.flowLabelOf(pairs.getFirst()), tries))
            .resizing(exam.criteria().resize())
            .inCollective(exam.criteria().test().isCollective());
    trials.add(
        new Trial(exam.criteria().position(), pairs, experiment, Trial.Spacing.after(tries)));
  }

  private static boolean isGoodPeer(Examination exam, End end, String node) {
    var peer = new End(new PortId(node, end.port().rail()), end.flow().opposite());
    return exam.wasEverFineAsPlanned(peer)
        || exam.experimentsAt(peer).stream()
            .anyMatch(each -> each.is(Experiment.Kind.SharedLink) && exam.isGood(each));
  }

  private static PortId peerOf(SharedLink link, Reading reading) {
    return reading.pair().client().node().equals(link.node())
        ? reading.pair().server()
        : reading.pair().client();
  }

  /**
   * Whether the link held all its ports below their shares, and a PCIe link to about what it has
   * trained at.
   */
  private static boolean holdsBack(HostLimit limit, Examination exam, List<Reading> together) {
    double gbps = together.stream().mapToDouble(exam::valueOf).sum();
    int directions = exam.criteria().workload().settings().summedDirections();
    return together.stream().allMatch(exam::isLow)
        && (limit.kind() == HostLimit.Kind.PHYSICAL_PORT
            || new Loss(gbps / directions, limit.gbps(), true, false)
                .fitsLimit(limit.trainedGbps(), 1));
  }

  private void addFaults(
      Examination exam, List<End> ends, List<List<Reading>> evidence, boolean isLocated) {
    for (End end : ends) {
      slowPorts.add(end.port());
      List<Reading> own =
          evidence.stream()
              .flatMap(List::stream)
              .filter(each -> exam.endsOf(each.pair()).contains(end))
              .toList();
      if (!own.isEmpty()) {
        faults.add(
            new Fault(
                isLocated ? Fault.Scope.SHARED_LINK : Fault.Scope.PAIR,
                end.port(),
                null,
                exam,
                own.getLast(),
                Fault.countPairs(own.stream()),
                evidence.getLast()));
      }
    }
  }
}
