package io.rdmabench.model.workload;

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
    PathAttributes route,
    StepContext turn,
    ControlAddress serverAddress,
    List<Integer> workloads) {}
