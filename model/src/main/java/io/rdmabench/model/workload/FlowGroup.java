package io.rdmabench.model.workload;

import java.util.List;

/**
 * Port pairs that must run in the same round: one pair, or all the flows of an incast into one
 * port.
 *
 * @param workloads positions in the plan's list of workloads
 */
public record FlowGroup(List<PortPair> links, List<Integer> workloads) {}
