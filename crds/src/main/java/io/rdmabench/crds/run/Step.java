package io.rdmabench.crds.run;

import java.util.List;

/**
 * One pair's share of a round. The client's runner carries it out; the server's only answers.
 *
 * @param workloads positions in the round's list of workloads
 */
public record Step(
    Endpoint client,
    Endpoint server,
    Route route,
    Turn turn,
    ControlAddress serverAddress,
    List<Integer> workloads) {}
