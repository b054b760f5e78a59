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

  /** The rate that its links did train at, together. Absent where that bounds nothing. */
  public Optional<Double> trainedRateGbps() {
    // mlx5 names a bond's device so, even where its members cannot be seen.
    boolean isUnseenBond = port.bond().isEmpty() && port.device().contains("bond");
    return Optional.ofNullable(port.dataRateGbps())
        .filter(_ -> !port.card().software() && !isUnseenBond)
        .map(
            gbps -> gbps * port.bond().map(bond -> Math.max(1, bond.membersUp().size())).orElse(1));
  }
}
