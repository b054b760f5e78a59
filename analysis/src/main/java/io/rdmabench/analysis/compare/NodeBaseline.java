package io.rdmabench.analysis.compare;

import io.rdmabench.model.host.Host;
import io.rdmabench.model.storage.StorageMeasurement;
import io.rdmabench.model.workload.Endpoint;
import io.rdmabench.model.workload.PortId;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * All that a comparison needs of one node in a run that it passed, so that the run itself may go.
 *
 * @param method stands for what the run's spec measured
 * @param uid the Node's
 * @param peerUids by the names of the nodes that it met
 * @param peerCards the models of the cards in those
 * @param ports those that gave a figure
 */
public record NodeBaseline(
    String run,
    Instant endedAt,
    String method,
    @Nullable String uid,
    Host host,
    Map<String, String> peerUids,
    Set<String> peerCards,
    List<Endpoint> ports,
    List<Figures> workloads,
    List<StorageMeasurement> storage) {

  /** The node's figures in one workload. */
  record Figures(String test, WorkloadKey like, List<PortFigure> ports, List<LinkFigure> links) {}

  /** The best that a port did with any peer, in one of its two roles. */
  record PortFigure(String rail, boolean client, float figure) {}

  /** What a port did as the client of one peer. */
  record LinkFigure(String rail, PortId server, float figure) {}
}
