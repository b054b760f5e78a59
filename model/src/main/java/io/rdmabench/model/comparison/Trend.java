package io.rdmabench.model.comparison;

/**
 * One workload over all that both runs measured.
 *
 * @param compared how many ports, or for storage how many nodes
 * @param median of their best figures
 */
public record Trend(String test, String workload, int compared, Change median) {}
