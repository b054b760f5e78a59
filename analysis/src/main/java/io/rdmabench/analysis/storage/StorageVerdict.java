package io.rdmabench.analysis.storage;

import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.TestSummary;
import io.rdmabench.model.storage.HostObservations;
import java.util.List;
import java.util.Set;

/**
 * What the storage tests add to a run's verdict.
 *
 * @param unclearedNodes the clients that were slow, or of which a test missed a mark or a
 *     measurement
 */
public record StorageVerdict(
    List<Finding> findings,
    List<TestSummary> summaries,
    Set<String> measuredNodes,
    Set<String> unclearedNodes,
    List<PeerObservations> observations) {
  public static final StorageVerdict NONE =
      new StorageVerdict(List.of(), List.of(), Set.of(), Set.of(), List.of());

  /** What a host saw in its traffic with this peer. */
  public record PeerObservations(HostObservations observations, String peer) {}
}
