package io.rdmabench.analysis.fabric;

import io.rdmabench.analysis.plan.Rail;
import io.rdmabench.crds.host.Port;
import io.rdmabench.crds.run.Endpoint;
import org.jspecify.annotations.Nullable;

/**
 * A port that takes part in the run.
 *
 * @param ceiling absent for a software device, and where the link's rate is unknown
 */
public record Member(Endpoint endpoint, Rail rail, Port port, @Nullable Ceiling ceiling) {}
