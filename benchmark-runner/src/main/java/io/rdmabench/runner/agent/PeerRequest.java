package io.rdmabench.runner.agent;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonTypeName;
import io.rdmabench.model.storage.StorageOutcome;
import io.rdmabench.model.storage.StorageStep;
import io.rdmabench.runner.engine.setup.EndpointTask;
import org.jspecify.annotations.Nullable;

/**
 * The first message on a control connection. It asks for a verbs measurement, for a storage test of
 * the server's own disk, whether a load is running, or, with none of these, for the host's facts.
 */
@JsonTypeName("Request")
record PeerRequest(
    @JsonProperty("duty") @Nullable EndpointTask task,
    @Nullable StorageStep ownDisk,
    LoadWatch.@Nullable LoadQuery load) {

  /** One outcome of a test of the server's own disk. A response without one ends the sequence. */
  @JsonTypeName("DiskAnswer")
  record DiskResponse(@Nullable StorageOutcome outcome) {}
}
