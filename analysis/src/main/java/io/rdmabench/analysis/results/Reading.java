package io.rdmabench.analysis.results;

import io.rdmabench.model.measurement.Problem;
import io.rdmabench.model.workload.PortId;
import io.rdmabench.model.workload.PortPair;
import org.jspecify.annotations.Nullable;

/**
 * What is kept of an outcome, which is little, since a run may have millions.
 *
 * @param problem set, in place of a figure, when the link failed outright
 * @param disturbed whether it met traffic that is not ours
 */
public record Reading(
    PortId client,
    PortId server,
    double figure,
    boolean retest,
    boolean disturbed,
    @Nullable Problem problem) {
  public PortPair link() {
    return new PortPair(client, server);
  }
}
