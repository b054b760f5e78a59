package io.rdmabench.analysis.run;

import io.rdmabench.analysis.judge.Verdict;
import io.rdmabench.crds.status.Progress;
import io.rdmabench.model.protocol.Assignment;
import io.rdmabench.model.protocol.RunCheckpoint;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the driver of a run must do next, as {@link RunStateMachine} decides it. */
public sealed interface Action {
  /** Save this checkpoint. If a round is under way, its assignments change with it. */
  record Save(RunCheckpoint checkpoint) implements Action {}

  /**
   * Save this checkpoint, which holds a new round, and then send out the round's assignments.
   *
   * @param suspects present if the judge has just read the outcomes
   */
  record StartRound(
      RunCheckpoint checkpoint, List<Assignment> assignments, @Nullable List<String> suspects)
      implements Action {}

  /** The actions that {@link RunDriver} leaves to its caller. */
  sealed interface ForCaller extends Action {}

  /**
   * Do nothing until a runner's state changes or this time comes.
   *
   * @param message empty while a round runs, until {@link ProgressTracker} has described it
   */
  record Wait(Instant until, String message, @Nullable Progress progress) implements ForCaller {
    Wait(Instant until, String message) {
      this(until, message, null);
    }
  }

  /** Report this verdict, and then remove the runners. */
  record Finish(Verdict verdict) implements ForCaller {}
}
