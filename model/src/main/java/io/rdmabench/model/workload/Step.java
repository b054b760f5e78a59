package io.rdmabench.model.workload;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one pair of ports measures in a round. The client's runner carries it out, and the server's
 * only answers.
 *
 * @param workloads positions in the assignment's list of workloads
 * @param load under load, a port on other nodes whose flows tell when the load runs; absent if its
 *     own ports carry it
 */
public record Step(
    Endpoint client,
    Endpoint server,
    @JsonProperty("route") PathAttributes path,
    @JsonProperty("turn") StepContext context,
    ControlAddress serverAddress,
    List<Integer> workloads,
    @Nullable LoadedPort load) {

  /** A port, and the address of its runner. */
  public record LoadedPort(Endpoint port, ControlAddress address) {}
}
