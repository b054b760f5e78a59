package io.rdmabench.model.workload;

import java.util.List;

/**
 * One pair's share of a round. The client's runner carries it out; the server's only answers.
 *
 * @param workloads positions in the round's list of workloads
 */
public record Step(
    Endpoint client,
    Endpoint server,
    PathAttributes route,
    StepContext turn,
    ControlAddress serverAddress,
    List<Integer> workloads) {}
