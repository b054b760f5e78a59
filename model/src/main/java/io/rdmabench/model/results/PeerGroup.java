package io.rdmabench.model.results;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Pairs that are comparable in one workload, and the reference that each is compared with. Values
 * are in the unit of the workload's metric.
 *
 * @param pairs how many first readings the reference was chosen from
 * @param threshold the worst value that passes whatever the reference is, if there is one
 * @param acrossGroups whether the pairs cross topology groups
 */
public record PeerGroup(
    double reference,
    int pairs,
    @Nullable Double ceilingGbps,
    @Nullable Double threshold,
    boolean acrossGroups,
    boolean acrossRails) {

  /**
   * What the good pairs achieve: the median of the values that are within the tolerance of the best
   * ones. So most pairs may be slow.
   */
  public static double referenceOf(double[] values, Metric metric, double tolerance) {
    return referenceOf(values, metric, tolerance, outliersAmong(values.length));
  }

  /** The same, where so many of the best values are set aside. */
  public static double referenceOf(double[] values, Metric metric, double tolerance, int rank) {
    double[] sorted = Arrays.stream(values).sorted().toArray();
    double anchor = sorted[metric.isLatency() ? rank : sorted.length - 1 - rank];
    double[] good =
        Arrays.stream(sorted)
            .filter(value -> metric.score(value, anchor) >= metric.minScore(tolerance))
            .toArray();
    return good[(metric.isLatency() ? good.length - 1 : good.length) / 2];
  }

  /**
   * How many of the best values are set aside as too good: a tenth, and from three on at least one.
   */
  public static int outliersAmong(int values) {
    return values < 3 ? 0 : Math.max(1, values / 10);
  }
}
