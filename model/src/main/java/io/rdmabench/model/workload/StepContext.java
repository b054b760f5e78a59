package io.rdmabench.model.workload;

/**
 * The round that a step belongs to, and how it shares its server.
 *
 * @param flowsAtServer how many steps share the server's port, and so must start together
 */
public record StepContext(int round, boolean retest, int flowsAtServer) {}
