package io.rdmabench.model.measurement;

import org.jspecify.annotations.Nullable;

/**
 * Payload in 10^9 bits a second.
 *
 * @param min the worst interval, or the slowest batch
 * @param max the best interval, or the fastest batch
 * @param intervalSeconds the length of an interval; absent for batches
 */
public record Bandwidth(double mean, double min, double max, @Nullable Double intervalSeconds) {}
