package io.rdmabench.runner.agent;

import io.rdmabench.model.storage.StorageOutcome;
import io.rdmabench.model.storage.StorageStep;
import io.rdmabench.runner.engine.setup.EndpointTask;
import org.jspecify.annotations.Nullable;

/**
 * The first message of a call: a duty to carry out, a storage test of the callee's own disk, or
 * with neither, a request for the host's facts.
 */
record PeerRequest(@Nullable EndpointTask duty, @Nullable StorageStep ownDisk) {
  PeerRequest(@Nullable EndpointTask duty) {
    this(duty, null);
  }

  /** One answer to a request to measure the callee's own disk. The last holds nothing. */
  record DiskResponse(@Nullable StorageOutcome outcome) {}
}
