package io.rdmabench.model.workload;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;

/**
 * Port pairs that must run in the same round: one pair, or all the flows of an incast into one
 * port.
 *
 * @param workloads positions in the plan's list of workloads
 */
public record FlowGroup(@JsonProperty("links") List<PortPair> pairs, List<Integer> workloads) {}
