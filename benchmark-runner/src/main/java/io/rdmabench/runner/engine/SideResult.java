package io.rdmabench.runner.engine;

import io.rdmabench.crds.report.Conditions;
import io.rdmabench.crds.report.Latency;
import io.rdmabench.crds.run.Settings;
import org.jspecify.annotations.Nullable;

/**
 * What one end saw in the timed lap.
 *
 * @param sent what it posted of its own accord and saw completed
 * @param received what reached its receive queues
 * @param roundTrips the times that it recorded, whole
 */
public record SideResult(
    @Nullable Tally sent,
    @Nullable Tally received,
    @Nullable Latency roundTrips,
    Settings inForce,
    int mtuBytes,
    Conditions conditions) {
  /** Messages over all threads, with the worst and the best interval in messages a second. */
  public record Tally(
      long messages,
      double seconds,
      double minPerSecond,
      double maxPerSecond,
      double intervalSeconds) {}
}
