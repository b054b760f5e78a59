package io.rdmabench.model.measurement;

import io.rdmabench.model.host.Counters;
import io.rdmabench.model.host.KernelLine;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one end's host saw while a workload ran, its warm-up included.
 *
 * @param counters how far the port's counters rose; its traffic is that of the timed part alone,
 *     and its link flaps count from the reading before. Absent where the port has none.
 * @param kernelLog the lines since that host's last workload; absent where the log cannot be read
 */
public record Observations(@Nullable Counters counters, @Nullable List<KernelLine> kernelLog) {}
