package io.rdmabench.analysis.plan;

import static java.util.Objects.requireNonNullElse;

import io.rdmabench.crds.spec.PatternSpec;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A test that has been validated.
 *
 * @param workloads indexes into the plan's workloads
 * @param burnIn for how long its rounds are repeated; absent if each runs once
 * @param load the index of the workload beside which it is measured again
 */
public record TestPlan(
    String name,
    PatternSpec pattern,
    List<Integer> workloads,
    List<SpecThreshold> thresholds,
    List<PortLimit> portLimits,
    @Nullable Duration burnIn,
    @Nullable Integer load) {
  public TestPlan with(PatternSpec other) {
    return new TestPlan(name, other, workloads, thresholds, portLimits, burnIn, load);
  }

  TestPlan beside(@Nullable Integer workload) {
    return new TestPlan(name, pattern, workloads, thresholds, portLimits, burnIn, workload);
  }

  public boolean isIncast() {
    return pattern.type() == PatternSpec.Type.Incast;
  }

  public boolean isCollective() {
    return pattern.type().isCollective();
  }

  /** How many measurements may use one port at once. Each has its own buffers. */
  public int maxEndpointsPerPort(int nodes) {
    return switch (pattern.type()) {
      case Loopback, AllReduce -> 2;
      case Incast ->
          Math.min(nodes - 1, requireNonNullElse(pattern.senders(), PatternSpec.DEFAULT_SENDERS));
      case AllToAll -> 2 * (pattern.largestGroupOf(nodes) - 1);
      case Ring, Pairs, AllPairs -> 1;
    };
  }
}
