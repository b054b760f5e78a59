package io.rdmabench.analysis.plan;

import static java.util.Objects.requireNonNullElse;

import io.rdmabench.crds.spec.PatternSpec;
import java.util.List;

/**
 * A test that has been validated.
 *
 * @param workloads indexes into the plan's workloads
 */
public record TestPlan(
    String name, PatternSpec pattern, List<Integer> workloads, List<SpecThreshold> thresholds) {
  public boolean isIncast() {
    return pattern.type() == PatternSpec.Type.Incast;
  }

  /** How many measurements may use one port at once. Each has its own buffers. */
  public int maxEndpointsPerPort(int nodes) {
    return switch (pattern.type()) {
      case Loopback -> 2;
      case Incast ->
          Math.min(nodes - 1, requireNonNullElse(pattern.senders(), PatternSpec.DEFAULT_SENDERS));
      case Ring, Pairs, AllPairs, AllToAll, AllReduce -> 1;
    };
  }
}
