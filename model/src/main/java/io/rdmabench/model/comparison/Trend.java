package io.rdmabench.model.comparison;

import static java.util.Comparator.comparingDouble;

import java.util.Comparator;

/**
 * The change in one workload, over all ports that both runs measured.
 *
 * @param compared how many ports, or for storage how many nodes
 * @param median of their best values
 */
public record Trend(String test, String workload, int compared, Change median) {
  public static final Comparator<Trend> WORST_FIRST =
      comparingDouble(trend -> trend.median.speedRatio());
}
