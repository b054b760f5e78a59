package io.rdmabench.analysis;

import io.rdmabench.analysis.judge.Verdict;
import io.rdmabench.crds.run.Ledger;
import java.time.Instant;

/** What the driver of a run must do next. */
public sealed interface Next {
  /** Nothing, until something changes or this moment comes. */
  record Wait(Instant until, String message) implements Next {}

  /** Store this ledger, and give the runners the assignments that follow from it. */
  record Advance(Ledger ledger) implements Next {}

  /** Report this verdict, and then remove the runners. */
  record Finish(Verdict verdict) implements Next {}
}
