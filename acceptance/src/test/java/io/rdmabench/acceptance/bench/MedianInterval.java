package io.rdmabench.acceptance.bench;

import java.util.List;
import java.util.Optional;

/**
 * The 95% confidence interval of a median. It comes from the order of the values alone, since a
 * shared machine's timings follow no bell curve.
 */
record MedianInterval(double low, double high) {
  private static final double CHANCE_ON_EACH_SIDE = 0.025;

  /** Returns none for fewer than six values, whose whole range is not that sure. */
  static Optional<MedianInterval> of(List<Double> values) {
    List<Double> sorted = values.stream().sorted().toList();
    int count = sorted.size();
    // How many values lie below the true median is binomial. Logarithms, since 2^-count underflows.
    double logChance = -count * Math.log(2);
    double tail = Math.exp(logChance);
    int rank = 0;
    while (tail <= CHANCE_ON_EACH_SIDE) {
      rank++;
      logChance += Math.log((double) (count - rank + 1) / rank);
      tail += Math.exp(logChance);
    }
    return rank == 0
        ? Optional.empty()
        : Optional.of(new MedianInterval(sorted.get(rank - 1), sorted.get(count - rank)));
  }

  boolean liesWithin(double least, double most) {
    return low >= least && high <= most;
  }
}
