package io.rdmabench.analysis.compare;

import io.rdmabench.analysis.results.BestByPort;
import io.rdmabench.model.results.WorkloadId;
import io.rdmabench.model.workload.PortPair;
import java.util.Optional;
import java.util.function.Function;

/**
 * The values of one workload on one side of a comparison. Cards of different models may run a
 * workload with different settings, and then one series gives several of these.
 *
 * @param pairs looks up the value of a pair
 */
record WorkloadValues(
    WorkloadId id, WorkloadKey key, BestByPort best, Function<PortPair, Optional<Double>> pairs) {
  Optional<Double> valueOf(PortPair pair) {
    return pairs.apply(pair);
  }

  boolean isStorage() {
    return id.profile() != null;
  }
}
