package io.rdmabench.analysis.burnin;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import io.rdmabench.analysis.experiment.Examination;
import io.rdmabench.analysis.results.PassRemarks;
import io.rdmabench.analysis.results.Reading;
import io.rdmabench.analysis.results.WorkloadCriteria;
import io.rdmabench.model.results.Metric;
import io.rdmabench.model.results.PeerGroup;
import io.rdmabench.model.results.Sample;
import io.rdmabench.model.timeline.PairHistory;
import io.rdmabench.model.timeline.Timeline;
import io.rdmabench.model.workload.Experiment;
import io.rdmabench.model.workload.PortId;
import io.rdmabench.model.workload.PortPair;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.function.BiPredicate;

/**
 * Finds the passes in which a pair fell below its own level. Paths are pinned, so what a pair
 * shares is the same in each pass, and only a change over time is sought. The usual experiments
 * examine a pair that is slow at any time.
 */
final class SlowPasses {
  private static final int MIN_LOWS = 3;

  /** A reading that is this low, for this long in all, is no noise however seldom it came. */
  private static final double MAX_DEEP_SCORE = 0.8;

  private static final double MAX_DEEP_SCORE_OF_CPU = 0.5;

  private static final double MIN_DEEP_SECONDS = 60;

  /** Of a pair's best readings, so many may be luck. */
  private static final int MAX_OUTLIERS = 2;

  /** A fault of this share of the passes is beyond chance, and so is a pause in as many. */
  private static final double LARGE_SHARE = 0.25;

  final List<BadReading> lows = new ArrayList<>();

  /** Low beside traffic that was not ours. */
  final List<BadReading> disturbed = new ArrayList<>();

  /** Low only because our own thread stood still. */
  final List<BadReading> paused = new ArrayList<>();

  /** Far too low for a minute, which the measurement's mean hides. Each has that minute's rate. */
  final List<BadReading> dips = new ArrayList<>();

  private final Examination exam;
  private final Timeline timeline;
  private final PassRemarks remarks;
  private final Metric metric;
  private final BiPredicate<PortId, Integer> metOtherTraffic;

  /** For each rail, the rounds in which a pair was far below a level that is surely its own. */
  private final Map<String, BitSet> easedRounds = new HashMap<>();

  private final Map<PortPair, Reading> lastLows = new HashMap<>();
  private final int[] pairsInPass;
  private final int mostPairs;

  SlowPasses(
      Examination exam,
      Timeline timeline,
      PassRemarks remarks,
      BiPredicate<PortId, Integer> metOtherTraffic) {
    this.exam = exam;
    this.timeline = timeline;
    this.remarks = remarks;
    this.metOtherTraffic = metOtherTraffic;
    metric = exam.series().metric();
    exam.lows().stream()
        .filter(low -> low.experiment() == null)
        .forEach(low -> lastLows.put(low.pair(), low));
    pairsInPass = new int[timeline.passes().size() + 1];
    timeline
        .pairs()
        .forEach(
            pair ->
                pair.values()
                    .rounds()
                    .forEach(round -> pairsInPass[timeline.passOf(round).number()]++));
    mostPairs = Arrays.stream(pairsInPass).max().orElseThrow();
    timeline.pairs().forEach(this::examine);
    examineAgainWithoutGains();
  }

  /** A flow that gained while another was slow would seem slow at all other times. */
  private void examineAgainWithoutGains() {
    List<List<BadReading>> all = List.of(lows, disturbed, paused);
    var doubted = new HashSet<PairHistory>();
    all.stream()
        .flatMap(List::stream)
        .forEach(
            low -> {
              if (!low.mayBlame()) {
                doubted.add(low.history());
              } else if (low.score() <= MAX_DEEP_SCORE) {
                easedRoundsOf(low.pair()).set(low.round());
              }
            });
    all.forEach(own -> own.removeIf(low -> doubted.contains(low.history())));
    dips.removeIf(dip -> doubted.contains(dip.history()));
    timeline.pairs().stream().filter(doubted::contains).forEach(this::examine);
  }

  private BitSet easedRoundsOf(PortPair pair) {
    return easedRounds.computeIfAbsent(pair.client().rail(), _ -> new BitSet());
  }

  /** Whether these readings, of one pair or one port, are more than chance. */
  boolean areDecisive(Collection<BadReading> readings) {
    if (readings.isEmpty()) {
      return false;
    }
    BadReading any = readings.iterator().next();
    if (!isLimitedByLink(any)) {
      // What the CPU limits varies by itself.
      return areMany(readings)
          || (isOnHardware(any) && areLasting(readings, MAX_DEEP_SCORE_OF_CPU));
    }
    return areLasting(readings, MAX_DEEP_SCORE)
        || readings.stream().collect(groupingBy(BadReading::history, counting())).values().stream()
            .anyMatch(count -> count >= MIN_LOWS);
  }

  /** Whether the readings of one pair would be decisive, if the CPU could not be their cause. */
  boolean areDoubtful(List<BadReading> readings) {
    return isOnHardware(readings.getFirst())
        && areLasting(readings, MAX_DEEP_SCORE)
        && !areDecisive(readings);
  }

  /** Whether those at or below this score are more than a moment. */
  private boolean areLasting(Collection<BadReading> readings, double maxScore) {
    List<BadReading> deep = readings.stream().filter(each -> each.score() <= maxScore).toList();
    return passesOf(deep) >= MIN_LOWS
        || deep.stream()
                .mapToInt(BadReading::round)
                .distinct()
                .mapToDouble(timeline::secondsOf)
                .sum()
            >= MIN_DEEP_SECONDS;
  }

  boolean isOnHardware(BadReading low) {
    return exam.criteria().ceilingOf(low.pair()) != null;
  }

  /** Settings that need not fill a link may still have done so. */
  private boolean isLimitedByLink(BadReading low) {
    WorkloadCriteria criteria = exam.criteria();
    Double ceilingGbps = criteria.ceilingGbps(criteria.shareOf(low.pair()));
    return ceilingGbps != null
        && (criteria.canFillLink()
            || (!metric.isLatency()
                && low.level() >= WorkloadCriteria.MIN_SHARE_OF_CEILING * ceilingGbps));
  }

  boolean areMany(Collection<BadReading> readings) {
    return passesOf(readings) >= Math.max(MIN_LOWS, LARGE_SHARE * timeline.passes().size());
  }

  private long passesOf(Collection<BadReading> readings) {
    return readings.stream().map(each -> timeline.passOf(each.round())).distinct().count();
  }

  private void examine(PairHistory history) {
    PortPair pair = history.pair();
    int[] rounds =
        history
            .values()
            .rounds()
            .filter(
                round -> remarks.validity(pair, round).compareTo(Sample.Validity.DISTURBED) <= 0)
            .toArray();
    if (rounds.length == 0) {
      return;
    }
    Reading last = exam.readingOf(exam.series().row(pair).orElseThrow().first());
    OptionalDouble again = againOf(last);
    double level = levelOf(history, rounds, last, again);
    // Its level is surely its own if a repeat of its round reached it, or else if it began with it.
    double sureLevel = again.orElse(history.values().at(rounds[0]).orElseThrow());
    double minScore = metric.minScore(exam.criteria().tolerance());
    for (int round : rounds) {
      double value = history.values().at(round).orElseThrow();
      double score = metric.score(value, level);
      addIfDipped(history, round, value, level);
      boolean stalled = remarks.stalled(pair, round);
      if (score >= minScore && !stalled) {
        continue;
      }
      var low =
          new BadReading(
              history,
              round,
              value,
              level,
              score,
              stalled || exam.isClearlyWorse(value, sureLevel));
      if (!stalled
          && !metric.isLatency()
          && score / (1 - remarks.pausedShare(pair, round)) >= minScore) {
        paused.add(low);
      } else if (metOtherTraffic.test(pair.client(), round)
          || metOtherTraffic.test(pair.server(), round)
          || remarks.validity(pair, round) == Sample.Validity.DISTURBED) {
        disturbed.add(low);
      } else {
        lows.add(low);
      }
    }
  }

  private void addIfDipped(PairHistory history, int round, double mean, double level) {
    double worst = mean * remarks.worstMinuteShare(history.pair(), round);
    if (!metric.isLatency() && mean > MAX_DEEP_SCORE * level && worst <= MAX_DEEP_SCORE * level) {
      dips.add(new BadReading(history, round, worst, level, worst / level, false));
    }
  }

  /** What the pair gives when it does well. */
  private double levelOf(PairHistory history, int[] rounds, Reading last, OptionalDouble again) {
    // Where flows are missing or slow, the others take their share.
    BitSet eased = easedRoundsOf(history.pair());
    int[] comparable =
        Arrays.stream(rounds).filter(round -> isComplete(round) && !eased.get(round)).toArray();
    double[] values =
        Arrays.stream(comparable.length == 0 ? rounds : comparable)
            .mapToDouble(round -> history.values().at(round).orElseThrow())
            .toArray();
    double level =
        PeerGroup.referenceOf(
            values,
            metric,
            exam.criteria().tolerance(),
            Math.min(MAX_OUTLIERS, PeerGroup.outliersAmong(values.length)));

    PeerGroup group = last.sample().isEvidence() ? exam.references().groupOf(last) : null;
    if (group == null || metric.isLatency()) {
      return level;
    }
    // A port that heats up within a minute is slow in every pass, and fast in a short retest.
    double shown =
        isComplete(last.round())
            ? Math.min(again.orElse(exam.valueOf(last)), group.reference())
            : 0;
    return Math.min(
        shown > 0 && exam.isClearlyWorse(level, shown) ? shown : level,
        requireNonNullElse(group.ceilingGbps(), Double.POSITIVE_INFINITY));
  }

  /**
   * The bandwidth that the experiments found for the pair under the burn-in's load, if they sought
   * it.
   */
  private OptionalDouble againOf(Reading last) {
    if (metric.isLatency()) {
      return OptionalDouble.empty();
    }
    OptionalDouble repeated =
        exam.experimentsOn(last.pair()).stream()
            .filter(
                each -> each.is(Experiment.Kind.Repeat) && !each.ranBothWays() && exam.counts(each))
            .mapToDouble(exam::valueOf)
            .max();
    Reading low = lastLows.get(last.pair());
    if (repeated.isPresent() || low == null) {
      return repeated;
    }
    return switch (exam.explanationOf(low)) {
      case ONCE -> OptionalDouble.of(Double.POSITIVE_INFINITY);
      case SHARED -> OptionalDouble.of(exam.valueOf(low));
      default -> OptionalDouble.empty();
    };
  }

  private boolean isComplete(int round) {
    return pairsInPass[timeline.passOf(round).number()] == mostPairs;
  }
}
