package io.rdmabench.model.measurement;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import io.rdmabench.model.host.Counters;
import io.rdmabench.model.host.KernelLine;
import io.rdmabench.model.topology.FlowRoute;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one end's host saw while a workload ran, its warm-up included.
 *
 * @param counters how far the port's counters rose; its traffic is that of the timed part alone,
 *     and its link flaps count from the reading before. Absent where the port has none.
 * @param kernelLog the lines since that host's last workload; absent where the log cannot be read
 * @param routes in an experiment that traces them: that of the flow, and then those of other flow
 *     labels
 * @param at when the timed part ended or failed, by that host's clock; absent in release 0.1.0
 * @param temperatures at that moment; absent where the port has no sensor
 */
public record Observations(
    @Nullable Counters counters,
    @Nullable List<KernelLine> kernelLog,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) @JsonSetter(nulls = Nulls.AS_EMPTY)
        List<FlowRoute> routes,
    @Nullable Instant at,
    @Nullable Temperatures temperatures) {

  /** Those of a port's card and of the module in its cage, where each can be read. */
  public record Temperatures(@Nullable Double cardCelsius, @Nullable Double moduleCelsius) {}

  public Observations(@Nullable Counters counters, @Nullable List<KernelLine> kernelLog) {
    this(counters, kernelLog, List.of(), null, null);
  }
}
