package io.rdmabench.analysis.experiment;

import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.analysis.results.Reading;
import io.rdmabench.crds.units.Sizes;
import io.rdmabench.model.measurement.Problem;
import io.rdmabench.model.results.PairResult;
import io.rdmabench.model.results.WorkloadId;
import io.rdmabench.model.workload.Experiment;
import io.rdmabench.model.workload.PathAttributes;
import io.rdmabench.model.workload.PortId;
import io.rdmabench.model.workload.PortPair;
import io.rdmabench.model.workload.Workload;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Chooses the experiments on a suspect port: first to clear it, and then to rule out all else. */
final class PortTrials {
  /** Between the first labels of two attempts, so that their queue pairs take other paths. */
  private static final int LABEL_STEP = 64;

  private static final int QUEUE_PAIRS_OF_BOND = 32;
  private static final long MAX_MESSAGE_BYTES_OF_BOND = 256 * Sizes.KIB;

  private static final int TRIES_WITH_ANY_PEER = 2;
  private static final int FIRST_WORKLOADS = 2;
  private static final int LATER_WORKLOADS = 8;

  /** With no more peers than this, all are tried, and so any that shares the port's leaf. */
  static final int MAX_PEERS_TO_TRY_ALL = 15;

  /** How many further peers all suspects together may try. */
  private static final int FURTHER_PEERS_OF_ALL = 96;

  private static final int MAX_SUSPECTS_TO_PAIR_UP = 64;
  private static final int MIN_FLOW_LABELS = 4;

  private static final int PATHS_IF_SOME_ARE_DEAD = 12;
  private static final int MAX_SLOW_PATHS_TO_FOLLOW = 3;

  private final Peers peers;
  private final Map<String, List<Suspect>> suspectsByRail;
  private final int suspectPorts;
  private final Map<Examination, List<Reading>> slowPaths = new HashMap<>();
  private final Map<Examination, Set<Experiment.Kind>> curingKinds = new HashMap<>();

  /** How many attempts of this pass have each node as their good peer. Each takes a round. */
  private final Map<String, Integer> attemptsByPeerNode = new HashMap<>();

  PortTrials(Peers peers, Collection<Suspect> suspects) {
    this.peers = peers;
    suspectsByRail = suspects.stream().collect(groupingBy(each -> each.end.port().rail()));
    suspectPorts = (int) suspects.stream().map(each -> each.end.port()).distinct().count();
  }

  Stream<PortId> goodPeers(Suspect suspect, Examination exam) {
    return peers
        .of(suspect.end.port(), exam.criteria().test().pattern())
        .filter(peer -> exam.isGood(new End(peer, suspect.end.flow().opposite())))
        .filter(suspect.fastEnoughPeers(exam));
  }

  /** For a port that was good at first, its last good reading again, until that has been tried. */
  static List<Trial> replays(Suspect suspect) {
    Examination exam = suspect.exam();
    return exam.lastGoodOfDegraded(suspect.end).stream()
        .filter(
            good ->
                suspect.attempts(exam).stream().noneMatch(each -> each.pair().equals(good.pair())))
        .map(
            good ->
                exam.trial(
                    good.pair(),
                    Experiment.of(Experiment.Kind.Alone).withFlowLabel(good.otherFlowLabel()),
                    Trial.Spacing.LATER))
        .toList();
  }

  /** One more reading in each of its first workloads, each with a peer that it has not had. */
  List<Trial> attempts(Suspect suspect) {
    var tried =
        new ArrayList<>(suspect.attempts().map(each -> suspect.peerIn(each.reading())).toList());
    var trials = new ArrayList<Trial>();
    int workloads = tried.isEmpty() ? FIRST_WORKLOADS : LATER_WORKLOADS;
    for (Examination exam : suspect.exams.stream().limit(workloads).toList()) {
      PortPair planned = suspect.plannedPair(exam);
      List<PortId> triedHere = suspect.attempts(exam).stream().map(suspect::peerIn).toList();
      int tries = triedHere.size();
      // Where good peers are scarce, two suspects can clear each other sooner than wait for those.
      Predicate<PortId> hasTime =
          each ->
              tries >= TRIES_WITH_ANY_PEER
                  || attemptsWith(each) < Trial.Spacing.after(tries).rounds();
      Optional<PortId> good =
          peers.nearest(suspect.end.port(), goodPeers(suspect, exam)).stream()
              .filter(hasTime)
              .min(
                  comparingInt((PortId each) -> Collections.frequency(triedHere, each))
                      .thenComparingInt(each -> attemptsWith(each) / Trial.Spacing.LATER.rounds())
                      .thenComparingInt(each -> Collections.frequency(tried, each)));
      good.ifPresent(each -> attemptsByPeerNode.merge(each.node(), 1, Integer::sum));
      PortId peer = good.orElse(suspect.end.peerIn(planned).port());
      tried.add(peer);
      trials.add(attempt(suspect, exam, peer, tries, Trial.Spacing.after(tries)));
      curesOfOthers(suspect, exam).forEach(trials::add);
    }
    return trials;
  }

  private int attemptsWith(PortId peer) {
    return attemptsByPeerNode.getOrDefault(peer.node(), 0);
  }

  /**
   * Where good peers are scarce, a pair that has done well in one direction of one workload is
   * tried in the others.
   */
  List<Trial> withPeerThatDidWell(Suspect suspect, List<Examination> all) {
    List<PortId> peer =
        all.stream()
            .filter(exam -> !exam.criteria().isLatency())
            .flatMap(exam -> peersThatDidWell(suspect.end.port(), exam))
            .limit(1)
            .toList();
    return suspect.exams.stream()
        .filter(exam -> !peer.isEmpty() && fewPeers(suspect, exam).containsAll(peer))
        .filter(exam -> goodPeers(suspect, exam).count() < Suspect.MIN_GOOD_PEERS)
        .flatMap(exam -> untriedPeers(suspect, exam, peer.stream()))
        .toList();
  }

  /** All of its peers, or none if they are too many to try. */
  private List<PortId> fewPeers(Suspect suspect, Examination exam) {
    List<PortId> all =
        peers
            .of(suspect.end.port(), exam.criteria().test().pattern())
            .limit(MAX_PEERS_TO_TRY_ALL + 1L)
            .toList();
    return suspect.isItsOwnPeer() || all.size() > MAX_PEERS_TO_TRY_ALL ? List.of() : all;
  }

  private static Stream<Trial> untriedPeers(
      Suspect suspect, Examination exam, Stream<PortId> among) {
    return among
        .filter(
            peer ->
                exam.experimentsOn(exam.pairOf(suspect.end, peer)).stream()
                    .noneMatch(Reading::isQuiet))
        .map(peer -> attempt(suspect, exam, peer, 0, Trial.Spacing.FIRST));
  }

  private static Stream<PortId> peersThatDidWell(PortId port, Examination exam) {
    return Stream.of(End.DataFlow.values())
        .map(flow -> new End(port, flow))
        .flatMap(
            end ->
                exam.experimentsAt(end).stream()
                    .filter(Reading::isAttempt)
                    .filter(each -> each.sample().isEvidence() && !exam.fallsShort(each))
                    .map(each -> end.peerIn(each.pair()).port()));
  }

  /** What else could explain a proved suspect: its way to those peers, or the test's settings. */
  List<Trial> confirmations(Suspect suspect, boolean lacksGoodPeers) {
    Suspect.Evidence example = suspect.example(lacksGoodPeers || suspect.isItsOwnPeer());
    Examination exam = example.exam();
    Reading reading = example.reading();
    var variations = new Variations(exam, reading, Trial.Spacing.SECOND);
    var trials = new ArrayList<Trial>();
    if (reading.failed()) {
      variations
          .ofUnreachable(
              hasDeadPaths(exam) ? PATHS_IF_SOME_ARE_DEAD : Variations.PATHS_OF_UNREACHABLE)
          .forEach(trials::add);
    } else {
      variations.ofSlow(List.of(suspect.end.port())).forEach(trials::add);
      if (lacksGoodPeers && exam.criteria().canFillLink()) {
        variations
            .otherNumaNodes(List.of(reading.pair().client(), reading.pair().server()))
            .forEach(trials::add);
      }
    }
    Problem problem = reading.problem();
    if (!lacksGoodPeers
        && !suspect.isItsOwnPeer()
        && (problem == null || problem.cause() == Problem.Cause.Unreachable)) {
      int tries = suspect.attempts(exam).size();
      for (PortId peer : furtherPeers(suspect, exam, reading)) {
        trials.add(attempt(suspect, exam, peer, tries++, Trial.Spacing.SECOND));
      }
    } else if (lacksGoodPeers && problem == null) {
      // The few good ports of a small rail may not have met yet.
      untriedPeers(suspect, exam, fewPeers(suspect, exam).stream()).forEach(trials::add);
    }
    return trials;
  }

  private static Trial attempt(
      Suspect suspect, Examination exam, PortId peer, int tries, Trial.Spacing spacing) {
    PortPair planned = suspect.plannedPair(exam);
    PortPair pair = suspect.isItsOwnPeer() ? planned : exam.pairOf(suspect.end, peer);
    boolean isPlanned = exam.series().row(pair).filter(PairResult::isPlanned).isPresent();
    Integer label = exam.flowLabelOf(pair);
    Experiment experiment =
        Experiment.of(isPlanned ? Experiment.Kind.Alone : Experiment.Kind.OtherPeer)
            .withFlowLabel(labelOfAttempt(label, tries));
    return exam.trial(pair, experiment.resizing(toSpreadOverBond(exam, pair)), spacing);
  }

  /** Null for the first, which takes the pair's usual paths. */
  static @Nullable Integer labelOfAttempt(@Nullable Integer usual, int tries) {
    return usual == null || tries == 0
        ? null
        : PathAttributes.flowLabelAfter(usual, LABEL_STEP * tries);
  }

  /** A few flows often leave a member idle. Null unless the pair is of bonds and has only a few. */
  static Experiment.@Nullable Resize toSpreadOverBond(Examination exam, PortPair pair) {
    Workload workload = exam.criteria().workload();
    WorkloadId own = exam.series().workload();
    int queuePairs =
        workload.queuePairs() * Math.ceilDiv(QUEUE_PAIRS_OF_BOND, workload.queuePairs());
    return !exam.isBond(pair)
            || exam.criteria().test().isIncast()
            || queuePairs == workload.queuePairs()
        ? null
        : new Experiment.Resize(
            own.messageSizeBytes(),
            own.queuePairs(),
            Math.min(workload.messageSizeBytes(), MAX_MESSAGE_BYTES_OF_BOND),
            queuePairs);
  }

  /** A variation that has cured one port is tried on the others at once. */
  private Stream<Trial> curesOfOthers(Suspect suspect, Examination exam) {
    Set<Experiment.Kind> kinds =
        curingKinds.computeIfAbsent(
            exam,
            _ ->
                exam.cures().values().stream()
                    .map(each -> requireNonNull(each.experiment()).kind())
                    .collect(toSet()));
    return suspect.attempts(exam).stream()
        .limit(kinds.isEmpty() ? 0 : 1)
        .flatMap(
            first -> {
              var variations = new Variations(exam, first, Trial.Spacing.FIRST);
              return first.failed()
                  ? variations.ofUnreachable(Variations.PATHS_OF_UNREACHABLE)
                  : variations.ofSlow(List.of(first.pair().client(), first.pair().server()));
            })
        .filter(
            trial ->
                kinds.contains(trial.experiment().kind())
                    || kinds.contains(Experiment.Kind.OnePath));
  }

  /**
   * The peers that may share the port's leaf. With one of them it is fast if only the way to its
   * leaf is slow, as on InfiniBand, where all traffic for a port comes down one link.
   */
  private List<PortId> furtherPeers(Suspect suspect, Examination exam, Reading example) {
    PortId port = suspect.end.port();
    List<PortId> good = peers.nearest(port, goodPeers(suspect, exam));
    // Where paths can be chosen, other flow labels have already led around a dead link.
    boolean triesAll =
        good.size() <= MAX_PEERS_TO_TRY_ALL
            && (!example.failed() || exam.flowLabelOf(example.pair()) == null);
    int near = triesAll ? Math.max(2, FURTHER_PEERS_OF_ALL / suspectPorts) : 2;
    var wanted = new LinkedHashSet<>(good.stream().limit(near).toList());
    Set<PortId> tried =
        suspect.attempts().map(each -> suspect.peerIn(each.reading())).collect(toSet());
    suspect.evidence(false).forEach(each -> tried.add(suspect.peerIn(each.reading())));
    if (suspectPorts <= MAX_SUSPECTS_TO_PAIR_UP * suspectsByRail.size()) {
      Set<PortId> allowed =
          peers
              .of(port, exam.criteria().test().pattern())
              .filter(suspect.fastEnoughPeers(exam))
              .collect(toSet());
      double value = exam.valueOf(example);
      fellowSuspects(suspect, exam, value).filter(allowed::contains).limit(1).forEach(wanted::add);
      endsOfSlowPaths(port, exam, value).filter(allowed::contains).forEach(wanted::add);
    }
    wanted.removeAll(tried);
    long labels = suspect.attempts().count() * exam.criteria().workload().queuePairs();
    boolean needsLabels =
        labels < MIN_FLOW_LABELS && !example.failed() && exam.flowLabelOf(example.pair()) != null;
    return wanted.isEmpty() && needsLabels ? good.stream().limit(2).toList() : List.copyOf(wanted);
  }

  /** Ports that are just as slow. If a leaf's uplinks are the cause, they are fast together. */
  private Stream<PortId> fellowSuspects(Suspect suspect, Examination exam, double value) {
    return suspectsByRail.getOrDefault(suspect.end.port().rail(), List.of()).stream()
        .filter(other -> other.exam().equals(exam) && isAlike(exam, other.bestValue(), value))
        .map(other -> other.end.port());
  }

  /** Both ends of pairs that are just as slow, although they do well with others. */
  private Stream<PortId> endsOfSlowPaths(PortId port, Examination exam, double value) {
    return slowPaths.computeIfAbsent(exam, PortTrials::findSlowPaths).stream()
        .filter(
            low ->
                low.pair().client().rail().equals(port.rail())
                    && isAlike(exam, exam.valueOf(low), value))
        .map(Reading::pair)
        .distinct()
        .limit(MAX_SLOW_PATHS_TO_FOLLOW)
        .flatMap(pair -> Stream.of(pair.client(), pair.server()));
  }

  private static List<Reading> findSlowPaths(Examination exam) {
    return exam.lows().stream()
        .filter(low -> (low.isAlone() || low.failed()) && exam.areCleared(low.pair()))
        .filter(
            low -> low.failed() || exam.experimentsOn(low.pair()).stream().noneMatch(exam::isGood))
        .toList();
  }

  private boolean hasDeadPaths(Examination exam) {
    return slowPaths.computeIfAbsent(exam, PortTrials::findSlowPaths).stream()
        .anyMatch(Reading::failed);
  }

  private static boolean isAlike(Examination exam, double one, double other) {
    return one == other
        || (one > 0
            && other > 0
            && !exam.isClearlyWorse(one, other)
            && !exam.isClearlyWorse(other, one));
  }
}
