package io.rdmabench.analysis.run;

import static java.util.Objects.requireNonNull;

import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.protocol.ExcludedNode;
import io.rdmabench.model.protocol.RunCheckpoint;
import io.rdmabench.model.protocol.RunnerState;
import io.rdmabench.model.storage.StorageOutcome;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * All that is known of a run at one moment.
 *
 * @param runners the state of each runner that has reported, by node
 * @param problems what can be seen from outside of runners that are not well, and of nodes that
 *     have become busy
 * @param watchedSince the last return of the operator or the API server. No runner is blamed for a
 *     silence that was theirs.
 * @param podsCreatedAt for the runners whose pods were created since then
 * @param outcomes reads the stored results, which is dear and seldom needed
 */
public record RunState(
    Plan plan,
    RunCheckpoint ledger,
    Map<String, RunnerState> runners,
    List<RunnerProblem> problems,
    boolean cancelled,
    Instant now,
    Instant watchedSince,
    Map<String, Instant> podsCreatedAt,
    Supplier<Stream<Outcome>> outcomes,
    Storage storage) {

  /** Of a run with no storage tests. */
  public RunState(
      Plan plan,
      RunCheckpoint ledger,
      Map<String, RunnerState> runners,
      List<RunnerProblem> problems,
      boolean cancelled,
      Instant now,
      Supplier<Stream<Outcome>> outcomes) {
    this(
        plan,
        ledger,
        runners,
        problems,
        cancelled,
        now,
        ledger.startedAt(),
        Map.of(),
        outcomes,
        new Storage(Stream::empty, Map.of()));
  }

  /**
   * What is known of the storage tests.
   *
   * @param cleanUps those that have ended, by the node whose runner was lost
   */
  public record Storage(
      Supplier<Stream<StorageOutcome>> outcomes, Map<String, CleanUpResult> cleanUps) {}

  /** How the removal of what a lost runner left has ended. */
  public record CleanUpResult(boolean succeeded, String detail) {}

  /**
   * What a node's dropout would be. One that is not final may still pass, and counts only once the
   * deadline has.
   */
  public record RunnerProblem(ExcludedNode exclusion, boolean isFinal) {}

  public List<Host> hosts() {
    return ledger.roster().stream()
        .map(node -> requireNonNull(runners.get(node), node).host())
        .toList();
  }

  RunState with(RunCheckpoint newer) {
    return new RunState(
        plan,
        newer,
        runners,
        problems,
        cancelled,
        now,
        watchedSince,
        podsCreatedAt,
        outcomes,
        storage);
  }
}
