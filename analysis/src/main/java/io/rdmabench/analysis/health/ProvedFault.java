package io.rdmabench.analysis.health;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.rdmabench.analysis.plan.PortLimit;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.results.Metric;
import io.rdmabench.model.results.WorkloadId;
import java.time.Instant;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A fault that a run proved in one node, and what a later run must do to clear it.
 *
 * @param physicalPort absent for a fault of the whole node. A virtual function's name may change.
 * @param rails how many the run had
 * @param traffic absent if any traffic between nodes would show it again
 * @param setting the port's rate in Gb/s or its MTU, if that is what was too low
 * @param needsBandwidth whether it is a count of errors, which light traffic would not raise
 * @param burnInSeconds of the burn-in that it took to find it, or 0
 * @param limits the test's maxErrors and maxLoss, if the fault is that it exceeded one
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record ProvedFault(
    String reason,
    String message,
    String run,
    Instant foundAt,
    @Nullable String physicalPort,
    int rails,
    @Nullable Traffic traffic,
    @Nullable Double setting,
    boolean needsBandwidth,
    long burnInSeconds,
    Map<PortLimit.Kind, Double> limits) {

  /**
   * The traffic in which the fault showed.
   *
   * @param directions those of the data at the node
   * @param required the worst value that would have passed; absent if the traffic failed
   */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record Traffic(
      WorkloadId workload,
      Metric metric,
      boolean usesGpu,
      boolean checksEveryMessage,
      boolean isLoopback,
      Set<Finding.Direction> directions,
      @Nullable Double required) {}

  boolean isOfSamePart(ProvedFault other) {
    return reason.equals(other.reason) && Objects.equals(physicalPort, other.physicalPort);
  }

  boolean isAsStrict(Map<PortLimit.Kind, Double> later) {
    return limits.entrySet().stream()
        .allMatch(
            limit -> later.getOrDefault(limit.getKey(), Double.MAX_VALUE) <= limit.getValue());
  }
}
