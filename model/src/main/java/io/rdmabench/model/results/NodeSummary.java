package io.rdmabench.model.results;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a run found of one node. It is small, and does not grow with the node's peers.
 *
 * @param faults the failures that name it as the culprit
 */
public record NodeSummary(
    String node, NodeVerdict standing, List<Fault> faults, List<PortResult> figures) {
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
   * What one port did in one test, at the size of the test's summary: in its worse role, with its
   * best peer.
   */
  public record PortResult(
      String rail, String test, @Nullable Double gbps, @Nullable Double micros) {
    /** A schedule holds thousands, which share a few names. */
    public PortResult {
      rail = rail.intern();
      test = test.intern();
    }
  }
}
