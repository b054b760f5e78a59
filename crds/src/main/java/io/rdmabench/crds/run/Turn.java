package io.rdmabench.crds.run;

/**
 * A step's place in the run.
 *
 * @param flowsAtServer how many steps meet at the server's port, and so must be timed together
 */
public record Turn(int round, boolean retest, int flowsAtServer) {}
