package io.rdmabench.analysis.results;

import static java.util.Objects.requireNonNull;

import io.rdmabench.model.measurement.Problem;
import io.rdmabench.model.results.Metric;
import io.rdmabench.model.results.Sample;
import io.rdmabench.model.workload.Experiment;
import io.rdmabench.model.workload.PortPair;
import org.jspecify.annotations.Nullable;

/**
 * A sample, with the circumstances that the judge needs and the table does not keep. A reading of
 * an experiment that ran both ways is that of one direction.
 *
 * @param experiment absent for a planned reading
 */
public record Reading(
    String test, Sample sample, @Nullable Experiment experiment, Remarks remarks) {

  /**
   * What the mean or the median does not show.
   *
   * @param pausedShare how much of the time our own thread stood still
   * @param stall the worst interval in Gb/s, or the p99 in µs, if the traffic all but stopped while
   *     our threads were running
   * @param slowest present if one queue pair got clearly less than the others
   * @param worstMinuteShare the worst minute's rate over the mean, if our thread had kept running
   */
  public record Remarks(
      double pausedShare,
      @Nullable Double stall,
      @Nullable SlowestQueuePair slowest,
      double worstMinuteShare) {
    public static final Remarks NONE = new Remarks(0, null, null, 1);
  }

  /**
   * The queue pair that moved least.
   *
   * @param share its rate, divided by the mean of all
   */
  public record SlowestQueuePair(int index, double share) {}

  public PortPair pair() {
    return sample.pair();
  }

  public int round() {
    return sample.round();
  }

  public @Nullable Problem problem() {
    return sample.problem();
  }

  public boolean failed() {
    return sample.problem() != null;
  }

  /** The value if our own thread had kept running. A pause hardly moves a percentile. */
  public double valueWithoutPause(Metric metric) {
    double runningShare = 1 - remarks.pausedShare();
    return switch (metric) {
      case BandwidthGbps, MessagesPerSecond, Iops, BusBandwidthGbps, AlgorithmBandwidthGbps ->
          sample.value(metric) / runningShare;
      case MeanLatencyMicros -> sample.value(metric) * runningShare;
      case P50LatencyMicros, P99LatencyMicros, LoadedP99LatencyMicros, TailRatio ->
          sample.value(metric);
    };
  }

  public boolean is(Experiment.Kind kind) {
    return experiment != null && experiment.kind() == kind;
  }

  public boolean isTraced() {
    return experiment != null && experiment.kind().isTraced();
  }

  /** Whether it tried a suspect port with a peer, on the test's own settings. */
  public boolean isAttempt() {
    return is(Experiment.Kind.Alone) || is(Experiment.Kind.OtherPeer);
  }

  /** Whether no other port of its nodes ran, and few other pairs or none. */
  public boolean isQuiet() {
    return Experiment.isQuiet(experiment);
  }

  /** Whether it is of an experiment in which the server sent too. */
  public boolean ranBothWays() {
    return experiment != null && experiment.bothWays();
  }

  public boolean isAlone() {
    return isQuiet() && requireNonNull(experiment).pairsAtOnce() == 1;
  }

  /** The first flow label, if it is not the pair's usual one. */
  public @Nullable Integer otherFlowLabel() {
    return experiment == null ? null : experiment.flowLabel();
  }
}
