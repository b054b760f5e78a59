package io.rdmabench.model.protocol;

/**
 * The tail of a runner's log, kept after its pod is gone.
 *
 * @param text the log, or why it could not be read
 * @param truncated whether some of it was left out
 */
public record RunnerLog(String node, String text, boolean truncated) {}
