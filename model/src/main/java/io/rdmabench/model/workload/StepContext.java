package io.rdmabench.model.workload;

import org.jspecify.annotations.Nullable;

/**
 * The round that a step belongs to, and how it shares its server.
 *
 * @param flowsAtServer how many steps share the server's port, and so must start together
 * @param experiment absent in a planned round
 */
public record StepContext(int round, int flowsAtServer, @Nullable Experiment experiment) {
  public boolean retest() {
    return experiment != null;
  }
}
