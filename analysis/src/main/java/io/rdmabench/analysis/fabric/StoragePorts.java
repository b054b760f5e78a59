package io.rdmabench.analysis.fabric;

import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.storage.RdmaProof;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The ports that carried a storage measurement, which need not be on a rail. */
public final class StoragePorts {
  private StoragePorts() {}

  /** The sum of their ceilings, or null if there are no ports or one of them has no ceiling. */
  public static @Nullable Double ceilingGbps(Host host, List<RdmaProof.PortBytes> used) {
    double sumGbps = 0;
    for (RdmaProof.PortBytes each : used) {
      Port port =
          host.ports().stream()
              .filter(any -> each.is(any.device(), any.port()))
              .findFirst()
              .orElse(null);
      Double rateGbps = port == null || port.card().software() ? null : port.dataRateGbps();
      if (port == null || rateGbps == null) {
        return null;
      }
      sumGbps += Ceiling.of(rateGbps, port.mtuBytes(), port, null, 1).payloadGbps();
    }
    return used.isEmpty() ? null : sumGbps;
  }
}
