package io.rdmabench.analysis.run;

import static java.util.Objects.requireNonNull;
import static org.apache.commons.lang3.ObjectUtils.max;
import static org.apache.commons.lang3.ObjectUtils.min;

import io.rdmabench.analysis.rounds.StorageRoundPlan;
import io.rdmabench.analysis.run.RunnerSnapshot.CleanUpResult;
import io.rdmabench.analysis.storage.StorageJudge;
import io.rdmabench.analysis.storage.StorageVerdict;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.protocol.ExcludedNode;
import io.rdmabench.model.protocol.Round;
import io.rdmabench.model.protocol.RunCheckpoint;
import io.rdmabench.model.storage.StorageStep;
import io.rdmabench.model.storage.StorageWork;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Steps a run through its storage tests, and through the clean-up after runners lost in one. */
record StorageRounds(RunState state, StorageRoundPlan roundPlan) {
  /** With the runners' grace period, this fits in the two minutes that helm uninstall waits. */
  private static final Duration CLEAN_UP_TIMEOUT_AFTER_STOP = Duration.ofSeconds(75);

  /** Runners detach as soon as they hear of a stop, and need only the time to report the result. */
  private static final Duration MIN_DETACH_TIMEOUT = Duration.ofSeconds(10);

  /**
   * The next round that still has a client. Clients that are attached always get the round that
   * detaches them, even after a stop: that is when they report what they could not remove.
   */
  Optional<Round> next() {
    RunCheckpoint checkpoint = state.checkpoint();
    int done = 0;
    boolean attached = false;
    if (checkpoint.round() instanceof Round.Storage last) {
      done = last.position() + 1;
      attached = stepsOf(last).stream().anyMatch(StorageStep::staysAttached);
    }
    boolean stopped = checkpoint.stop() != null;
    if (stopped && !attached) {
      return Optional.empty();
    }
    StorageJudge judge = judge();
    Set<String> excluded = checkpoint.excludedNodes();
    Iterator<List<StorageStep>> rounds = rounds(judge::isNeeded).skip(done).iterator();
    for (int position = done; rounds.hasNext(); position++) {
      List<StorageStep> steps = rounds.next();
      List<String> clients =
          steps.stream().filter(step -> !step.touches(excluded)).map(StorageStep::node).toList();
      if ((attached && steps.getFirst().detaches()) || !(stopped || clients.isEmpty())) {
        Instant deadline = deadlineOf(steps.getFirst());
        var header = new Round.Header(checkpoint.nextRoundNumber(), now(), deadline, clients);
        return Optional.of(new Round.Storage(header, position));
      }
    }
    return Optional.empty();
  }

  List<StorageStep> stepsOf(Round.Storage round) {
    return rounds(_ -> true).skip(round.position()).findFirst().orElseThrow();
  }

  /** A retest that is not needed keeps its position, with no steps. */
  private Stream<List<StorageStep>> rounds(Predicate<StorageRoundPlan.ClientRetest> isNeeded) {
    return Stream.concat(
        roundPlan.rounds(),
        roundPlan.retests().map(retest -> isNeeded.test(retest) ? retest.steps() : List.of()));
  }

  private Instant deadlineOf(StorageStep step) {
    return state.checkpoint().stop() == null
        ? now().plus(StorageRoundPlan.timeout(step, state.plan().policy()))
        : max(currentRound().deadline(), now().plus(MIN_DETACH_TIMEOUT));
  }

  StorageVerdict verdict() {
    return judge().verdict();
  }

  private StorageJudge judge() {
    return new StorageJudge(roundPlan, state.checkpoint(), state.hosts(), state.storageOutcomes());
  }

  /**
   * The checkpoint with these nodes excluded. A client of a storage round may leave a directory or
   * a session behind, so it gets a deadline for a clean-up.
   */
  static RunCheckpoint excluding(RunState state, List<ExcludedNode> nodes) {
    if (!(state.checkpoint().round() instanceof Round.Storage round)) {
      return state.checkpoint().excluding(nodes);
    }
    Duration timeout =
        state.plan().policy().startTimeout().plus(state.plan().storageCleanupTimeout());
    Instant deadline = state.runners().now().plus(timeout);
    var withDeadlines = new ArrayList<ExcludedNode>();
    for (ExcludedNode node : nodes) {
      withDeadlines.add(
          round.clients().contains(node.node()) ? node.withCleanUpBy(deadline) : node);
    }
    return state.checkpoint().excluding(withDeadlines);
  }

  /** Waits for the first clean-up that has neither ended nor timed out. */
  Optional<Action> awaitCleanUp() {
    for (ExcludedNode node : state.checkpoint().exclusions()) {
      Instant deadline = node.cleanUpBy();
      if (deadline != null && cleanUpResult(node).isEmpty()) {
        if (state.checkpoint().stop() != null) {
          deadline = min(deadline, currentRound().deadline().plus(CLEAN_UP_TIMEOUT_AFTER_STOP));
        }
        if (now().isBefore(deadline)) {
          String message = "Cleaning up after the runner on %s.".formatted(node.node());
          return Optional.of(new Action.Wait(deadline, message));
        }
      }
    }
    return Optional.empty();
  }

  List<Finding> failedCleanUps() {
    var timedOut = new CleanUpResult(false, "It did not finish in time.");
    var findings = new ArrayList<Finding>();
    for (ExcludedNode node : state.checkpoint().exclusions()) {
      CleanUpResult result =
          node.cleanUpBy() == null ? CleanUpResult.SUCCEEDED : cleanUpResult(node).orElse(timedOut);
      if (!result.succeeded()) {
        findings.add(
            Reason.StorageLeftBehind.about(
                Subject.node(node.node()),
                "The clean-up after the runner on %s failed, so a directory or a session of ours may be left. %s"
                    .formatted(node.node(), result.detail()),
                "Run the same test on that node again, which removes it first. The node's %s says what it is."
                    .formatted(StorageWork.STATE_DIRECTORY)));
      }
    }
    return findings;
  }

  /**
   * Empty until the clean-up has ended. The runner of a busy node is still alive: it cleans up
   * itself, and has stored any failure by the time that it finishes the round.
   */
  private Optional<CleanUpResult> cleanUpResult(ExcludedNode node) {
    if (node.needsCleanUpRunner()) {
      return Optional.ofNullable(state.runners().cleanUps().get(node.node()));
    }
    return state.runners().stateOf(node.node()).finishedRound() < currentRound().number()
        ? Optional.empty()
        : Optional.of(CleanUpResult.SUCCEEDED);
  }

  private Round currentRound() {
    return requireNonNull(state.checkpoint().round());
  }

  private Instant now() {
    return state.runners().now();
  }
}
