package io.rdmabench.analysis.run;

import static java.util.Objects.requireNonNull;

import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.model.protocol.RunCheckpoint;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Applies the actions of {@link RunStateMachine}. A checkpoint is always saved before its
 * assignments are sent, so a driver that restarts finds no runner ahead of the checkpoint.
 */
public final class RunDriver {
  private final Runners runners;
  private final RunStore store;
  private final FabricCache fabrics;
  private final ProgressTracker progress = new ProgressTracker();
  private @Nullable RunCheckpoint lastAssigned;
  private @Nullable RunState state;

  public RunDriver(Runners runners, RunStore store) {
    this.runners = runners;
    this.store = store;
    fabrics = new FabricCache(store::surveys);
  }

  /** Goes on until the run has sent out assignments, must wait, or has its verdict. */
  public Action.ForCaller advance(Plan plan, BooleanSupplier isCancelled) {
    Action.StartRound started = null;
    while (true) {
      RunCheckpoint checkpoint = store.checkpoint();
      boolean cancelled = isCancelled.getAsBoolean();
      RunnerSnapshot snapshot = runners.sync(plan, checkpoint, cancelled);
      state =
          new RunState(
              plan,
              checkpoint,
              snapshot,
              cancelled,
              store::outcomes,
              store::storageOutcomes,
              fabrics);
      switch (RunStateMachine.next(state)) {
        case Action.Save save -> store.save(save.checkpoint());
        case Action.StartRound start -> {
          store.save(start.checkpoint());
          started = start;
          progress.started(start);
        }
        case Action.Wait wait
            when checkpoint.round() != null && !checkpoint.equals(lastAssigned) -> {

          // The assignments are built again only after a restart, an exclusion or a stop.
          runners.assign(
              started != null && started.checkpoint().equals(checkpoint)
                  ? started.assignments()
                  : new RoundPlanner(state).assignments(checkpoint.round()));
          lastAssigned = checkpoint;
          // Sending may be slow, so the caller must look at the runners again before one times out.
          return progress.describe(new Action.Wait(snapshot.now(), wait.message()), state);
        }
        case Action.Wait wait -> {
          return progress.describe(wait, state);
        }
        case Action.Finish finish -> {
          return finish;
        }
      }
    }
  }

  /** The state from which the last action was decided. */
  public RunState state() {
    return requireNonNull(state);
  }
}
