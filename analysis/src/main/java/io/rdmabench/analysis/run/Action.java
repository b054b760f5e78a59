package io.rdmabench.analysis.run;

import io.rdmabench.analysis.judge.Verdict;
import io.rdmabench.model.protocol.Assignment;
import io.rdmabench.model.protocol.RunCheckpoint;
import java.time.Instant;
import java.util.List;

/** What the driver of a run must do next, as {@link RunStateMachine} decides it. */
public sealed interface Action {
  /** Save this checkpoint. If a round is under way, its assignments change with it. */
  record Save(RunCheckpoint checkpoint) implements Action {}

  /** Save this checkpoint, which holds a new round, and then send out the round's assignments. */
  record StartRound(RunCheckpoint checkpoint, List<Assignment> assignments) implements Action {}

  /** The actions that {@link RunDriver} leaves to its caller. */
  sealed interface ForCaller extends Action {}

  /** Do nothing until a runner's state changes or this time comes. */
  record Wait(Instant until, String message) implements ForCaller {}

  /** Report this verdict, and then remove the runners. */
  record Finish(Verdict verdict) implements ForCaller {}
}
