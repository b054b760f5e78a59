package io.rdmabench.analysis.fabric;

import io.rdmabench.analysis.ceiling.Ceiling;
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
      Port port = host.port(each.device(), each.port()).orElse(null);
      if (port == null || !port.hasHardwareRate()) {
        return null;
      }
      Ceiling ofLink = Ceiling.ofLink(port.rateOrZeroGbps(), port.mtuBytes(), port, null);
      sumGbps += Math.min(ofLink.payloadGbps(), port.card().maxPcieGbps());
    }
    return used.isEmpty() ? null : sumGbps;
  }
}
