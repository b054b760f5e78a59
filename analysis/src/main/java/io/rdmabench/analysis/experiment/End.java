package io.rdmabench.analysis.experiment;

import io.rdmabench.analysis.results.WorkloadCriteria;
import io.rdmabench.crds.spec.Operation;
import io.rdmabench.model.workload.PortId;
import io.rdmabench.model.workload.PortPair;
import io.rdmabench.model.workload.Settings;
import java.util.List;

/** A port in one direction. Direction follows the data, so a read flows from the server. */
record End(PortId port, DataFlow flow) {

  /** Latencies and sums cannot tell the directions apart. */
  enum DataFlow {
    OUT,
    IN,
    EITHER;

    DataFlow opposite() {
      return this == EITHER ? EITHER : this == OUT ? IN : OUT;
    }
  }

  /** The other end of a pair that this port is in. */
  End peerIn(PortPair pair) {
    return new End(pair.client().equals(port) ? pair.server() : pair.client(), flow.opposite());
  }

  /** Whether a fault of this end can slow the other. */
  boolean overlaps(End other) {
    return port.equals(other.port)
        && (flow == other.flow || flow == DataFlow.EITHER || other.flow == DataFlow.EITHER);
  }

  /** The client's end and then the server's, or the only one of a loopback. */
  static List<End> of(PortPair pair, WorkloadCriteria criteria) {
    Settings settings = criteria.workload().settings();
    if (pair.client().equals(pair.server())) {
      return List.of(new End(pair.client(), DataFlow.EITHER));
    }
    DataFlow ofClient =
        criteria.isLatency() || settings.bidirectional() || settings.operation().isAtomic()
            ? DataFlow.EITHER
            : settings.operation() == Operation.Read ? DataFlow.IN : DataFlow.OUT;
    return List.of(new End(pair.client(), ofClient), new End(pair.server(), ofClient.opposite()));
  }
}
