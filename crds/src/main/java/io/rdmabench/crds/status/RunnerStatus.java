package io.rdmabench.crds.status;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One runner's entry in the status. */
public record RunnerStatus(
    @JsonPropertyDescription("The runner's node.") @Required String node,
    @JsonPropertyDescription(
            "How many measurements and problems it has stored, as the client of a pair.")
        int outcomes,
    @JsonPropertyDescription("Its latest measurements, as many as fit in 2 KiB.")
        @Nullable List<Result> results,
    @JsonPropertyDescription("How many earlier measurements are only in the stored results.")
        @Nullable Integer omittedResults) {

  /** The main figures of a measurement. */
  public record Result(
      @JsonPropertyDescription("The test's name.") String test,
      @JsonPropertyDescription("The device on this node.") String device,
      @JsonPropertyDescription("The node that was the server.") String peer,
      @JsonPropertyDescription("The size of a message.") long messageSizeBytes,
      @JsonPropertyDescription("The count of queue pairs.") int queuePairs,
      @JsonPropertyDescription("How many messages were timed.") long messages,
      @JsonPropertyDescription("The mean, in 10^9 bits of payload a second.")
          @Nullable Double bandwidthGbps,
      @JsonPropertyDescription("The median, in microseconds.") @Nullable Double latencyMicros) {}
}
