package io.rdmabench.crds.status;

import static io.rdmabench.crds.units.Figures.rounded;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import java.util.List;
import java.util.Optional;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;

/** The summary of one test over all pairs, at one message size and queue-pair count. */
public record TestSummary(
    @JsonPropertyDescription("The test's name.") String name,
    @JsonPropertyDescription("Passed, Failed, or Error when a part of it went unmeasured.")
        Phase phase,
    @JsonPropertyDescription(
            "How many measurements it gave, over all pairs, sizes and queue-pair counts.")
        long measurements,
    @JsonPropertyDescription(
            "The size that the figures here are for: the largest measured, or for latency the"
                + " smallest.")
        @Nullable Long messageSizeBytes,
    @JsonPropertyDescription(
            "The count of queue pairs that they are for: the largest measured, or for latency the"
                + " smallest.")
        @Nullable Integer queuePairs,
    @JsonPropertyDescription("The pairs' mean bandwidth, in 10^9 bits of payload a second.")
        @Nullable Spread bandwidthGbps,
    @JsonPropertyDescription("The pairs' median latency, in microseconds.")
        @Nullable Spread latencyMicros,
    @JsonPropertyDescription(
            "In an AllReduce, the rings' bus bandwidth as nccl-tests defines it, in 10^9 bits a"
                + " second. bandwidthGbps is then each link's rate while it had data.")
        @Nullable Spread busBandwidthGbps,
    @JsonPropertyDescription("In an AllReduce, the rings' algorithm bandwidth, in the same unit.")
        @Nullable Spread algorithmBandwidthGbps,
    @JsonPropertyDescription(
            "In a test with beside, the pairs' 99th percentile under load over their quiet one.")
        @Nullable Spread tailRatio,
    @JsonPropertyDescription(
            "For a storage test, a summary of each profile. The test's own figures are those of the"
                + " first profile that reads.")
        @Nullable List<ProfileSummary> profiles) {

  public TestSummary withPhase(Phase phase) {
    return new TestSummary(
        name,
        phase,
        measurements,
        messageSizeBytes,
        queuePairs,
        bandwidthGbps,
        latencyMicros,
        busBandwidthGbps,
        algorithmBandwidthGbps,
        tailRatio,
        profiles);
  }

  /** The minimum, median and maximum of a metric over all pairs. */
  public record Spread(
      @JsonPropertyDescription("The lowest value of any pair.") double min,
      @JsonPropertyDescription("The median over the pairs.") double median,
      @JsonPropertyDescription("The highest value of any pair.") double max) {

    /** Returns the spread of some values, or nothing if there are none. */
    public static Optional<Spread> of(DoubleStream figures) {
      double[] sorted = figures.sorted().toArray();
      int count = sorted.length;
      if (count == 0) {
        return Optional.empty();
      }
      double median = (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
      return Optional.of(
          new Spread(rounded(sorted[0]), rounded(median), rounded(sorted[count - 1])));
    }
  }
}
