package io.rdmabench.model.workload;

/**
 * A step's place in the run.
 *
 * @param flowsAtServer how many steps meet at the server's port, and so must be timed together
 */
public record StepContext(int round, boolean retest, int flowsAtServer) {}
