package io.rdmabench.runner.engine.stats;

import io.rdmabench.model.measurement.EndpointStats;
import io.rdmabench.model.measurement.Latency;
import io.rdmabench.model.workload.Settings;
import org.jspecify.annotations.Nullable;

/**
 * What one end saw in the timed lap.
 *
 * @param sent what it posted of its own accord and saw completed
 * @param received what reached its receive queues
 * @param roundTrips the times that it recorded, whole
 */
public record EndpointResult(
    @Nullable MessageRate sent,
    @Nullable MessageRate received,
    @Nullable Latency roundTrips,
    Settings inForce,
    int mtuBytes,
    EndpointStats conditions) {
  /** Messages over all threads, with the worst and the best interval in messages a second. */
  public record MessageRate(
      long messages,
      double seconds,
      double minPerSecond,
      double maxPerSecond,
      double intervalSeconds) {}
}
