package io.rdmabench.analysis.fabric;

import io.rdmabench.analysis.plan.Rail;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.workload.Endpoint;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A port that takes part in the run.
 *
 * @param ceiling absent for a software device, and where the link's rate is unknown
 */
public record FabricPort(Endpoint endpoint, Rail rail, Port port, @Nullable Ceiling ceiling) {
  /** The rate at which its link trained, summed over a bond. Empty if that is no upper bound. */
  public Optional<Double> trainedRateGbps() {
    // mlx5 has "bond" in the name of a bonded device, even where the members are not visible.
    boolean isHiddenBond = port.bond().isEmpty() && port.device().contains("bond");
    return port.hasHardwareRate() && !isHiddenBond
        ? Optional.of(port.rateOrZeroGbps() * Math.max(1, port.linksUp()))
        : Optional.empty();
  }
}
