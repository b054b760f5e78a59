package io.rdmabench.model.measurement;

import static java.util.Objects.requireNonNull;

import io.rdmabench.model.workload.Endpoint;
import io.rdmabench.model.workload.Experiment;
import io.rdmabench.model.workload.PathAttributes;
import io.rdmabench.model.workload.Settings;
import org.jspecify.annotations.Nullable;

/**
 * One workload, measured on one pair.
 *
 * @param round pairs of one round were measured at the same time
 * @param retest whether it is an experiment, which the pattern did not call for
 * @param experiment what a retest changed; absent in those of release 0.1.0
 * @param messages the timed messages: of both directions in a bidirectional test, and of one in a
 *     ping-pong
 * @param lostMessages on UC and UD, those sent in the timed run that never arrived
 * @param directions each half of a bidirectional test
 * @param allReduce present for a link of a ring, whose bandwidth is its rate while it had data
 * @param verified whether the payload was checked and found intact: that of every message if the
 *     settings say so, and else the last in each buffer
 * @param serverConditions absent where the server is not rdmabench
 */
public record Measurement(
    String test,
    long messageSizeBytes,
    int queuePairs,
    Endpoint client,
    Endpoint server,
    int round,
    boolean retest,
    @Nullable Experiment experiment,
    long messages,
    double seconds,
    double messagesPerSecond,
    @Nullable Long lostMessages,
    @Nullable Bandwidth bandwidthGbps,
    @Nullable Latency latencyMicros,
    @Nullable Directions directions,
    @Nullable AllReduce allReduce,
    boolean verified,
    Settings settings,
    PathAttributes route,
    EndpointStats clientConditions,
    @Nullable EndpointStats serverConditions)
    implements Outcome {

  @Override
  public @Nullable Observations clientObservations() {
    return clientConditions.observations();
  }

  @Override
  public @Nullable Observations serverObservations() {
    return serverConditions == null ? null : serverConditions.observations();
  }

  /** The size of the messages that {@link #messages} counts. */
  public long bytesOfMessage() {
    return allReduce == null ? messageSizeBytes : allReduce.linkMessageBytes();
  }

  public long packetsPerMessage() {
    return Math.max(1, Math.ceilDiv(bytesOfMessage(), route.mtuBytes()));
  }

  /** The bandwidth of the faster direction. Throws if the test measures no bandwidth. */
  public double oneWayGbps() {
    return directions == null
        ? requireNonNull(bandwidthGbps).mean() / settings.summedDirections()
        : Math.max(
            directions.clientToServer().bandwidthGbps().mean(),
            directions.serverToClient().bandwidthGbps().mean());
  }

  /** The two flows of a bidirectional test, named by the way that the data goes. */
  public record Directions(Flow clientToServer, Flow serverToClient) {}

  /** One direction's figures. */
  public record Flow(long messages, double seconds, Bandwidth bandwidthGbps) {}
}
