package io.rdmabench.analysis.experiment;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNull;

import io.rdmabench.analysis.results.Reading;
import io.rdmabench.analysis.results.WorkloadCriteria;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.workload.PortId;
import io.rdmabench.model.workload.PortPair;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An end that has yet to show what it can do in some workloads, and the evidence against it. */
final class Suspect {
  /** Two readings alone, or six with a few other pairs beside them, each time different ones. */
  static final int WEIGHT_OF_PROOF = 6;

  static final int WEIGHT_ALONE = 3;

  /** A port is at fault only if it is slow with this many peers that are fast with others. */
  static final int MIN_GOOD_PEERS = 2;

  /** After so many attempts that showed nothing, such as void ones, a suspect stays unconfirmed. */
  private static final int MAX_WASTED_ATTEMPTS = 3;

  private static final int MAX_ATTEMPTS = 40;

  final End end;

  /** The most telling first. */
  final List<Examination> exams = new ArrayList<>();

  Status status = Status.OPEN;

  /** What is known of it. */
  enum Status {
    /** More experiments are due. */
    OPEN,
    /** It is slow with good peers, and no variation cures it. */
    FAULTY,
    /** It is slow on its own, and there are too few good peers to tell it from the other end. */
    NO_GOOD_PEERS,
    /** No further experiment can be made. */
    UNSETTLED
  }

  /** A reading, with the examination that it belongs to. */
  record Evidence(Examination exam, Reading reading) {
    int weight() {
      return reading.failed() || reading.isAlone() ? WEIGHT_ALONE : 1;
    }
  }

  Suspect(End end) {
    this.end = end;
  }

  Examination exam() {
    return exams.getFirst();
  }

  PortPair plannedPair(Examination exam) {
    return requireNonNull(exam.uncleared().get(end));
  }

  /** In loopback, and as the target of an incast, a port has no peer that could be at fault. */
  boolean isItsOwnPeer() {
    return plannedPair(exam()).client().equals(plannedPair(exam()).server());
  }

  /** The quiet readings of it on the test's own settings. */
  List<Reading> attempts(Examination exam) {
    return exam.experimentsAt(end).stream()
        .filter(Reading::isAttempt)
        .filter(each -> isCurrent(exam, each))
        .toList();
  }

  private boolean isCurrent(Examination exam, Reading reading) {
    return reading.round() > exam.lastGoodOfDegraded(end).map(Reading::round).orElse(0);
  }

  Stream<Evidence> attempts() {
    return exams.stream()
        .flatMap(exam -> attempts(exam).stream().map(each -> new Evidence(exam, each)));
  }

  /** Its failures, and the best of the attempts in which it fell short. */
  List<Evidence> evidence(boolean withAnyPeer) {
    Stream<Evidence> plannedFailures =
        exams.stream()
            .flatMap(
                exam ->
                    exam.lowsAt(end).stream()
                        .filter(
                            low -> low.failed() && low.experiment() == null && isCurrent(exam, low))
                        .map(low -> new Evidence(exam, low)));
    return Stream.concat(plannedFailures, attempts())
        .filter(
            each -> each.exam().counts(each.reading()) && each.exam().fallsShort(each.reading()))
        .filter(each -> each.reading().failed() || !isBeaten(each))
        .filter(each -> withAnyPeer || each.exam().isGood(end.peerIn(each.reading().pair())))
        .toList();
  }

  /** An attempt that is clearly worse than another met something more than the port's own limit. */
  private boolean isBeaten(Evidence attempt) {
    Examination exam = attempt.exam();
    return attempts(exam).stream()
        .anyMatch(
            other ->
                other.sample().isEvidence()
                    && !other.failed()
                    && exam.isClearlyWorse(exam.valueOf(attempt.reading()), exam.valueOf(other)));
  }

  boolean isProved(boolean withAnyPeer) {
    List<Evidence> evidence = evidence(withAnyPeer);
    if (withAnyPeer && evidence.stream().anyMatch(each -> each.reading().failed())) {
      return true;
    }
    return evidence.stream().mapToInt(Evidence::weight).sum() >= WEIGHT_OF_PROOF
        && (withAnyPeer
            || evidence.stream().map(each -> peerIn(each.reading())).distinct().count()
                >= MIN_GOOD_PEERS);
  }

  boolean hasWastedItsAttempts() {
    return attempts().count() >= MAX_ATTEMPTS
        || attempts()
                .filter(
                    each ->
                        !each.exam().counts(each.reading())
                            || !each.exam().fallsShort(each.reading()))
                .count()
            >= (long) MAX_WASTED_ATTEMPTS * Math.min(2, exams.size());
  }

  PortId peerIn(Reading reading) {
    return end.peerIn(reading.pair()).port();
  }

  /** Its best value so far in the most telling workload. */
  double bestValue() {
    return Stream.concat(exam().lowsAt(end).stream(), attempts(exam()).stream())
        .filter(each -> each.sample().isEvidence() && !each.failed())
        .map(exam()::valueOf)
        .reduce(exam().series().metric()::better)
        .orElse(0.0);
  }

  /** Whether a peer can show what this end can do, or at least that it does less than that peer. */
  Predicate<PortId> fastEnoughPeers(Examination exam) {
    double bestValue = exam.equals(exam()) ? bestValue() : 0;
    return peer -> {
      PortPair pair = exam.pairOf(end, peer);
      return exam.reachesCeilingOf(pair, plannedPair(exam))
          || (bestValue > 0
              && bestValue
                  < WorkloadCriteria.MIN_SHARE_OF_CEILING
                      * exam.aloneGbps(pair)
                      * (1 - exam.criteria().tolerance()));
    };
  }

  /**
   * The evidence to quote, and to vary: the first failure, or else the first of the first workload.
   */
  Evidence example(boolean withAnyPeer) {
    return Collections.min(
        evidence(withAnyPeer),
        comparing((Evidence each) -> !each.reading().failed())
            .thenComparingInt(each -> exams.indexOf(each.exam()))
            .thenComparingInt(each -> each.reading().round()));
  }

  Fault fault(Fault.Scope scope, Finding.@Nullable Direction direction, long pairs) {
    Evidence example = example(scope != Fault.Scope.PORT || isItsOwnPeer());
    List<Reading> experiments =
        exams.stream()
            .flatMap(exam -> exam.experimentsAt(end).stream())
            .filter(each -> each.isQuiet() && each.sample().isEvidence())
            .sorted(comparingInt(Reading::round))
            .toList();
    return new Fault(
        scope, end.port(), direction, example.exam(), example.reading(), pairs, experiments);
  }
}
