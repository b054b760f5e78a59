package io.rdmabench.model.workload;

import org.jspecify.annotations.Nullable;

/**
 * The round that a step belongs to, and how it shares its ports. Flows that share a port start
 * together.
 *
 * @param flowsAtServer how many flows of the workload use the server's port, in either role
 * @param flowsAtClient the same of the client's port
 * @param ring present if the step is a link of an all-reduce, or a retest of one
 * @param experiment absent in a planned round
 */
public record StepContext(
    int round,
    int flowsAtServer,
    int flowsAtClient,
    @Nullable Ring ring,
    @Nullable Experiment experiment) {

  /** An all-reduce of a buffer of so many bytes. */
  public record Ring(int nodes, long bytes) {

    /** Half of them reduce and scatter, and half gather. */
    public int steps() {
      return 2 * (nodes - 1);
    }
  }

  /** For a step that has its client port to itself, and is in no ring. */
  public StepContext(int round, int flowsAtServer, @Nullable Experiment experiment) {
    this(round, flowsAtServer, 1, null, experiment);
  }

  /** Whether its client also receives, or sends elsewhere, as in a collective. */
  public boolean sharesClient() {
    return flowsAtClient > 1;
  }

  public boolean is(Experiment.Kind kind) {
    return experiment != null && experiment.kind() == kind;
  }

  public boolean retest() {
    return experiment != null;
  }
}
