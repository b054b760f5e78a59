package io.rdmabench.analysis.run;

import static java.util.Objects.requireNonNull;

import io.rdmabench.analysis.rounds.StorageRoundPlan;
import io.rdmabench.analysis.storage.StorageJudge;
import io.rdmabench.analysis.storage.StorageRetests;
import io.rdmabench.analysis.storage.StorageVerdict;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.protocol.ExcludedNode;
import io.rdmabench.model.protocol.Round;
import io.rdmabench.model.protocol.RunCheckpoint;
import io.rdmabench.model.storage.StorageOutcome;
import io.rdmabench.model.storage.StorageStep;
import io.rdmabench.model.storage.StorageWork;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Where a run stands in its storage tests, and in the clean-up after runners that were lost in one.
 */
record StorageRounds(RunState state, StorageRoundPlan schedule) {

  /** With the runners' grace, less than the two minutes that helm uninstall waits. */
  private static final Duration CLEAN_UP_AFTER_STOP = Duration.ofSeconds(75);

  /** Runners let go as soon as they hear of a stop, and need only the time to say how it went. */
  private static final Duration MIN_TIME_TO_DETACH = Duration.ofSeconds(10);

  /**
   * The next round that still has a client. Clients that are attached always get the round that
   * detaches them, even after a stop: that is when they report what they could not remove.
   */
  Optional<Round> next() {
    Round last = state.ledger().round();
    int done = last == null || last.storageRound() == null ? 0 : last.storageRound() + 1;
    boolean attached = last != null && stepsOf(last).stream().anyMatch(StorageStep::staysAttached);
    boolean stopped = state.ledger().stop() != null;
    if (stopped && !attached) {
      return Optional.empty();
    }
    var retests =
        new StorageRetests(
            state.plan().bandwidthTolerance(),
            state.hosts(),
            state.ledger().busyNodes(),
            state.storage().outcomes());
    Set<String> dropped = state.ledger().excludedNodes();
    Iterator<List<StorageStep>> rounds = rounds(retests::isNeeded).skip(done).iterator();
    for (int position = done; rounds.hasNext(); position++) {
      List<StorageStep> steps = rounds.next();
      List<StorageStep> live = steps.stream().filter(step -> !step.touches(dropped)).toList();
      if ((attached && steps.getFirst().detaches()) || !(stopped || live.isEmpty())) {
        return Optional.of(
            new Round(
                last == null ? 1 : last.number() + 1,
                state.now(),
                deadlineOf(steps.getFirst()),
                live.stream().map(StorageStep::node).toList(),
                0,
                List.of(),
                position));
      }
    }
    return Optional.empty();
  }

  /** A retest that is not called for keeps its position, with no steps. */
  private Stream<List<StorageStep>> rounds(Predicate<StorageRoundPlan.ClientRetest> calledFor) {
    return Stream.concat(
        schedule.rounds(),
        schedule.retests().map(retest -> calledFor.test(retest) ? retest.steps() : List.of()));
  }

  private Instant deadlineOf(StorageStep step) {
    return state.ledger().stop() == null
        ? state.now().plus(StorageRoundPlan.timeout(step, state.plan().policy()))
        : Collections.max(
            List.of(
                requireNonNull(state.ledger().round()).deadline(),
                state.now().plus(MIN_TIME_TO_DETACH)));
  }

  StorageVerdict verdict() {
    if (state.plan().storageTests().isEmpty()) {
      return StorageVerdict.NONE;
    }
    try (Stream<StorageOutcome> outcomes = state.storage().outcomes().get()) {
      return new StorageJudge(schedule, state.ledger(), state.hosts(), outcomes).verdict();
    }
  }

  List<StorageStep> stepsOf(Round round) {
    return round.storageRound() == null
        ? List.of()
        : rounds(_ -> true).skip(round.storageRound()).findFirst().orElseThrow();
  }

  /**
   * A runner that is dropped in the middle of a storage test may leave a directory or a session
   * behind.
   */
  static RunCheckpoint without(RunState state, List<ExcludedNode> dropouts) {
    Round round = state.ledger().round();
    Instant deadline =
        state
            .now()
            .plus(state.plan().policy().startTimeout())
            .plus(state.plan().storageCleanupTimeout());
    return state
        .ledger()
        .excluding(
            dropouts.stream()
                .map(
                    dropout ->
                        round != null
                                && round.storageRound() != null
                                && round.clients().contains(dropout.node())
                            ? new ExcludedNode(
                                dropout.node(), dropout.kind(), dropout.detail(), deadline)
                            : dropout)
                .toList());
  }

  Optional<Action> awaitCleanUp() {
    return state.ledger().dropouts().stream()
        .filter(dropout -> dropout.cleanUpBy() != null && cleanUpAfter(dropout).isEmpty())
        .flatMap(
            dropout ->
                Optional.ofNullable(dropout.cleanUpBy()).stream()
                    .map(this::soonerIfStopped)
                    .filter(state.now()::isBefore)
                    .<Action>map(
                        deadline ->
                            new Action.Wait(
                                deadline,
                                "Cleaning up after the runner on %s.".formatted(dropout.node()))))
        .findFirst();
  }

  /** The runner of a busy node lives, and has stored any failure once it has caught up. */
  private Optional<RunState.CleanUpResult> cleanUpAfter(ExcludedNode dropout) {
    if (dropout.needsCleanUpPod()) {
      return Optional.ofNullable(state.storage().cleanUps().get(dropout.node()));
    }
    int finished = requireNonNull(state.runners().get(dropout.node())).finishedRound();
    return finished < requireNonNull(state.ledger().round()).number()
        ? Optional.empty()
        : Optional.of(new RunState.CleanUpResult(true, ""));
  }

  private Instant soonerIfStopped(Instant deadline) {
    RunCheckpoint ledger = state.ledger();
    return ledger.stop() == null
        ? deadline
        : Collections.min(
            List.of(deadline, requireNonNull(ledger.round()).deadline().plus(CLEAN_UP_AFTER_STOP)));
  }

  Stream<Finding> leftBehind() {
    var silent = new RunState.CleanUpResult(false, "Its pod did not finish in time.");
    return state.ledger().dropouts().stream()
        .filter(dropout -> dropout.cleanUpBy() != null)
        .flatMap(
            dropout ->
                Stream.of(cleanUpAfter(dropout).orElse(silent))
                    .filter(cleanUp -> !cleanUp.succeeded())
                    .map(
                        cleanUp ->
                            Reason.StorageLeftBehind.about(
                                Subject.node(dropout.node()),
                                "The clean-up after the runner on %s failed, so a directory or a session of ours may be left. %s"
                                    .formatted(dropout.node(), cleanUp.detail()),
                                "Run the same test on that node again, which removes it first. The node's %s says what it is."
                                    .formatted(StorageWork.STATE_DIRECTORY))));
  }
}
