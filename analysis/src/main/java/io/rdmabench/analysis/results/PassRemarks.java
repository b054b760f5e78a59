package io.rdmabench.analysis.results;

import io.rdmabench.model.results.Metric;
import io.rdmabench.model.results.PairResult;
import io.rdmabench.model.results.Sample;
import io.rdmabench.model.timeline.ByRound;
import io.rdmabench.model.workload.PortPair;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.function.BinaryOperator;

/**
 * What the timeline of a burn-in's workload does not keep: the few readings that were paused,
 * stalled, unsteady, disturbed or invalid, and each pair's first miss of an expectation.
 */
public final class PassRemarks {
  private static final List<Sample.Validity> VALIDITIES = List.of(Sample.Validity.values());
  private static final double MIN_STEADY_SHARE = 0.95;

  private final Map<PortPair, ByRound> pausedShares = new HashMap<>();
  private final Map<PortPair, ByRound> stalls = new HashMap<>();
  private final Map<PortPair, ByRound> worstMinuteShares = new HashMap<>();
  private final Map<PortPair, ByRound> validities = new HashMap<>();
  private final Map<PortPair, Miss> misses = new HashMap<>();

  private record Miss(int round, Sample.Validity validity, Map<Metric, Double> values) {
    static final Comparator<Miss> MOST_TELLING_FIRST =
        Comparator.comparing(Miss::validity).thenComparingInt(Miss::round);
  }

  public double pausedShare(PortPair pair, int round) {
    return at(pausedShares, pair, round).orElse(0);
  }

  public boolean stalled(PortPair pair, int round) {
    return at(stalls, pair, round).isPresent();
  }

  /** The rate of its worst minute over its mean. */
  public double worstMinuteShare(PortPair pair, int round) {
    return at(worstMinuteShares, pair, round).orElse(1);
  }

  public Sample.Validity validity(PortPair pair, int round) {
    return VALIDITIES.get((int) at(validities, pair, round).orElse(0));
  }

  /** The row with its miss as its first reading, which is the one that expectations check. */
  public PairResult withMissFirst(PairResult row) {
    Miss miss = misses.get(row.pair());
    Sample last = row.first();
    return miss == null || miss.round() == last.round()
        ? row
        : row.withSample(
            0,
            new Sample(
                last.client(),
                last.server(),
                miss.round(),
                false,
                miss.validity(),
                miss.values(),
                last.settings(),
                null));
  }

  void add(Reading reading, WorkloadCriteria criteria) {
    Sample sample = reading.sample();
    if (reading.remarks().pausedShare() > 0) {
      put(pausedShares, reading, reading.remarks().pausedShare());
    }
    if (reading.remarks().stall() != null) {
      put(stalls, reading, 1);
    }
    if (reading.remarks().worstMinuteShare() < MIN_STEADY_SHARE) {
      put(worstMinuteShares, reading, reading.remarks().worstMinuteShare());
    }
    if (sample.validity() != Sample.Validity.VALID) {
      put(validities, reading, VALIDITIES.indexOf(sample.validity()));
    }
    if (sample.isEvidence() && Expectations.areMissedWithoutPause(reading, criteria)) {
      misses.merge(
          reading.pair(),
          new Miss(sample.round(), sample.validity(), sample.values()),
          BinaryOperator.minBy(Miss.MOST_TELLING_FIRST));
    }
  }

  private static void put(Map<PortPair, ByRound> byPair, Reading reading, double value) {
    byPair
        .computeIfAbsent(reading.pair(), _ -> new ByRound())
        .merge(reading.round(), value, Math::max);
  }

  private static OptionalDouble at(Map<PortPair, ByRound> byPair, PortPair pair, int round) {
    ByRound own = byPair.isEmpty() ? null : byPair.get(pair);
    return own == null ? OptionalDouble.empty() : own.at(round);
  }
}
