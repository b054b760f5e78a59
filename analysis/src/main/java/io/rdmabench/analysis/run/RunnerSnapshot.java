package io.rdmabench.analysis.run;

import static java.util.Objects.requireNonNull;

import io.rdmabench.model.protocol.ExcludedNode;
import io.rdmabench.model.protocol.RunnerState;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/**
 * What is known of a run's runners at one moment.
 *
 * @param states of the runners that have reported, by node
 * @param problems runners that seem unhealthy from outside, and nodes that have become busy
 * @param watchedSince since when the runners have been watched without a gap. Timeouts count from
 *     then, so that an outage of the operator or the API server is not blamed on a runner.
 * @param launchedAt when a node's runner was launched, where that is known
 * @param cleanUps the storage clean-ups that have ended, by the node whose runner was lost
 */
public record RunnerSnapshot(
    Instant now,
    Map<String, RunnerState> states,
    List<RunnerProblem> problems,
    Instant watchedSince,
    Map<String, Instant> launchedAt,
    Map<String, CleanUpResult> cleanUps) {

  /**
   * A reason to exclude a node from the run.
   *
   * @param isFinal if false, the problem may still go away, and counts only after a timeout
   */
  public record RunnerProblem(ExcludedNode exclusion, boolean isFinal) {}

  /** How the removal of a lost runner's mounts and files ended. */
  public record CleanUpResult(boolean succeeded, String detail) {
    public static final CleanUpResult SUCCEEDED = new CleanUpResult(true, "");
  }

  /** The state of a runner that has reported, as every participant has. */
  RunnerState stateOf(String node) {
    return requireNonNull(states.get(node), node);
  }
}
