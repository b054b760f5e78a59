package io.rdmabench.analysis.ceiling;

/**
 * How much a finding's flow lost, which a cause must be able to explain. Rates are for one
 * direction, and NaN where the loss is not one of bandwidth.
 *
 * @param wasAlone whether an experiment had it run without its node's other ports, and found that
 *     no pause of our own explains it
 * @param outsideHosts whether an experiment has shown that it lies between the hosts
 */
public record Loss(
    double measuredGbps, double expectedGbps, boolean wasAlone, boolean outsideHosts) {
  public static final Loss UNKNOWN = new Loss(Double.NaN, Double.NaN, false, false);
  public static final Loss OUTSIDE_HOSTS = new Loss(Double.NaN, Double.NaN, false, true);

  /** A port gets at least this much of a link that is its only limit. */
  private static final double MIN_SHARE_OF_LIMIT = 0.75;

  private static final double MAX_SHARE_OF_LIMIT = 1.05;

  /** Whether a link of this rate, which so many ports share, leaves about what was measured. */
  public boolean fitsLimit(double limitGbps, long ports) {
    double shareGbps = limitGbps / (wasAlone ? 1 : ports);
    return Double.isNaN(measuredGbps)
        || (shareGbps < expectedGbps
            && measuredGbps >= MIN_SHARE_OF_LIMIT * shareGbps
            && measuredGbps <= MAX_SHARE_OF_LIMIT * limitGbps);
  }

  /** Whether no more than this share of the expected rate is missing. */
  public boolean isAtMost(double share) {
    return Double.isNaN(measuredGbps) || measuredGbps >= (1 - share) * expectedGbps;
  }
}
