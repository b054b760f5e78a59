package io.rdmabench.model.results;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import io.rdmabench.crds.spec.PatternSpec;
import io.rdmabench.model.workload.PortId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The thresholds of one workload, on the ports that share a ceiling. A pair has the lower ceiling
 * of its two ports. A threshold that does not apply is absent. Reports list these as {@code marks}.
 *
 * @param pattern for Incast, the thresholds apply to the sum of the flows into a port
 * @param rails those on which most ports have this ceiling
 * @param ports those that have it on a rail where most do not
 * @param ceilingGbps of both directions summed in a bidirectional test; absent for a software
 *     device
 * @param minBandwidthGbps the highest that any expectation implies, a message rate's included
 * @param source where the thresholds come from; absent if there are none
 * @param tolerancePercent how much lower a bandwidth, or how much higher a latency, may be than the
 *     reference of its peer group
 */
public record Thresholds(
    String test,
    long messageSizeBytes,
    int queuePairs,
    PatternSpec.Type pattern,
    List<String> rails,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) @JsonSetter(nulls = Nulls.AS_EMPTY)
        List<PortId> ports,
    @Nullable Double ceilingGbps,
    @Nullable Double minBandwidthGbps,
    @Nullable Double maxMeanLatencyMicros,
    @Nullable Double maxP50LatencyMicros,
    @Nullable Double maxP99LatencyMicros,
    @Nullable Source source,
    double tolerancePercent) {

  public WorkloadId workload() {
    return new WorkloadId(test, messageSizeBytes, queuePairs, null);
  }

  public @Nullable Double of(Metric metric) {
    return switch (metric) {
      case BandwidthGbps -> minBandwidthGbps;
      case MeanLatencyMicros -> maxMeanLatencyMicros;
      case P50LatencyMicros -> maxP50LatencyMicros;
      case P99LatencyMicros -> maxP99LatencyMicros;
      case MessagesPerSecond,
          Iops,
          BusBandwidthGbps,
          AlgorithmBandwidthGbps,
          LoadedP99LatencyMicros,
          TailRatio ->
          null;
    };
  }

  public boolean areMissedBy(Sample sample) {
    for (var value : sample.values().entrySet()) {
      Double threshold = of(value.getKey());
      if (threshold != null && value.getKey().score(value.getValue(), threshold) < 1) {
        return true;
      }
    }
    return false;
  }

  /** Where the thresholds come from. */
  public enum Source {
    /** The test's {@code expect}. */
    Expectation,
    /** The rule that settings which can fill a link must come near its ceiling. */
    Ceiling
  }
}
