package io.rdmabench.analysis.experiment;

import static java.util.Comparator.comparingDouble;
import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.rdmabench.analysis.experiment.Examination.Explanation;
import io.rdmabench.analysis.results.Reading;
import io.rdmabench.analysis.results.References;
import io.rdmabench.crds.spec.PatternSpec;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.workload.Experiment;
import io.rdmabench.model.workload.PortId;
import io.rdmabench.model.workload.PortPair;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Settles whether a port is faulty, for each that has yet to show what it can do. */
final class PortInquiry {
  private static final int MIN_NODES_OF_WHOLE = 3;
  private static final int REPRESENTATIVES = 2;

  /** On a rail of up to so many ports, the pattern may have missed the one good pair. */
  private static final int MAX_PORTS_TO_SEARCH = 16;

  private static final int MAX_SEARCHED_PAIRS = 48;
  private static final double MIN_SHARE_OF_WHOLE = 0.9;

  final List<Trial> trials = new ArrayList<>();
  final List<Fault> faults = new ArrayList<>();

  private final List<Examination> exams;
  private final Peers peers;
  private final boolean besideJobs;
  private final Map<End, Suspect> suspects = new LinkedHashMap<>();
  private final Map<PortId, List<Suspect>> byPort;
  private final PortTrials choice;

  /** The suspects that choose from the same peers. */
  private record Domain(
      Examination exam, String rail, String group, End.DataFlow flow, long ceilingGbps) {}

  PortInquiry(List<Examination> exams, Peers peers, boolean besideJobs) {
    this.exams = exams;
    this.peers = peers;
    this.besideJobs = besideJobs;
    for (Examination exam : exams) {
      exam.uncleared().keySet().stream()
          .sorted(comparingInt(peers::indexOf))
          .forEach(end -> suspects.computeIfAbsent(end, Suspect::new).exams.add(exam));
    }
    byPort =
        suspects.values().stream()
            .collect(groupingBy(each -> each.end.port(), LinkedHashMap::new, toList()));
    choice = new PortTrials(peers, suspects.values());
    var examined = new HashSet<Suspect>();
    byPort.values().stream()
        .map(List::getFirst)
        .collect(groupingBy(PortInquiry::domainOf, LinkedHashMap::new, toList()))
        .values()
        .forEach(domain -> examined.addAll(examineIfWhole(domain)));
    byPort.values().forEach(ofPort -> examine(ofPort, examined));
    suspects
        .values()
        .forEach(each -> trials.addAll(runnable(choice.withPeerThatDidWell(each, exams))));
    faults.removeIf(
        fault ->
            fault.scope() == Fault.Scope.PAIR
                && fault.examination().endsOf(fault.typical().pair()).stream()
                    .anyMatch(this::isFaulty));
  }

  /** A suspect for each port that is neither cleared nor known to be slow. */
  Stream<Suspect> unsettled() {
    return byPort.values().stream()
        .filter(ofPort -> ofPort.stream().noneMatch(PortInquiry::isSlow))
        .map(List::getFirst);
  }

  /** The fault of a workload in which next to no port reaches the threshold, even on its own. */
  Optional<Fault> slowFabricIn(Examination exam) {
    List<Suspect> withoutPeers =
        exam.uncleared().keySet().stream()
            .map(suspects::get)
            .filter(each -> each.status == Suspect.Status.NO_GOOD_PEERS)
            .toList();
    boolean hasEnoughPairs =
        exam.planned().limit(References.MIN_PAIRS).count() == References.MIN_PAIRS
            || !exam.criteria().expectations().isEmpty();
    if (withoutPeers.size() < MIN_SHARE_OF_WHOLE * exam.measuredEnds()
        || !hasEnoughPairs
        || exam.lows().stream().anyMatch(each -> each.failed() || each.remarks().stall() != null)) {
      return Optional.empty();
    }
    Stream<Reading> readings =
        exam.criteria().resize() == null
            ? exam.planned()
            : exam.experiments().stream().filter(exam::counts);
    List<Reading> sorted = readings.sorted(comparingDouble(exam::valueOf)).toList();
    return withoutPeers.stream()
        .filter(each -> !sorted.isEmpty() && each.isProved(true))
        .findFirst()
        .map(
            each ->
                new Fault(
                    Fault.Scope.FABRIC,
                    each.end.port(),
                    null,
                    exam,
                    sorted.get(sorted.size() / 2),
                    exam.planned().count(),
                    each.fault(Fault.Scope.FABRIC, null, 0).experiments()));
  }

  /** Explains the low readings that cross a suspect, or a port that other settings cure. */
  void explainLows() {
    for (Examination exam : exams) {
      for (Reading low : exam.lows()) {
        explanationOf(exam, low).ifPresent(explanation -> exam.explain(low, explanation));
      }
    }
  }

  private Optional<Explanation> explanationOf(Examination exam, Reading low) {
    List<End> ends = exam.endsOf(low.pair());
    // Either direction may have failed a load.
    Stream<End> crossed =
        low.failed() && low.ranBothWays()
            ? ends.stream().map(end -> new End(end.port(), End.DataFlow.EITHER))
            : ends.stream();
    if (crossed.anyMatch(this::isAtFault)) {
      return Optional.of(exam.isDisturbed(low) ? Explanation.DISTURBED : Explanation.FAULT);
    } else if (low.failed()) {
      return Optional.empty();
    } else if (!exam.areCleared(low.pair())) {
      boolean isDisturbed =
          ends.stream()
              .filter(exam.uncleared()::containsKey)
              .anyMatch(end -> metOtherTraffic(exam, end));
      return Optional.of(isDisturbed ? Explanation.DISTURBED : Explanation.UNCONFIRMED);
    }
    return ends.stream()
        .flatMap(end -> Stream.ofNullable(exam.cures().get(end)))
        .filter(cure -> !cure.is(Experiment.Kind.OnePath) || exam.fallsShort(cure))
        .findAny()
        .map(_ -> Explanation.SETTINGS);
  }

  private boolean metOtherTraffic(Examination exam, End end) {
    return exam.lowsAt(end).stream().anyMatch(exam::isDisturbed)
        || (besideJobs && varies(requireNonNull(suspects.get(end))));
  }

  boolean isAtFault(End end) {
    return byPort.getOrDefault(end.port(), List.of()).stream()
        .anyMatch(each -> isSlow(each) && each.end.overlaps(end));
  }

  private boolean isFaulty(End end) {
    return byPort.getOrDefault(end.port(), List.of()).stream()
        .anyMatch(each -> each.status == Suspect.Status.FAULTY);
  }

  private static boolean isSlow(Suspect suspect) {
    return suspect.status == Suspect.Status.FAULTY
        || suspect.status == Suspect.Status.NO_GOOD_PEERS;
  }

  private static Domain domainOf(Suspect suspect) {
    Examination exam = suspect.exam();
    PortId port = suspect.end.port();
    boolean withinGroup =
        exam.criteria().test().pattern().scopeOrAny() == PatternSpec.Scope.WithinGroup;
    return new Domain(
        exam,
        port.rail(),
        withinGroup ? exam.criteria().fabric().groupOf(port) : "",
        suspect.end.flow(),
        Math.round(exam.aloneGbps(suspect.plannedPair(exam))));
  }

  private boolean hasGoodPeer(Suspect suspect) {
    return choice.goodPeers(suspect, suspect.exam()).findAny().isPresent();
  }

  private boolean lacksGoodPeers(Suspect suspect) {
    return !suspect.isItsOwnPeer()
        && choice.goodPeers(suspect, suspect.exam()).limit(Suspect.MIN_GOOD_PEERS).count()
            < Suspect.MIN_GOOD_PEERS;
  }

  /** One direction of a port at a time, since a fault in one is enough to name the port. */
  private void examine(List<Suspect> ofPort, Set<Suspect> examined) {
    Suspect leading = null;
    for (Suspect suspect : ofPort) {
      boolean isFirstTry =
          suspect.attempts().findAny().isEmpty() && suspect.end.flow() != End.DataFlow.EITHER;
      if (examined.contains(suspect)) {
        leading = suspect;
      } else if (leading != null && isSlow(leading)) {
        suspect.status = leading.status;
      } else if (leading == null
          || leading.status == Suspect.Status.UNSETTLED
          || (isFirstTry && !suspect.isProved(lacksGoodPeers(suspect)))) {
        examine(suspect);
        if (isSlow(suspect)) {
          addFault(suspect, ofPort);
        }
        leading = leading == null || leading.status == Suspect.Status.UNSETTLED ? suspect : leading;
      }
    }
  }

  private void examine(Suspect suspect) {
    boolean lacksGoodPeers = lacksGoodPeers(suspect);
    boolean isProved = suspect.isProved(lacksGoodPeers || suspect.isItsOwnPeer());
    List<Trial> due = runnable(PortTrials.replays(suspect));
    if (due.isEmpty() && isProved) {
      due = runnable(choice.confirmations(suspect, lacksGoodPeers));
    } else if (due.isEmpty() && !suspect.hasWastedItsAttempts()) {
      due = runnable(choice.attempts(suspect));
    }
    trials.addAll(due);
    if (!due.isEmpty()) {
      suspect.status = Suspect.Status.OPEN;
    } else if (!isProved || (besideJobs && varies(suspect))) {
      suspect.status = Suspect.Status.UNSETTLED;
    } else {
      suspect.status = lacksGoodPeers ? Suspect.Status.NO_GOOD_PEERS : Suspect.Status.FAULTY;
    }
  }

  /**
   * A port's own fault gives the same figure each time. Jobs that load its leaf's uplinks do not.
   */
  private static boolean varies(Suspect suspect) {
    Examination exam = suspect.exam();
    DoubleSummaryStatistics values =
        suspect.attempts(exam).stream()
            .filter(each -> exam.counts(each) && !each.failed())
            .mapToDouble(exam::valueOf)
            .summaryStatistics();
    return !exam.criteria().isLatency()
        && values.getCount() > 1
        && values.getMin() < values.getMax() * (1 - 2 * exam.criteria().tolerance());
  }

  private List<Trial> runnable(List<Trial> wanted) {
    return wanted.stream().filter(peers::canRun).toList();
  }

  private void addFault(Suspect suspect, List<Suspect> ofPort) {
    boolean isFaulty = suspect.status == Suspect.Status.FAULTY;
    long pairs =
        Fault.countPairs(
            ofPort.stream()
                .flatMap(
                    each ->
                        each.exams.stream()
                            .flatMap(
                                exam ->
                                    Stream.concat(
                                            exam.lowsAt(each.end).stream(),
                                            each.attempts(exam).stream())
                                        .filter(
                                            low ->
                                                each.isItsOwnPeer()
                                                    || exam.isGood(each.end.peerIn(low.pair()))))));
    Finding.Direction direction =
        Fault.directionOf(ofPort.stream().map(each -> each.end.flow()).toList());
    faults.add(
        isFaulty
            ? suspect.fault(Fault.Scope.PORT, direction, pairs)
            : suspect.fault(Fault.Scope.PAIR, null, 1));
  }

  /**
   * Where a rail has no good peers at all, a few of its ports stand for the rest. Returns the
   * suspects that this settles or holds back.
   */
  private List<Suspect> examineIfWhole(List<Suspect> domain) {
    Suspect first = domain.getFirst();
    List<Suspect> live =
        domain.stream().filter(each -> peers.isLive(each.plannedPair(each.exam()))).toList();
    if (live.size() < MIN_NODES_OF_WHOLE
        || !live.stream().limit(MIN_NODES_OF_WHOLE).allMatch(this::lacksGoodPeers)
        || live.stream()
            .anyMatch(each -> each.evidence(true).isEmpty() && each.attempts().findAny().isEmpty())
        || !first.exam().cures().isEmpty()
        || (live.size() <= MAX_PORTS_TO_SEARCH && live.stream().anyMatch(this::hasGoodPeer))) {
      return List.of();
    }
    List<Suspect> representatives = live.subList(0, REPRESENTATIVES);
    representatives.forEach(this::examine);
    List<Trial> search = searchForGoodPair(live);
    trials.addAll(search);
    Suspect.Status status =
        !search.isEmpty()
                || representatives.stream().anyMatch(each -> each.status == Suspect.Status.OPEN)
            ? Suspect.Status.OPEN
            : representatives.getFirst().status;
    domain.forEach(each -> each.status = status);
    if (status == Suspect.Status.NO_GOOD_PEERS) {
      long pairs =
          Fault.countPairs(domain.stream().flatMap(each -> each.exam().lowsAt(each.end).stream()));
      Fault.Scope scope = domainOf(first).group().isEmpty() ? Fault.Scope.RAIL : Fault.Scope.GROUP;
      faults.add(representatives.getFirst().fault(scope, null, pairs));
    }
    return domain;
  }

  private static List<Trial> searchForGoodPair(List<Suspect> domain) {
    Examination exam = domain.getFirst().exam();
    int size = domain.size();
    var pairs = new ArrayList<PortPair>();
    for (int distance = 1; size <= MAX_PORTS_TO_SEARCH && 2 * distance <= size; distance++) {
      for (int i = 0; i < (2 * distance == size ? distance : size); i++) {
        pairs.add(exam.pairOf(domain.get(i).end, domain.get((i + distance) % size).end.port()));
      }
    }
    return pairs.stream()
        .limit(MAX_SEARCHED_PAIRS)
        .filter(pair -> exam.experimentsOn(pair).stream().noneMatch(Reading::isQuiet))
        .map(
            pair ->
                exam.trial(
                    pair,
                    Experiment.of(Experiment.Kind.OtherPeer)
                        .resizing(PortTrials.toSpreadOverBond(exam, pair)),
                    Trial.Spacing.FIRST))
        .toList();
  }
}
