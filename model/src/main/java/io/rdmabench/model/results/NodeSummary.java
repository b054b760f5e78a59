package io.rdmabench.model.results;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a run found on one node, for the metrics, the node labels and a schedule's records. It is
 * stored as the run's digest, and does not grow with the number of peers.
 *
 * @param faults the failures that blame this node
 */
public record NodeSummary(
    String node,
    @JsonProperty("standing") NodeVerdict verdict,
    List<Fault> faults,
    @JsonProperty("figures") List<PortResult> ports) {
  /** A node's own verdict. */
  public enum NodeVerdict {
    Passed,
    Failed,
    Unknown
  }

  /** A finding's reason, and the port and the test that it is about, if any. */
  public record Fault(
      String reason, @Nullable String device, @Nullable String rail, @Nullable String test) {}

  /**
   * A port's result in a test's headline workload: with its best peer, in its worse role.
   *
   * @param failed whether its traffic failed; its bandwidth is then 0, and it has no latency
   */
  public record PortResult(
      String rail,
      String test,
      @Nullable Double gbps,
      @Nullable Double micros,
      @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean failed) {
    /** A schedule keeps thousands in memory, which share a few names. */
    public PortResult {
      rail = rail.intern();
      test = test.intern();
    }
  }

  /** Whether any of its ports carried traffic. */
  public boolean hasValues() {
    return ports.stream().anyMatch(port -> !port.failed());
  }
}
