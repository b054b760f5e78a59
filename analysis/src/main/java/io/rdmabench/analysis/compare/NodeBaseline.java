package io.rdmabench.analysis.compare;

import io.rdmabench.analysis.results.BestByPort.PortRole;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.results.Metric;
import io.rdmabench.model.results.WorkloadId;
import io.rdmabench.model.storage.StorageMeasurement;
import io.rdmabench.model.workload.Endpoint;
import io.rdmabench.model.workload.PortPair;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One node's results in a run that it passed. It is stored apart from the run, which may be pruned.
 *
 * @param specHash identifies what the run's spec measured
 * @param uid that of the Node object
 * @param peerUids of the nodes that it was measured with, by name
 * @param peerCards the models of the cards in those nodes
 * @param ports those that have a value
 */
public record NodeBaseline(
    String run,
    Instant endedAt,
    String specHash,
    @Nullable String uid,
    Host host,
    Map<String, String> peerUids,
    Set<String> peerCards,
    List<Endpoint> ports,
    List<BaselineWorkload> workloads,
    List<StorageMeasurement> storage) {

  /** The node's values in one workload. */
  record BaselineWorkload(
      WorkloadId id,
      WorkloadKey key,
      Metric metric,
      List<PortValue> ports,
      List<PairValue> pairs) {}

  /** A port's best value with any peer, in one role. */
  record PortValue(PortRole role, double value) {}

  /** The value of a pair whose client is on this node. */
  record PairValue(PortPair pair, double value) {}
}
