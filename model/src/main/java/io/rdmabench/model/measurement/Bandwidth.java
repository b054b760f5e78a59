package io.rdmabench.model.measurement;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Payload in 10^9 bits a second.
 *
 * @param min the worst interval, or the slowest batch
 * @param max the best interval, or the fastest batch
 * @param intervalSeconds the length of an interval; absent for batches
 * @param byQueuePair each queue pair's part of the mean; only for one direction of a test that runs
 *     several for a time, as fast as they go
 */
public record Bandwidth(
    double mean,
    double min,
    double max,
    @Nullable Double intervalSeconds,
    @Nullable List<Double> byQueuePair) {

  /** With no figures for the queue pairs. */
  public Bandwidth(double mean, double min, double max, @Nullable Double intervalSeconds) {
    this(mean, min, max, intervalSeconds, null);
  }
}
