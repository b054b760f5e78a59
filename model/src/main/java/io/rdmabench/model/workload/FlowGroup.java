package io.rdmabench.model.workload;

import java.util.List;

/**
 * Links that must run in the same round: one, or in an incast, all that meet at a port.
 *
 * @param workloads positions in the plan's list of workloads
 */
public record FlowGroup(List<PortPair> links, List<Integer> workloads) {}
