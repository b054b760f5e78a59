package io.rdmabench.report.view;

import io.rdmabench.analysis.results.FlowSum;
import io.rdmabench.model.measurement.Bandwidth;
import io.rdmabench.model.measurement.Latency;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.workload.Endpoint;
import java.util.List;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * The figures that are drawn: those of one measurement, or the sum of an incast.
 *
 * @param client for an incast, the target, like the server
 */
public record Result(
    Endpoint client,
    Endpoint server,
    boolean retest,
    @Nullable Double gbps,
    double messagesPerSecond,
    @Nullable Latency latency) {

  static Result of(Measurement measured) {
    Bandwidth bandwidth = measured.bandwidthGbps();
    return new Result(
        measured.client(),
        measured.server(),
        measured.retest(),
        bandwidth == null ? null : bandwidth.mean(),
        measured.messagesPerSecond(),
        measured.latencyMicros());
  }

  /** Of the flows that met at one port in one round. */
  static Result sumOf(List<Measurement> flows) {
    Measurement first = flows.getFirst();
    FlowSum sum = flows.stream().map(FlowSum::of).reduce(FlowSum::plus).orElseThrow();
    return new Result(
        first.server(),
        first.server(),
        first.retest(),
        sum.gbps(first.messageSizeBytes()),
        sum.messagesPerSecond(),
        null);
  }

  public @Nullable Double micros(ToDoubleFunction<Latency> percentile) {
    return latency == null ? null : percentile.applyAsDouble(latency);
  }

  public static String label(Endpoint client, Endpoint server) {
    return client.equals(server) ? client.label() : client.label() + " → " + server.label();
  }
}
