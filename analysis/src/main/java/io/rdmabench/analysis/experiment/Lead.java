package io.rdmabench.analysis.experiment;

import static java.util.Comparator.comparingDouble;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.function.Function.identity;
import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.analysis.results.Reading;
import io.rdmabench.model.workload.Experiment;
import io.rdmabench.model.workload.PathAttributes;
import io.rdmabench.model.workload.PortPair;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A flow between two cleared ports that was slow, and may have crossed a slow link.
 *
 * @param flowLabel its one label, or the first of its pair's if that is not the usual one
 * @param onePath whether it is one queue pair of the reading, and not all
 */
record Lead(Examination exam, PortPair pair, @Nullable Integer flowLabel, boolean onePath) {
  private static final int MIN_TRIES_ALONE = 2;

  /** One more than for a single path, since no other path is there to be compared with it. */
  private static final int MIN_TRIES_OF_PAIR = 3;

  private static final int MAX_WASTED_TRIES = 3;
  private static final int MAX_OWN_PATHS = 4;
  private static final int FIRST_OTHER_PATHS = 3;
  private static final int MAX_OTHER_PATHS = 6;

  /** The flow that a low or uneven reading points to. */
  static Lead of(Examination exam, Reading reading) {
    Integer usual = exam.flowLabelOf(reading.pair());
    Reading.SlowestQueuePair slowest = reading.remarks().slowest();
    if (usual == null
        || slowest == null
        || !exam.counts(reading)
        || exam.criteria().test().isIncast()) {
      return new Lead(exam, reading.pair(), reading.otherFlowLabel(), false);
    }
    int first = requireNonNullElse(reading.otherFlowLabel(), usual);
    return new Lead(
        exam, reading.pair(), PathAttributes.flowLabelAfter(first, slowest.index()), true);
  }

  /** The same with one queue pair's path in place of all, where there is such a choice. */
  Lead narrowed() {
    return onePath || !hasPaths() ? this : new Lead(exam, pair, firstLabel(), true);
  }

  /** The quiet readings of the same flow. */
  List<Reading> tries() {
    return readings().filter(Reading::isQuiet).toList();
  }

  /** Whether the same flow has been fast at some time. */
  boolean isCleared() {
    Stream<Reading> planned =
        exam.series().row(pair).stream()
            .filter(
                row ->
                    !onePath
                        && flowLabel == null
                        && row.isPlanned()
                        && exam.criteria().resize() == null)
            .map(row -> exam.readingOf(row.first()));
    return Stream.concat(readings(), planned).anyMatch(exam::isGood);
  }

  List<Reading> lows() {
    return tries().stream().filter(exam::counts).toList();
  }

  boolean isSlowAlone() {
    return lows().stream().filter(Reading::isAlone).count() >= MIN_TRIES_ALONE
        && (onePath || lows().size() >= MIN_TRIES_OF_PAIR);
  }

  boolean hasWastedItsTries() {
    return tries().size() - lows().size() >= MAX_WASTED_TRIES;
  }

  Trial trial(Trial.Spacing spacing) {
    Experiment.Kind kind = onePath ? Experiment.Kind.OnePath : Experiment.Kind.SamePath;
    Trial trial = exam.trial(pair, Experiment.of(kind).withFlowLabel(flowLabel), spacing);
    // After a first try too many are still low to keep them all apart.
    List<Integer> lowRounds = lows().stream().map(Reading::round).toList();
    return lowRounds.size() < 2 ? trial : trial.apartFrom(lowRounds);
  }

  /** For a flow that is slow alone: its paths one by one, other paths, and its ends with others. */
  List<Trial> comparisons() {
    if (!hasPaths()) {
      return replaysOfEnds();
    }
    var variations = new Variations(exam, lows().getFirst(), Trial.Spacing.ALONE);
    List<Trial> first =
        Stream.concat(
                variations.onePathEach(firstLabel(), ownPaths()),
                variations.otherPaths(FIRST_OTHER_PATHS))
            .toList();
    if (!first.isEmpty() || slowestPath().filter(not(this::hasFasterPath)).isEmpty()) {
      return first;
    }
    return Stream.of(
            variations.otherPaths(MAX_OTHER_PATHS),
            variations.moreQueuePairs(),
            replaysOfEnds().stream())
        .flatMap(identity())
        .toList();
  }

  /** A good pair of each end again, since a port may have slowed down after that cleared it. */
  private List<Trial> replaysOfEnds() {
    int since = lows().getFirst().round();
    return exam.endsOf(pair).stream()
        .filter(
            end ->
                exam.experimentsAt(end).stream()
                    .noneMatch(
                        each ->
                            each.round() > since && each.isQuiet() && !each.pair().equals(pair)))
        .flatMap(
            end ->
                exam.planned()
                    .filter(
                        each ->
                            exam.endsOf(each.pair()).contains(end)
                                && !each.pair().equals(pair)
                                && exam.isGood(each))
                    .limit(1))
        .map(
            good ->
                exam.trial(good.pair(), Experiment.of(Experiment.Kind.Alone), Trial.Spacing.ALONE))
        .toList();
  }

  /** The slowest of its own paths, if that is slow by itself. */
  Optional<Reading> slowestPath() {
    var path = new PathAttributes(0, 0, 0, null, hasPaths() ? firstLabel() : null, false);
    Set<Integer> own =
        IntStream.range(0, ownPaths()).map(path::flowLabelOf).boxed().collect(toSet());
    return singlePaths()
        .filter(each -> own.contains(each.otherFlowLabel()) && exam.isLow(each))
        .min(comparingDouble(exam::valueOf));
  }

  /**
   * Whether no path is worse than the others, and several together carry more than one. Its queue
   * pairs then only met each other on links that are narrower than its ports.
   */
  boolean hasOnlyNarrowPaths(Reading first) {
    if (!hasPaths() || singlePaths().findAny().isEmpty()) {
      return false;
    }
    double together =
        exam.experimentsOn(pair).stream()
            .filter(each -> each.is(Experiment.Kind.MoreQueuePairs) && exam.isGood(each))
            .mapToDouble(exam::valueOf)
            .reduce(
                Math.max(exam.valueOf(first), onePath ? 0 : exam.valueOf(lows().getFirst())),
                Math::max);
    return slowestPath()
        .map(
            slowest ->
                !hasFasterPath(slowest) && exam.isClearlyWorse(exam.valueOf(slowest), together))
        .orElse(true);
  }

  private boolean hasFasterPath(Reading slow) {
    return singlePaths()
        .anyMatch(other -> exam.isClearlyWorse(exam.valueOf(slow), exam.valueOf(other)));
  }

  private Stream<Reading> singlePaths() {
    return exam.experimentsOn(pair).stream()
        .filter(each -> each.is(Experiment.Kind.OnePath) && each.isAlone() && exam.counts(each));
  }

  private boolean hasPaths() {
    return exam.flowLabelOf(pair) != null && !exam.criteria().isLatency();
  }

  private int firstLabel() {
    return flowLabel != null ? flowLabel : requireNonNull(exam.flowLabelOf(pair));
  }

  private int ownPaths() {
    return onePath ? 1 : Math.min(MAX_OWN_PATHS, exam.criteria().workload().queuePairs());
  }

  private Stream<Reading> readings() {
    return exam.experimentsOn(pair).stream()
        .filter(each -> Objects.equals(each.otherFlowLabel(), flowLabel))
        .filter(
            each ->
                onePath
                    ? each.is(Experiment.Kind.OnePath)
                    : requireNonNull(each.experiment()).resizing(null).keepsSettings());
  }
}
