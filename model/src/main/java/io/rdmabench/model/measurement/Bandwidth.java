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
 * @param worstMinute the lowest mean of 60 s; only if it ran for longer than that
 */
public record Bandwidth(
    double mean,
    double min,
    double max,
    @Nullable Double intervalSeconds,
    @Nullable List<Double> byQueuePair,
    @Nullable Double worstMinute) {
  /** With no figures for the queue pairs, and no worst minute. */
  public Bandwidth(double mean, double min, double max, @Nullable Double intervalSeconds) {
    this(mean, min, max, intervalSeconds, null, null);
  }
}
