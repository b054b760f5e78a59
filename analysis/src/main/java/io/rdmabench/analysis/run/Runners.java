package io.rdmabench.analysis.run;

import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.model.protocol.Assignment;
import io.rdmabench.model.protocol.RunCheckpoint;
import java.util.List;

/**
 * How a run reaches its runners. The operator implements it with pods, and the command line with
 * its own process or with one on each host.
 */
public interface Runners {
  /**
   * Starts the runners and clean-ups that the checkpoint calls for and that do not exist yet, and
   * returns what is known of all of them. It is called before every decision.
   *
   * @param cancelled if true, no further runner is started
   */
  RunnerSnapshot sync(Plan plan, RunCheckpoint checkpoint, boolean cancelled);

  /**
   * Sends the current round to the runners, which measure it and add their outcomes to the {@link
   * RunStore}. It may return before they finish. The same round comes again when a node is excluded
   * or the run is stopped, and must then not be measured twice.
   *
   * @param shards indexed by {@link Assignment#shardOf}
   */
  void assign(List<Assignment> shards);
}
