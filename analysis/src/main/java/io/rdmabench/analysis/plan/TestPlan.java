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
 */
public record TestPlan(
    String name,
    PatternSpec pattern,
    List<Integer> workloads,
    List<SpecThreshold> thresholds,
    List<PortMark> portMarks,
    @Nullable Duration burnIn) {
  public TestPlan(
      String name, PatternSpec pattern, List<Integer> workloads, List<SpecThreshold> thresholds) {
    this(name, pattern, workloads, thresholds, List.of(), null);
  }

  public TestPlan with(PatternSpec other) {
    return new TestPlan(name, other, workloads, thresholds, portMarks, burnIn);
  }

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
