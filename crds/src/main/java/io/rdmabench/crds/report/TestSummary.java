package io.rdmabench.crds.report;

import static com.fasterxml.jackson.annotation.JsonInclude.Include.NON_NULL;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import org.jspecify.annotations.Nullable;

/** One test over all pairs, at its headline size and queue-pair count. */
@JsonInclude(NON_NULL)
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
        @Nullable Spread latencyMicros) {

  /** A figure over all pairs. */
  public record Spread(
      @JsonPropertyDescription("The lowest pair's.") double min,
      @JsonPropertyDescription("The median over the pairs.") double median,
      @JsonPropertyDescription("The highest pair's.") double max) {}
}
