package io.rdmabench.model.storage;

import io.rdmabench.model.measurement.Latency;
import org.jspecify.annotations.Nullable;

/**
 * What fio measured.
 *
 * @param bandwidthGbps payload in 10^9 bits a second
 * @param latencyMicros from the submission of a read or write to its completion
 * @param cpuPercent the whole host's busy time, where 100 is one core. Most of what a storage
 *     protocol costs is spent in the kernel's own threads and interrupts, which fio does not see.
 */
public record FioResult(
    long bytes,
    double seconds,
    double bandwidthGbps,
    double iops,
    Latency latencyMicros,
    @Nullable Double cpuPercent) {}
