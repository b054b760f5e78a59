package io.rdmabench.analysis.experiment;

import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNull;
import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.analysis.ceiling.Ceiling;
import io.rdmabench.analysis.results.Expectations;
import io.rdmabench.analysis.results.OutcomeReader;
import io.rdmabench.analysis.results.Reading;
import io.rdmabench.analysis.results.References;
import io.rdmabench.analysis.results.WorkloadCriteria;
import io.rdmabench.model.results.Metric;
import io.rdmabench.model.results.PeerGroup;
import io.rdmabench.model.results.ResultSeries;
import io.rdmabench.model.results.Sample;
import io.rdmabench.model.workload.Experiment;
import io.rdmabench.model.workload.PortId;
import io.rdmabench.model.workload.PortPair;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The readings of one workload, sorted by what they show. A good reading clears both of its ends,
 * whatever ran beside it. A low one proves nothing yet, and waits for an {@link Explanation}.
 */
public final class Examination {
  /** Two ceilings that are this close are the same. */
  static final double SAME_CEILING_SHARE = 0.97;

  private final ResultSeries series;
  private final WorkloadCriteria criteria;
  private final OutcomeReader outcomes;

  private final References references;
  private final List<Reading> experiments;
  private final Map<PortPair, List<Reading>> experimentsByPair = new HashMap<>();
  private final Map<End, List<Reading>> experimentsByEnd = new HashMap<>();
  private final List<Reading> lows = new ArrayList<>();
  private final Map<End, List<Reading>> lowsByEnd = new HashMap<>();
  private final List<Reading> uneven = new ArrayList<>();
  private final Set<PortPair> disturbedPairs = new HashSet<>();
  private final IdentityHashMap<Reading, Explanation> explanations = new IdentityHashMap<>();

  /** Each end that has yet to show what it can do, with its planned pair of the highest ceiling. */
  private final Map<End, PortPair> uncleared;

  /** The ends that only other settings or another path cleared, with the reading that did. */
  private final Map<End, Reading> cures = new LinkedHashMap<>();

  /** The ends that were good and have not been since, each with its last good reading. */
  private final Map<End, Reading> degradedEnds = new HashMap<>();

  private final FirstReadings first;

  Examination(
      ResultSeries series,
      WorkloadCriteria criteria,
      OutcomeReader outcomes,
      Peers peers,
      boolean appliesThreshold) {
    this.series = series;
    this.criteria = criteria;
    this.outcomes = outcomes;

    experiments =
        outcomes.readings().experimentsOf(series.workload()).stream().filter(this::isOwn).toList();
    references = new References(series, criteria, experiments, appliesThreshold);
    first = new FirstReadings(this, peers);
    uncleared = first.uncleared();
    if (criteria.resize() == null) {
      planned().forEach(this::addIfLow);
    }
    experiments.forEach(this::addExperiment);
    experiments.stream().filter(not(Variations::includes)).forEach(this::clearBy);
    Variations.thatCanClear(this).forEach(this::clearBy);
    findDegradedEnds();
  }

  public ResultSeries series() {
    return series;
  }

  public WorkloadCriteria criteria() {
    return criteria;
  }

  public boolean isRdma() {
    return criteria.workload().settings().transport().isRdma();
  }

  public References references() {
    return references;
  }

  public List<Reading> experiments() {
    return experiments;
  }

  public List<Reading> experimentsOn(PortPair pair) {
    return experimentsByPair.getOrDefault(pair, List.of());
  }

  /** The planned readings, the loads and the quiet retests that were low, void or failed. */
  public List<Reading> lows() {
    return lows;
  }

  public Explanation explanationOf(Reading low) {
    return explanations.getOrDefault(low, Explanation.UNCONFIRMED);
  }

  /** The readings that the pattern called for. Each call creates them anew. */
  public Stream<Reading> planned() {
    return series.rows().stream()
        .filter(row -> row.isPlanned() && row.first().isEvidence())
        .map(row -> readingOf(row.first()));
  }

  public Reading readingOf(Sample sample) {
    return experimentsOn(sample.pair()).stream()
        .filter(each -> sample.retest() && each.round() == sample.round())
        .findFirst()
        .orElseGet(() -> outcomes.readings().planned(series.workload(), sample));
  }

  public double valueOf(Reading reading) {
    return reading.failed() ? 0 : reading.sample().value(series.metric());
  }

  /** 1 at its reference or if it has none, below 1 if it is worse, and 0 if it failed. */
  public double scoreOf(Reading reading) {
    PeerGroup group = references.groupOf(reading);
    return reading.failed()
        ? 0
        : group == null ? 1 : series.metric().score(valueOf(reading), group.reference());
  }

  public boolean isLow(Reading reading) {
    return misses(reading, references.required(reading));
  }

  /** Whether it is less than both of its ports must show once. */
  public boolean fallsShort(Reading reading) {
    return misses(reading, references.requiredToClear(reading));
  }

  /** Whether our own thread stood still for long enough to explain what it lacks. */
  public boolean isVoid(Reading reading) {
    if (reading.remarks().pausedShare() == 0 || reading.failed()) {
      return false;
    }
    double required =
        reading.isQuiet() && !reading.is(Experiment.Kind.OnePath)
            ? references.requiredToClear(reading)
            : references.required(reading);
    Metric metric = series.metric();
    return (metric.score(valueOf(reading), required) < 1
            && metric.score(reading.valueWithoutPause(metric), required) >= 1)
        || Expectations.areMissedOnlyByPause(reading, criteria);
  }

  /** Whether any reading of its pair met foreign traffic, which cannot always be seen. */
  public boolean isDisturbed(Reading reading) {
    return !reading.failed() && disturbedPairs.contains(reading.pair());
  }

  /** Whether a poor value of it would say something against the fabric. */
  public boolean counts(Reading reading) {
    return reading.sample().isEvidence() && !isVoid(reading) && !isDisturbed(reading);
  }

  boolean isGood(Reading reading) {
    return reading.sample().isEvidence() && !isLow(reading) && !isVoid(reading);
  }

  /** Whether one reading is worse than another by more than the tolerance. */
  public boolean isClearlyWorse(double value, double other) {
    return series.metric().score(value, other) < series.metric().minScore(criteria.tolerance());
  }

  List<End> endsOf(PortPair pair) {
    return End.of(pair, criteria);
  }

  /** The pair that tests an end with a peer. */
  PortPair pairOf(End end, PortId peer) {
    var asClient = new PortPair(end.port(), peer);
    return endsOf(asClient).contains(end) ? asClient : asClient.reversed();
  }

  Map<End, PortPair> uncleared() {
    return uncleared;
  }

  Map<End, Reading> cures() {
    return cures;
  }

  /** The last good reading of an end that has since failed, or been slow alone, with two peers. */
  Optional<Reading> lastGoodOfDegraded(End end) {
    return Optional.ofNullable(degradedEnds.get(end));
  }

  /** Whether it has shown, on the test's own settings, that it can do all that it should. */
  boolean isGood(End end) {
    return first.wasMeasured(end) && !uncleared.containsKey(end) && !cures.containsKey(end);
  }

  boolean areCleared(PortPair pair) {
    return endsOf(pair).stream().noneMatch(uncleared::containsKey);
  }

  boolean wasEverFineAsPlanned(End end) {
    return first.wasEverFine(end);
  }

  int measuredEnds() {
    return first.measuredEnds();
  }

  List<Reading> experimentsAt(End end) {
    return experimentsByEnd.getOrDefault(end, List.of());
  }

  List<Reading> lowsAt(End end) {
    return lowsByEnd.getOrDefault(end, List.of());
  }

  /** The readings that are not low, though one of their queue pairs got little. */
  List<Reading> uneven() {
    return uneven;
  }

  Stream<Reading> unexplained() {
    return lows.stream().filter(not(explanations::containsKey));
  }

  void explain(Reading low, Explanation explanation) {
    explanations.put(low, explanation);
  }

  /** The pair's usual first flow label, or null if its paths cannot be chosen. */
  public @Nullable Integer flowLabelOf(PortPair pair) {
    return criteria.workload().settings().choosesPaths() && !pair.client().equals(pair.server())
        ? criteria.fabric().flowLabelOf(pair)
        : null;
  }

  /** Whether both ports together can carry as much as those of the other pair. */
  boolean reachesCeilingOf(PortPair pair, PortPair other) {
    return aloneGbps(pair) >= SAME_CEILING_SHARE * aloneGbps(other);
  }

  /** Whether the pair reaches its ceiling only if its flows are spread over a bond's members. */
  boolean isBond(PortPair pair) {
    Ceiling ceiling = criteria.canFillLink() ? criteria.ceilingOf(pair) : null;
    return ceiling != null && ceiling.needsSeveralPaths();
  }

  /** 0 where ceilings play no part. */
  double aloneGbps(PortPair pair) {
    Ceiling ceiling = criteria.canFillLink() ? criteria.ceilingOf(pair) : null;
    return ceiling == null ? 0 : ceiling.aloneGbps();
  }

  Trial trial(PortPair pair, Experiment experiment, Trial.Spacing spacing) {
    return new Trial(
        criteria.position(),
        outcomes.flowsOf(series.workload(), pair),
        (experiment.resize() == null ? experiment.resizing(criteria.resize()) : experiment)
            .inCollective(criteria.test().isCollective()),
        spacing);
  }

  /** A workload that cannot fill the link leaves its resized experiments to the one that can. */
  private boolean isOwn(Reading reading) {
    boolean resized = requireNonNull(reading.experiment()).resize() != null;
    return criteria.resize() != null ? resized : !resized || criteria.canFillLink();
  }

  private boolean misses(Reading reading, double required) {
    return reading.failed()
        || reading.remarks().stall() != null
        || series.metric().score(valueOf(reading), required) < 1;
  }

  private void addExperiment(Reading reading) {
    experimentsByPair.computeIfAbsent(reading.pair(), _ -> new ArrayList<>()).add(reading);
    endsOf(reading.pair())
        .forEach(end -> experimentsByEnd.computeIfAbsent(end, _ -> new ArrayList<>()).add(reading));
    boolean isFirstOfItsKind =
        requireNonNull(reading.experiment()).repeatsRound() == null
            && !Variations.includes(reading)
            && !reading.is(Experiment.Kind.SharedLink);
    if (reading.sample().isEvidence()
        && !reading.is(Experiment.Kind.SmallerPackets)
        && (isFirstOfItsKind || reading.failed())) {
      addIfLow(reading);
    }
  }

  private void addIfLow(Reading reading) {
    if (reading.sample().validity() == Sample.Validity.DISTURBED) {
      disturbedPairs.add(reading.pair());
    }
    if (isLow(reading) || isVoid(reading)) {
      lows.add(reading);
      endsOf(reading.pair())
          .forEach(end -> lowsByEnd.computeIfAbsent(end, _ -> new ArrayList<>()).add(reading));
    } else if (reading.remarks().slowest() != null) {
      uneven.add(reading);
    }
  }

  /**
   * A port may die or slow down in the middle of a run, and what it did before then does not clear
   * it.
   */
  private void findDegradedEnds() {
    var lastGood = new HashMap<End, Reading>();
    Set<End> doubted =
        lowsByEnd.keySet().stream()
            .filter(end -> isGood(end) && hasTwoBadPeersAfter(end, 0))
            .collect(toSet());
    Stream<Reading> all =
        doubted.isEmpty() ? Stream.empty() : Stream.concat(planned(), experiments.stream());
    all.filter(
            each ->
                !each.ranBothWays()
                    && !Variations.includes(each)
                    && !each.is(Experiment.Kind.SmallerPackets)
                    && isGood(each))
        .forEach(
            good ->
                endsOf(good.pair()).stream()
                    .filter(doubted::contains)
                    .forEach(
                        end ->
                            lastGood.merge(
                                end, good, BinaryOperator.maxBy(comparingInt(Reading::round)))));
    lastGood.forEach(
        (end, good) -> {
          if (hasTwoBadPeersAfter(end, good.round())) {
            degradedEnds.put(end, good);
            uncleared.put(end, good.pair());
          }
        });
  }

  private boolean hasTwoBadPeersAfter(End end, int round) {
    return lowsAt(end).stream()
            .filter(
                low ->
                    low.round() > round
                        && counts(low)
                        && !low.ranBothWays()
                        && (low.failed() || low.isAlone()))
            .map(Reading::pair)
            .distinct()
            .count()
        > 1;
  }

  private void clearBy(Reading reading) {
    if (!reading.sample().isEvidence() || reading.is(Experiment.Kind.SmallerPackets)) {
      return;
    }
    boolean clears = !fallsShort(reading) || showsUnspreadBond(reading);
    for (End end : endsOf(reading.pair())) {
      PortPair planned = uncleared.get(end);
      if (clears
          && planned != null
          && (reachesCeilingOf(reading.pair(), planned)
              || beatsFasterPeers(reading, end, planned))) {
        uncleared.remove(end);
        if (Variations.includes(reading)) {
          cures.put(end, reading);
        }
      }
    }
  }

  /** Whether an end does better with a slower peer than with its equals. It is not their limit. */
  private boolean beatsFasterPeers(Reading withSlower, End end, PortPair planned) {
    List<Reading> withEquals =
        experimentsAt(end).stream()
            .filter(each -> each.sample().isEvidence() && reachesCeilingOf(each.pair(), planned))
            .toList();
    return withEquals.stream().anyMatch(Reading::isAlone)
        && withEquals.stream().allMatch(each -> isClearlyWorse(valueOf(each), valueOf(withSlower)));
  }

  /**
   * Whether one path carries all that a member of a bond can, and many queue pairs carry the same
   * in equal parts. A switch that hashes on addresses alone sends them all over one sound member.
   */
  private boolean showsUnspreadBond(Reading onePath) {
    return onePath.is(Experiment.Kind.OnePath)
        && !isLow(onePath)
        && experimentsOn(onePath.pair()).stream()
            .filter(
                each ->
                    requireNonNull(each.experiment()).resize() != null
                        && !each.is(Experiment.Kind.OnePath)
                        && isGood(each))
            .anyMatch(
                each ->
                    each.remarks().slowest() == null
                        && !isClearlyWorse(valueOf(onePath), valueOf(each)));
  }

  /** Why a reading was low. */
  public enum Explanation {
    /** It crosses a part that the experiments have shown to be at fault. */
    FAULT,
    /** One of its ports is slow now and then. */
    INTERMITTENT,
    /** More queue pairs or another NUMA node cure it. */
    SETTINGS,
    /** It is slow only beside other flows. */
    SHARED,
    /** It did not happen again. */
    ONCE,
    /** Our own thread stood still, and a later reading took its place. */
    VOID,
    /** Traffic that was not ours may have slowed it. */
    DISTURBED,
    UNCONFIRMED
  }
}
