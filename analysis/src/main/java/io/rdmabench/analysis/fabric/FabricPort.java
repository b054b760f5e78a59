package io.rdmabench.analysis.fabric;

import io.rdmabench.analysis.ceiling.Ceiling;
import io.rdmabench.analysis.ceiling.HostLimit;
import io.rdmabench.analysis.plan.Rail;
import io.rdmabench.crds.spec.MemorySpec;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.workload.Endpoint;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A port that takes part in the run.
 *
 * @param ceiling absent for a software device, and where the link's rate is unknown
 * @param gpuCeiling the same for GPU memory
 * @param sharedLimits those that other measured ports of its node cross too
 */
public record FabricPort(
    Endpoint endpoint,
    Rail rail,
    Port port,
    @Nullable Ceiling ceiling,
    @Nullable Ceiling gpuCeiling,
    List<HostLimit> sharedLimits) {

  /** A port that shares nothing. */
  FabricPort(Endpoint endpoint, Rail rail, Port port, @Nullable Ceiling ceiling) {
    this(endpoint, rail, port, ceiling, ceiling, List.of());
  }

  public @Nullable Ceiling ceilingFor(MemorySpec memory) {
    return memory.usesGpu() ? gpuCeiling : ceiling;
  }

  /** The rate at which its link trained, summed over a bond. Empty if that is no upper bound. */
  public Optional<Double> trainedRateGbps() {
    // mlx5 has "bond" in the name of a bonded device, even where the members are not visible.
    boolean isHiddenBond = port.bond().isEmpty() && port.device().contains("bond");
    return port.hasHardwareRate() && !isHiddenBond
        ? Optional.of(port.rateOrZeroGbps() * Math.max(1, port.linksUp()))
        : Optional.empty();
  }
}
