package io.rdmabench.model.timeline;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One repetition of a burn-in's rounds.
 *
 * @param number counts from 1
 * @param endRound the first round after it
 * @param seconds how long it measured its workload
 * @param endedAt by the hosts' clocks; absent if they gave no time
 */
public record Pass(
    int number, int firstRound, int endRound, double seconds, @Nullable Instant endedAt) {}
