package io.rdmabench.model.workload;

import org.jspecify.annotations.Nullable;

/**
 * The round that a step belongs to, and how it shares its ports. Steps that share a port start
 * together.
 *
 * @param flowsAtServer how many steps of the round have the same server port
 * @param flowsAtClient how many have the same client port
 * @param ringNodes in an all-reduce, the size of the ring of which the step is one link; else 0
 * @param experiment absent in a planned round
 */
public record StepContext(
    int round,
    int flowsAtServer,
    int flowsAtClient,
    int ringNodes,
    @Nullable Experiment experiment) {

  /** For a step that has its client port to itself, and is in no ring. */
  public StepContext(int round, int flowsAtServer, @Nullable Experiment experiment) {
    this(round, flowsAtServer, 1, 0, experiment);
  }

  public boolean retest() {
    return experiment != null;
  }
}
