package io.rdmabench.model.storage;

import static java.util.Objects.requireNonNullElse;

import io.rdmabench.model.host.Counters;
import io.rdmabench.model.host.KernelLine;
import io.rdmabench.model.measurement.Observations;
import io.rdmabench.model.workload.Endpoint;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One host's port counters and kernel log during a storage test's traffic.
 *
 * @param seconds the duration of the measurement; 0 if the traffic failed
 * @param ports the ports that carried the traffic
 */
public record HostObservations(
    String node, double seconds, List<PortCounterDeltas> ports, List<KernelLine> kernelLog) {

  /** The increases of one port's counters. */
  public record PortCounterDeltas(String device, int port, Counters counters) {}

  /** The observations of one end of a plain RDMA measurement, if it has any. */
  public static Stream<HostObservations> at(
      Endpoint end, double seconds, @Nullable Observations observations) {
    if (observations == null) {
      return Stream.empty();
    }
    Counters counters = observations.counters();
    List<PortCounterDeltas> ports =
        counters == null
            ? List.of()
            : List.of(new PortCounterDeltas(end.device(), end.port(), counters));
    List<KernelLine> log = requireNonNullElse(observations.kernelLog(), List.of());
    return Stream.of(new HostObservations(end.node(), seconds, ports, log));
  }
}
