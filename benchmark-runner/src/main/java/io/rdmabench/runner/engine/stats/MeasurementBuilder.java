package io.rdmabench.runner.engine.stats;

import static java.util.Objects.requireNonNull;

import io.rdmabench.crds.spec.Measure;
import io.rdmabench.crds.spec.Operation;
import io.rdmabench.crds.spec.Transport;
import io.rdmabench.model.measurement.Bandwidth;
import io.rdmabench.model.measurement.Latency;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.measurement.Measurement.Flow;
import io.rdmabench.model.measurement.Problem.Cause;
import io.rdmabench.model.workload.PathAttributes;
import io.rdmabench.model.workload.Settings;
import io.rdmabench.model.workload.Workload;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.engine.setup.EndpointTask;
import io.rdmabench.runner.engine.stats.EndpointResult.MessageRate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns what the two ends saw into one measurement. */
public final class MeasurementBuilder {
  public static final String LOSS_REMEDY =
      "This transport does not send again. Look for a filter on UDP port 4791 (RoCE), a switch with"
          + " a smaller MTU, or heavy loss.";

  private MeasurementBuilder() {}

  /** The duty is the client's. A server that is not ours has no result. */
  public static Measurement build(
      EndpointTask duty, EndpointResult client, @Nullable EndpointResult server) {
    Workload workload = duty.workload();
    Settings settings = workload.settings();
    double gigabitsPerMessage = workload.messageSizeBytes() * 8e-9;
    Flow forward = flow(settings, client, server, gigabitsPerMessage);
    Flow reverse =
        settings.bidirectional()
            ? flow(settings, requireNonNull(server), client, gigabitsPerMessage)
            : null;
    Latency latency = client.roundTrips() == null ? null : latency(settings, client.roundTrips());

    Bandwidth bandwidth = forward.bandwidthGbps();
    long messages = forward.messages();
    double seconds = forward.seconds();
    Measurement.Directions directions = null;
    if (reverse != null) {
      Bandwidth back = reverse.bandwidthGbps();
      bandwidth =
          new Bandwidth(
              bandwidth.mean() + back.mean(),
              bandwidth.min() + back.min(),
              bandwidth.max() + back.max(),
              bandwidth.intervalSeconds());
      messages += reverse.messages();
      seconds = Math.max(seconds, reverse.seconds());
      directions =
          settings.operation() == Operation.Read
              ? new Measurement.Directions(reverse, forward)
              : new Measurement.Directions(forward, reverse);
    } else if (latency != null && settings.measure() == Measure.Batch) {
      double gigabitsPerBatch = gigabitsPerMessage * workload.slots();
      bandwidth =
          within(
              gigabitsPerBatch / latency.mean() * 1e6,
              gigabitsPerBatch / latency.max() * 1e6,
              gigabitsPerBatch / latency.min() * 1e6,
              null);
    }
    long posted =
        Stream.concat(Stream.of(client), Stream.ofNullable(server))
            .flatMap(side -> Stream.ofNullable(side.sent()))
            .mapToLong(MessageRate::messages)
            .sum();
    boolean oneAtATime =
        settings.measure() == Measure.Latency && settings.rateLimitPerSecond() == null;
    PathAttributes route = duty.route();
    return new Measurement(
        workload.test(),
        workload.messageSizeBytes(),
        workload.queuePairs(),
        duty.self(),
        duty.peer(),
        duty.turn().round(),
        duty.turn().retest(),
        messages,
        seconds,
        bandwidth.mean() / gigabitsPerMessage,
        countsOnArrival(settings) ? posted - messages : null,
        oneAtATime ? null : bandwidth,
        latency,
        directions,
        settings.verify(),
        client.inForce(),
        new PathAttributes(
            client.mtuBytes(), route.dscp(), route.serviceLevel(), route.partitionKey()),
        client.conditions(),
        server == null ? null : server.conditions());
  }

  /** On an unreliable transport a completion means only that the message left. */
  private static boolean countsOnArrival(Settings settings) {
    return settings.transport() != Transport.RC
        && settings.operation().consumesReceive()
        && !settings.pingPongs();
  }

  private static Flow flow(
      Settings settings,
      EndpointResult initiator,
      @Nullable EndpointResult target,
      double gigabitsPerMessage) {
    MessageRate sent = requireNonNull(initiator.sent());
    MessageRate counted =
        countsOnArrival(settings) ? requireNonNull(requireNonNull(target).received()) : sent;
    if (counted.messages() == 0) {
      throw new MeasurementException(
          Cause.Unreachable,
          "None of %d messages arrived.".formatted(sent.messages()),
          LOSS_REMEDY);
    }
    // A queue on the way lets the sender finish first, and a link that fails lets the receiver.
    double seconds = Math.max(sent.seconds(), counted.seconds());
    return new Flow(
        counted.messages(),
        seconds,
        within(
            counted.messages() * gigabitsPerMessage / seconds,
            counted.minPerSecond() * gigabitsPerMessage,
            counted.maxPerSecond() * gigabitsPerMessage,
            counted.intervalSeconds()));
  }

  /** Rounding, or a receiver's shorter clock, must not leave the mean outside its own extremes. */
  private static Bandwidth within(
      double mean, double min, double max, @Nullable Double intervalSeconds) {
    return new Bandwidth(mean, Math.min(min, mean), Math.max(max, mean), intervalSeconds);
  }

  private static Latency latency(Settings settings, Latency whole) {
    double share = settings.pingPongs() ? 0.5 : 1;
    Latency.Kind kind =
        settings.measure() == Measure.Batch
            ? Latency.Kind.Batch
            : settings.pingPongs() ? Latency.Kind.HalfRoundTrip : Latency.Kind.RoundTrip;
    return new Latency(
        kind,
        whole.min() * share,
        whole.p50() * share,
        whole.mean() * share,
        whole.p99() * share,
        whole.p999() * share,
        whole.max() * share);
  }
}
