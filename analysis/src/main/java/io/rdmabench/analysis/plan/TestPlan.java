package io.rdmabench.analysis.plan;

import static java.util.Objects.requireNonNullElse;

import io.rdmabench.crds.spec.PatternSpec;
import java.util.List;

/**
 * A test that has been checked.
 *
 * @param workloads positions in the plan's list
 */
public record TestPlan(
    String name, PatternSpec pattern, List<Integer> workloads, List<SpecThreshold> thresholds) {
  public boolean isIncast() {
    return pattern.type() == PatternSpec.Type.Incast;
  }

  /** How many measurements may have an end on one port at once, each with its own buffers. */
  public int maxEndpointsPerPort(int nodes) {
    return switch (pattern.type()) {
      case Loopback -> 2;
      case Incast ->
          Math.min(nodes - 1, requireNonNullElse(pattern.senders(), PatternSpec.DEFAULT_SENDERS));
      case Ring, Pairs, AllPairs -> 1;
    };
  }
}
