package io.rdmabench.analysis.plan;

import io.rdmabench.model.workload.Workload;
import org.jspecify.annotations.Nullable;

/**
 * One threshold of an expectation in the spec.
 *
 * @param value in the unit of its kind
 * @param messageSizeBytes the one size that it applies to, or null for every size
 * @param queuePairs the one count that it applies to, or null for every count
 */
public record SpecThreshold(
    Kind kind, double value, @Nullable Long messageSizeBytes, @Nullable Integer queuePairs) {
  /** The metric and its unit, with the field of the spec that sets it. */
  public enum Kind {
    MIN_GBPS("minBandwidth"),
    MIN_PERCENT_OF_CEILING("minBandwidth"),
    MIN_MESSAGES_PER_SECOND("minMessageRate"),
    MAX_MEAN_MICROS("maxMeanLatency"),
    MAX_P50_MICROS("maxP50Latency"),
    MAX_P99_MICROS("maxP99Latency"),
    MAX_TAIL_RATIO("maxTailRatio");

    private final String field;

    Kind(String field) {
      this.field = field;
    }

    public String field() {
      return field;
    }

    public boolean isLatency() {
      return field.startsWith("max");
    }
  }

  public boolean covers(Workload workload) {
    return covers(messageSizeBytes, queuePairs, workload);
  }

  static boolean covers(
      @Nullable Long messageSizeBytes, @Nullable Integer queuePairs, Workload workload) {
    return (messageSizeBytes == null || messageSizeBytes == workload.messageSizeBytes())
        && (queuePairs == null || queuePairs == workload.queuePairs());
  }
}
