package io.rdmabench.analysis.fabric;

import static java.util.Objects.requireNonNull;

import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.storage.RdmaProof;
import java.util.List;
import java.util.Optional;

/** The ports that carried a storage measurement. They need be on no rail. */
public final class StoragePorts {
  private StoragePorts() {}

  /** Their ceilings summed; absent if there are no ports, or one of them has none. */
  public static Optional<Double> ceilingGbps(Host host, List<RdmaProof.PortBytes> carriers) {
    List<Port> ports =
        host.ports().stream()
            .filter(
                port ->
                    carriers.stream()
                        .anyMatch(
                            carrier ->
                                carrier.device().equals(port.device())
                                    && carrier.port() == port.port()))
            .filter(port -> !port.card().software() && port.dataRateGbps() != null)
            .toList();
    return ports.isEmpty() || ports.size() < carriers.size()
        ? Optional.empty()
        : Optional.of(
            ports.stream()
                .mapToDouble(
                    port ->
                        Ceiling.of(
                                requireNonNull(port.dataRateGbps()), port.mtuBytes(), port, null, 1)
                            .payloadGbps())
                .sum());
  }
}
