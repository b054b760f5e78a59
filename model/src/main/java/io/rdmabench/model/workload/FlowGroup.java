package io.rdmabench.model.workload;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Port pairs that must run in the same round: one pair, all the flows of an incast into one port,
 * or the ports of a node that share a link.
 *
 * @param workloads positions in the plan's list of workloads
 * @param experiment absent in a planned round
 */
public record FlowGroup(
    @JsonProperty("links") List<PortPair> pairs,
    List<Integer> workloads,
    @Nullable Experiment experiment) {}
