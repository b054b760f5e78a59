package io.rdmabench.analysis.storage;

import io.rdmabench.crds.report.Finding;
import io.rdmabench.crds.report.TestSummary;
import io.rdmabench.crds.storage.HostObservations;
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
    List<Seen> observations) {
  public static final StorageVerdict NONE =
      new StorageVerdict(List.of(), List.of(), Set.of(), Set.of(), List.of());

  /** What a host saw in its traffic with this peer. */
  public record Seen(HostObservations observations, String peer) {}
}
