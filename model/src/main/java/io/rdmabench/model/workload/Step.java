package io.rdmabench.model.workload;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;

/**
 * What one pair of ports measures in a round. The client's runner carries it out, and the server's
 * only answers.
 *
 * @param workloads positions in the assignment's list of workloads
 */
public record Step(
    Endpoint client,
    Endpoint server,
    @JsonProperty("route") PathAttributes path,
    @JsonProperty("turn") StepContext context,
    ControlAddress serverAddress,
    List<Integer> workloads) {}
