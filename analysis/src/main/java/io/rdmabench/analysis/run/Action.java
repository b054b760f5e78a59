package io.rdmabench.analysis.run;

import io.rdmabench.analysis.judge.Verdict;
import io.rdmabench.model.protocol.RunCheckpoint;
import java.time.Instant;

/** What the driver of a run must do next. */
public sealed interface Action {
  /** Nothing, until something changes or this moment comes. */
  record Wait(Instant until, String message) implements Action {}

  /** Store this ledger, and give the runners the assignments that follow from it. */
  record Advance(RunCheckpoint ledger) implements Action {}

  /** Report this verdict, and then remove the runners. */
  record Finish(Verdict verdict) implements Action {}
}
