package io.rdmabench.cli.local;

import io.rdmabench.model.host.Host;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.protocol.Assignment;
import io.rdmabench.model.storage.StorageOutcome;
import io.rdmabench.model.storage.StorageStep;
import io.rdmabench.model.workload.ControlAddress;
import java.util.List;
import java.util.function.Consumer;

/**
 * The one or two hosts of a run with no cluster, and the means to measure between them. This host
 * comes first.
 */
public interface LocalHosts extends AutoCloseable {
  List<Host> all();

  /** Where the other end answers: the peer, or in loopback this process itself. */
  ControlAddress peerAddress();

  /** Carries out a round. Outcomes may arrive from several threads. */
  void run(Assignment assignment, Consumer<Outcome> outcomes);

  /** Carries out this host's step of a storage test. */
  default void run(StorageStep step, Consumer<StorageOutcome> outcomes) {
    throw new UnsupportedOperationException("only hosts that run rdmabench measure storage");
  }

  /** Ends the round and all later ones, and waits for the clean-up. Any thread may call it. */
  void stop();

  @Override
  void close();

  default List<String> names() {
    return all().stream().map(Host::node).toList();
  }
}
