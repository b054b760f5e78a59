package io.rdmabench.crds.run;

import java.util.List;

/**
 * Links that must run in the same round: one, or in an incast, all that meet at a port.
 *
 * @param workloads positions in the plan's list of workloads
 */
public record Bout(List<Link> links, List<Integer> workloads) {}
