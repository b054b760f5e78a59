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
   * The median, or the second or third best of a few values. One slow node lowers four pairs of a
   * ring, which among three or four nodes would include the median.
   */
  public static double referenceOf(double[] values, Metric metric) {
    double[] sorted = Arrays.stream(values).sorted().toArray();
    int count = sorted.length;
    int rank = Math.min((count - 1) / 2, count <= 6 ? 1 : count <= 8 ? 2 : count);
    return sorted[metric.isLatency() ? rank : count - 1 - rank];
  }
}
