package io.rdmabench.model.storage;

import io.rdmabench.model.host.Counters;
import io.rdmabench.model.host.KernelLine;
import io.rdmabench.model.measurement.Observations;
import io.rdmabench.model.workload.Endpoint;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one host saw while a storage test sent traffic.
 *
 * @param seconds how long it was measured; 0 if the traffic ended in a failure
 * @param ports those that carried it
 */
public record HostObservations(
    String node, double seconds, List<PortCounterDeltas> ports, List<KernelLine> kernelLog) {

  /** How far one port's counters rose. */
  public record PortCounterDeltas(String device, int port, Counters counters) {}

  /** Of one end of plain RDMA, if that end saw anything. */
  public static Stream<HostObservations> at(
      Endpoint end, double seconds, @Nullable Observations observations) {
    return Optional.ofNullable(observations).stream()
        .map(
            seen ->
                new HostObservations(
                    end.node(),
                    seconds,
                    Optional.ofNullable(seen.counters()).stream()
                        .map(counters -> new PortCounterDeltas(end.device(), end.port(), counters))
                        .toList(),
                    Optional.ofNullable(seen.kernelLog()).orElse(List.of())));
  }
}
