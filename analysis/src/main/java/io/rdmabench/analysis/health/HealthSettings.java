package io.rdmabench.analysis.health;

/**
 * The chart's {@code nodeHealth}.
 *
 * @param maxTaintedPercent of the nodes that have RDMA; one node may always be tainted
 */
public record HealthSettings(
    boolean condition, boolean taint, boolean holdNewNodes, int maxTaintedPercent) {
  /** The chart's schedule, which checks the new nodes. */
  public static final String NEW_NODE_SCHEDULE = "rdmabench-new-nodes";

  /** The condition says why a node has a taint, so it comes with either kind. */
  public boolean keepsCondition() {
    return condition || setsTaints();
  }

  public boolean setsTaints() {
    return taint || holdNewNodes;
  }
}
