package io.rdmabench.runner.engine.stats;

import static java.util.Objects.requireNonNull;

import io.rdmabench.crds.spec.Measure;
import io.rdmabench.crds.spec.Operation;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.measurement.AllReduce;
import io.rdmabench.model.measurement.Bandwidth;
import io.rdmabench.model.measurement.Latency;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.measurement.Measurement.Flow;
import io.rdmabench.model.measurement.Problem.Cause;
import io.rdmabench.model.workload.PathAttributes;
import io.rdmabench.model.workload.Settings;
import io.rdmabench.model.workload.StepContext;
import io.rdmabench.model.workload.Workload;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.engine.setup.EndpointTask;
import io.rdmabench.runner.engine.setup.Payload;
import io.rdmabench.runner.engine.stats.EndpointResult.MessageRate;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Combines the results of the client and the server into one measurement. */
public final class MeasurementBuilder {
  private MeasurementBuilder() {}

  /** Builds the measurement from the client's task. A perftest server reports no result. */
  public static Measurement build(
      EndpointTask task, EndpointResult client, @Nullable EndpointResult server) {
    Workload workload = task.workload();
    Settings settings = workload.settings();
    double gigabitsPerMessage = workload.messageSizeBytes() * 8e-9;
    Flow forward = flow(settings, client, server, gigabitsPerMessage);
    Latency latency = client.roundTrips() == null ? null : latency(settings, client.roundTrips());

    Bandwidth bandwidth = forward.bandwidthGbps();
    long messages = forward.messages();
    long posted = requireNonNull(client.sent()).messages();
    double seconds = forward.seconds();
    Measurement.Directions directions = null;
    StepContext.Ring ring = task.context().ring();
    if (settings.bidirectional()) {
      Flow reverse = flow(settings, requireNonNull(server), client, gigabitsPerMessage);
      Bandwidth back = reverse.bandwidthGbps();
      bandwidth =
          new Bandwidth(
              bandwidth.mean() + back.mean(),
              bandwidth.min() + back.min(),
              bandwidth.max() + back.max(),
              bandwidth.intervalSeconds());
      messages += reverse.messages();
      posted += requireNonNull(server.sent()).messages();
      seconds = Math.max(seconds, reverse.seconds());
      directions =
          settings.operation() == Operation.Read
              ? new Measurement.Directions(reverse, forward)
              : new Measurement.Directions(forward, reverse);
    } else if (latency != null && (settings.measure() == Measure.Batch || ring != null)) {
      // A step of a ring is a batch too.
      bandwidth =
          ofBatches(
              latency,
              gigabitsPerMessage * workload.slots() * (ring == null ? 1 : settings.txDepth()));
    }

    boolean oneAtATime =
        settings.measure() == Measure.Latency && settings.rateLimitPerSecond() == null;
    PathAttributes route = task.path().withMtu(client.mtuBytes());
    return new Measurement(
        workload.test(),
        ring == null ? workload.messageSizeBytes() : ring.bytes(),
        workload.queuePairs(),
        task.self(),
        task.peer(),
        task.context().round(),
        task.context().retest(),
        task.context().experiment(),
        messages,
        seconds,
        bandwidth.mean() / gigabitsPerMessage,
        countsOnArrival(settings) ? posted - messages : null,
        oneAtATime ? null : bandwidth,
        ring == null ? latency : null,
        directions,
        allReduce(task, client),
        settings.verify(),
        client.effectiveSettings(),
        client.effectiveSettings().choosesPaths() ? route : route.withFlowLabel(null),
        client.stats(),
        server == null ? null : server.stats());
  }

  private static Bandwidth ofBatches(Latency batch, double gigabits) {
    return bandwidth(
        gigabits / batch.mean() * 1e6,
        gigabits / batch.max() * 1e6,
        gigabits / batch.min() * 1e6,
        null,
        null,
        null);
  }

  private static @Nullable AllReduce allReduce(EndpointTask task, EndpointResult client) {
    StepContext.Ring ring = task.context().ring();
    return ring == null
        ? null
        : AllReduce.of(ring, task.workload().messageSizeBytes(), client.ringSteps());
  }

  /**
   * Whether the receiver's count is the one to report: on an unreliable transport, a send
   * completion means only that the message left.
   */
  private static boolean countsOnArrival(Settings settings) {
    return !settings.transport().reliable()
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
          Payload.LOSS_REMEDY);
    }
    // Take the longer time: the sender finishes first if packets queue on the path, and the
    // receiver does if the link fails.
    double seconds = Math.max(sent.seconds(), counted.seconds());
    Double worstMinute = counted.worstMinutePerSecond();
    return new Flow(
        counted.messages(),
        seconds,
        bandwidth(
            counted.messages() * gigabitsPerMessage / seconds,
            counted.minPerSecond() * gigabitsPerMessage,
            counted.maxPerSecond() * gigabitsPerMessage,
            counted.intervalSeconds(),
            byQueuePair(settings, initiator, gigabitsPerMessage / seconds),
            worstMinute == null ? null : worstMinute * gigabitsPerMessage));
  }

  /** Null unless the path alone decides how much each queue pair moves. */
  private static @Nullable List<Double> byQueuePair(
      Settings settings, EndpointResult initiator, double gbpsPerMessage) {
    boolean runsFreely =
        settings.measure() == Measure.Bandwidth
            && settings.iterations() == null
            && settings.rateLimitPerSecond() == null;
    return runsFreely && settings.transport().reliable() && initiator.sentByQueuePair().size() > 1
        ? initiator.sentByQueuePair().stream()
            .map(sent -> Figures.asPrinted(sent * gbpsPerMessage))
            .toList()
        : null;
  }

  /** Keeps the mean within min and max, despite rounding or a receiver's shorter time. */
  private static Bandwidth bandwidth(
      double mean,
      double min,
      double max,
      @Nullable Double intervalSeconds,
      @Nullable List<Double> byQueuePair,
      @Nullable Double worstMinute) {
    return new Bandwidth(
        mean, Math.min(min, mean), Math.max(max, mean), intervalSeconds, byQueuePair, worstMinute);
  }

  private static Latency latency(Settings settings, Latency roundTrip) {
    double share = settings.pingPongs() ? 0.5 : 1;
    Latency.Kind kind =
        settings.measure() == Measure.Batch
            ? Latency.Kind.Batch
            : settings.pingPongs() ? Latency.Kind.HalfRoundTrip : Latency.Kind.RoundTrip;
    return new Latency(
        kind,
        roundTrip.min() * share,
        roundTrip.p50() * share,
        roundTrip.mean() * share,
        roundTrip.p99() * share,
        roundTrip.p999() * share,
        roundTrip.max() * share);
  }
}
