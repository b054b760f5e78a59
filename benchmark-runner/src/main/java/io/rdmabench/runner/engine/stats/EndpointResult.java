package io.rdmabench.runner.engine.stats;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonTypeName;
import io.rdmabench.model.measurement.AllReduce;
import io.rdmabench.model.measurement.EndpointStats;
import io.rdmabench.model.measurement.Latency;
import io.rdmabench.model.workload.Settings;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The result of one endpoint's timed pass, which it sends to its peer.
 *
 * @param sent the messages that it initiated and saw completed
 * @param received the messages that reached its receive queues
 * @param roundTrips the latencies that it recorded, before any halving
 */
@JsonTypeName("SideResult")
public record EndpointResult(
    @Nullable MessageRate sent,
    @Nullable MessageRate received,
    List<Long> sentByQueuePair,
    @Nullable Latency roundTrips,
    AllReduce.@Nullable StepTimes ringSteps,
    @JsonProperty("inForce") Settings effectiveSettings,
    int mtuBytes,
    @JsonProperty("conditions") EndpointStats stats) {
  /** The messages of all threads, with the rates of the slowest and the fastest interval. */
  public record MessageRate(
      long messages,
      double seconds,
      double minPerSecond,
      double maxPerSecond,
      double intervalSeconds,
      @Nullable Double worstMinutePerSecond) {}
}
