package io.rdmabench.analysis.experiment;

import static java.util.Objects.requireNonNull;
import static java.util.function.Function.identity;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toMap;

import io.rdmabench.analysis.experiment.Examination.Explanation;
import io.rdmabench.analysis.results.Reading;
import io.rdmabench.model.workload.Experiment;
import io.rdmabench.model.workload.FlowGroup;
import io.rdmabench.model.workload.PortPair;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Tells flows that held each other back from those that were low by chance. Paths are pinned, so a
 * round that is run again has the same collisions.
 */
final class SharingInquiry {
  private static final int MAX_REPEATED_ROUNDS = 12;

  /** A reading above this share of its reference is too close to it for a repeat to tell much. */
  static final double MAX_TELLING_SCORE = 0.8;

  final List<List<FlowGroup>> rounds = new ArrayList<>();

  private final Peers peers;
  private final SlowFlowsByRound slowFlows;
  private final Map<Examination, List<Reading>> shared = new LinkedHashMap<>();
  private boolean isProved;

  /** The unexplained low readings of one workload in one round. */
  private record LowRound(Examination exam, int number, List<Reading> lows) {}

  SharingInquiry(List<Examination> exams, Peers peers, SlowFlowsByRound slowFlows) {
    this.peers = peers;
    this.slowFlows = slowFlows;
    var crowded = new ArrayList<LowRound>();
    for (Examination exam : exams) {
      exam.unexplained()
          .filter(low -> !low.isQuiet() && exam.counts(low) && slowFlows.includesOthers(exam, low))
          .collect(groupingBy(Reading::round, TreeMap::new, toList()))
          .forEach((number, lows) -> crowded.add(new LowRound(exam, number, lows)));
    }
    long repeated =
        exams.stream()
            .flatMap(exam -> exam.experiments().stream())
            .filter(SharingInquiry::repeatsWholeRound)
            .map(Reading::round)
            .distinct()
            .count();
    for (LowRound round : crowded) {
      Map<PortPair, Reading> again = repeatOf(round);
      if (!again.isEmpty()) {
        compare(round, again);
      } else if (repeated + rounds.size() < MAX_REPEATED_ROUNDS
          && !round.exam().criteria().isLatency()) {
        repeat(round);
      }
    }
    exams.forEach(this::explainRest);
  }

  /** The planned readings and the loads that were held back by each other. */
  Map<Examination, List<Reading>> shared() {
    return shared;
  }

  /** The first readings of a round, low or not. */
  static List<Reading> readingsOf(Examination exam, Reading one) {
    Stream<Reading> all =
        one.experiment() == null
            ? exam.planned()
            : exam.experiments().stream().filter(exam::counts);
    return all.filter(each -> each.round() == one.round() && !each.failed()).toList();
  }

  /** A round that runs these readings again. The two directions of a load are one pair. */
  static List<FlowGroup> again(
      Examination exam, List<Reading> readings, Experiment.Kind kind, Peers peers) {
    boolean bothWays = readings.getFirst().experiment() != null;
    Experiment experiment =
        Experiment.of(kind).repeating(readings.getFirst().round()).inBothWays(bothWays);
    var pairs = new LinkedHashSet<PortPair>();
    readings.stream()
        .map(Reading::pair)
        .filter(pair -> !bothWays || !pairs.contains(pair.reversed()))
        .forEachOrdered(pairs::add);
    return Trial.together(
        pairs.stream()
            .map(pair -> exam.trial(pair, experiment, Trial.Spacing.ALONE))
            .filter(peers::canRun)
            // A collective's round is too large to store, so one pair stands for it.
            .limit(
                kind == Experiment.Kind.Repeat && exam.criteria().test().isCollective()
                    ? 1
                    : Long.MAX_VALUE)
            .toList());
  }

  /** Whether a second reading is nearer to the low one than to the reference. */
  static boolean agrees(Examination exam, Reading low, Reading again) {
    return exam.counts(again) && exam.scoreOf(again) < (1 + exam.scoreOf(low)) / 2;
  }

  private static boolean repeatsWholeRound(Reading reading) {
    return reading.is(Experiment.Kind.Repeat);
  }

  private static Map<PortPair, Reading> repeatOf(LowRound round) {
    return round.exam().experiments().stream()
        .filter(
            each ->
                repeatsWholeRound(each)
                    && Objects.equals(
                        requireNonNull(each.experiment()).repeatsRound(), round.number()))
        .collect(toMap(Reading::pair, identity(), (first, _) -> first));
  }

  private void repeat(LowRound round) {
    List<Reading> readings = readingsOf(round.exam(), round.lows().getFirst());
    List<FlowGroup> again = again(round.exam(), readings, Experiment.Kind.Repeat, peers);
    if (!again.isEmpty()) {
      rounds.add(again);
      round.lows().forEach(low -> round.exam().explain(low, Explanation.UNCONFIRMED));
    }
  }

  private void compare(LowRound round, Map<PortPair, Reading> again) {
    Examination exam = round.exam();
    Predicate<Reading> recurs =
        low -> {
          Reading second = again.get(low.pair());
          return second != null
              && agrees(exam, low, second)
              && slowFlows.includesOthers(exam, second);
        };
    boolean anyRecurs = round.lows().stream().anyMatch(recurs);
    isProved |= anyRecurs;
    for (Reading low : round.lows()) {
      Reading second = again.get(low.pair());
      boolean tellsLittle =
          exam.scoreOf(low) > MAX_TELLING_SCORE || second == null || !exam.counts(second);
      if (recurs.test(low) || (anyRecurs && tellsLittle)) {
        addShared(exam, low);
      } else {
        boolean wasRepeated = second != null && second.sample().isEvidence();
        exam.explain(low, wasRepeated ? Explanation.ONCE : Explanation.UNCONFIRMED);
      }
    }
  }

  private void explainRest(Examination exam) {
    for (Reading low : exam.unexplained().toList()) {
      boolean ranBesideOthers =
          !low.isAlone() && exam.counts(low) && slowFlows.includesOthers(exam, low);
      if (ranBesideOthers && !low.isQuiet() && isProved) {
        addShared(exam, low);
      } else {
        // The flows beside an experiment may have been of another workload.
        boolean mayHaveCollided =
            isProved && low.isQuiet() && !low.isAlone() && !low.is(Experiment.Kind.Watch);
        exam.explain(
            low,
            mayHaveCollided || (ranBesideOthers && low.isQuiet() && isProved)
                ? Explanation.SHARED
                : Explanation.ONCE);
      }
    }
  }

  private void addShared(Examination exam, Reading low) {
    exam.explain(low, Explanation.SHARED);
    shared.computeIfAbsent(exam, _ -> new ArrayList<>()).add(low);
  }
}
