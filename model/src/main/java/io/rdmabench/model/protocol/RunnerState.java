package io.rdmabench.model.protocol;

import io.rdmabench.model.host.Host;
import io.rdmabench.model.workload.ControlAddress;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a runner reports about itself. It is kept small, since the operator watches every runner's.
 *
 * @param finishedRound the last round whose results are all stored; 0 before the first
 * @param outcomes how many measurements and problems it has stored
 * @param chunks how many ConfigMaps hold them
 * @param requestedUnits repeated from its options; absent outside a cluster
 */
public record RunnerState(
    Host host,
    ControlAddress address,
    int finishedRound,
    int outcomes,
    int chunks,
    @Nullable Map<String, Long> requestedUnits) {
  /** For a runner outside a cluster. */
  public RunnerState(
      Host host, ControlAddress address, int finishedRound, int outcomes, int chunks) {
    this(host, address, finishedRound, outcomes, chunks, null);
  }
}
