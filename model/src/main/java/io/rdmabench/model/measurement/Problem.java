package io.rdmabench.model.measurement;

import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.workload.Endpoint;
import io.rdmabench.model.workload.Experiment;
import org.jspecify.annotations.Nullable;

/**
 * Why a workload gave no measurement on a pair.
 *
 * @param message what happened and on which end, in words
 */
public record Problem(
    String test,
    long messageSizeBytes,
    int queuePairs,
    Endpoint client,
    Endpoint server,
    int round,
    boolean retest,
    @Nullable Experiment experiment,
    Cause cause,
    String message,
    String remedy,
    @Nullable Observations clientObservations,
    @Nullable Observations serverObservations)
    implements Outcome {

  public Reason reason() {
    return cause.reason();
  }

  /** The kind of thing that happened. The judge decides what it means. */
  public enum Cause {
    /** RDMA packets got no answer, though the peer's runner was alive. */
    Unreachable,
    /** The bytes that arrived were not the bytes sent. */
    PayloadCorrupt,
    /** The device neither completed nor failed its work. */
    Stalled,
    /** The port was not active. */
    PortDown,
    /** The device failed a work request for some other reason. */
    CompletionError,
    /** A resource could not be allocated, or a setting was refused. */
    SetupFailed,
    /** The peer's runner did not answer over TCP, or went away. */
    PeerLost,
    /** This end was told to stop. */
    Aborted;

    /** Each cause has the reason of the same name. */
    public Reason reason() {
      return Reason.valueOf(name());
    }
  }
}
