package io.rdmabench.model.workload;

/**
 * Where a step stands in its run.
 *
 * @param flowsAtServer how many steps share the server's port, and so must start together
 */
public record StepContext(int round, boolean retest, int flowsAtServer) {}
