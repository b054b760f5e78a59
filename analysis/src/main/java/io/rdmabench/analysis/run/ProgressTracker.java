package io.rdmabench.analysis.run;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static org.apache.commons.lang3.ObjectUtils.max;

import io.rdmabench.analysis.plan.StoragePlan;
import io.rdmabench.analysis.rounds.PlannedRounds;
import io.rdmabench.analysis.rounds.StorageRoundPlan;
import io.rdmabench.crds.status.Progress;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.crds.units.Times;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.protocol.Round;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Says what a round measures, what is left, and which parts look bad so far. It decides nothing, so
 * it keeps what it knows in memory, and starts afresh after a restart.
 */
final class ProgressTracker {
  /** Reading all outcomes is slow, so a run does it seldom, and not at all near its end. */
  private static final Duration MIN_JUDGING_INTERVAL = Duration.ofSeconds(30);

  private static final int JUDGINGS_AS_TIME_DOUBLES = 8;
  private static final int MAX_SUSPECTS = 32;

  private @Nullable List<PlannedRounds.Stretch> stretches;
  private @Nullable Milestone first;
  private @Nullable Instant storageSince;
  private List<String> suspects = List.of();
  private Instant judgedAt = Instant.EPOCH;
  private int judgedRound;

  /** When a planned round started, and what the rounds from it on usually take. */
  private record Milestone(Instant at, Duration usualTimeLeft) {}

  void started(Action.StartRound start) {
    if (start.suspects() != null) {
      suspects = start.suspects();
    }
  }

  /** Describes a wait for a round's end. Any other has its message already. */
  Action.Wait describe(Action.Wait wait, RunState state) {
    Round round = state.checkpoint().round();
    if (round == null || !wait.message().isEmpty()) {
      return wait;
    }
    return switch (round) {
      case Round.Survey _ -> with(wait, "Asking the switches.", List.of(), 0, null);
      case Round.Planned planned -> ofPlanned(wait, state, planned);
      case Round.Retest retest ->
          with(
              wait,
              "Running experiments, with at least %s to go."
                  .formatted(Figures.count(retest.remaining().size(), "round")),
              retest.remaining().getFirst().stream()
                  .flatMap(group -> group.workloads().stream())
                  .distinct()
                  .map(at -> state.plan().workloads().get(at).test())
                  .distinct()
                  .toList(),
              0,
              null);
      case Round.Storage storage -> ofStorage(wait, state, storage);
    };
  }

  private Action.Wait ofPlanned(Action.Wait wait, RunState state, Round.Planned round) {
    if (stretches == null) {
      stretches = new RoundPlanner(state).plannedRounds().stretches();
    }
    long total = 0;
    List<String> tests = List.of();
    Duration usual = Duration.ZERO;
    for (PlannedRounds.Stretch stretch : stretches) {
      tests = total < round.position() ? stretch.tests() : tests;
      total += stretch.rounds();
      usual =
          usual.plus(
              stretch
                  .roundTime()
                  .multipliedBy(Math.clamp(total - round.position() + 1, 0, stretch.rounds())));
    }
    Duration ofRounds =
        atThisPace(new Milestone(round.header().startedAt(), usual), state.runners().now());
    judgeIfDue(state, round, ofRounds);
    return with(
        wait,
        "Measuring %s, round %d of %d%s."
            .formatted(Words.list(tests, 3), round.position(), total, passOf(state, round)),
        tests,
        total - round.position() + 1,
        ofRounds.plus(storageTime(state)));
  }

  private static String passOf(RunState state, Round.Planned round) {
    return state.plan().tests().stream().allMatch(test -> test.burnIn() == null)
        ? ""
        : new RoundPlanner(state)
            .plannedRounds()
            .passAt(round.position())
            .map(
                pass ->
                    ", in pass %d of %d of the burn-in"
                        .formatted(pass.number(), pass.passes().count()))
            .orElse("");
  }

  /** Each round has an overhead, which only the rounds so far can tell. */
  private Duration atThisPace(Milestone current, Instant now) {
    first = requireNonNullElse(first, current);
    long doneMillis = first.usualTimeLeft().minus(current.usualTimeLeft()).toMillis();
    double pace =
        doneMillis <= 0
            ? 1
            : (double) Duration.between(first.at(), current.at()).toMillis() / doneMillis;
    return Duration.between(
        now, current.at().plusMillis(Math.round(pace * current.usualTimeLeft().toMillis())));
  }

  private void judgeIfDue(RunState state, Round round, Duration left) {
    Instant now = state.runners().now();
    Instant start = requireNonNull(first).at();
    Duration interval =
        max(MIN_JUDGING_INTERVAL, Duration.between(start, now).dividedBy(JUDGINGS_AS_TIME_DOUBLES));
    if (judgedRound == 0) {
      suspects = Subject.suspectsIn(state.fabric().findings());
      judgedRound = round.number();
      judgedAt = now;
    } else if (round.number() > judgedRound
        && !now.isBefore(judgedAt.plus(interval))
        && left.compareTo(MIN_JUDGING_INTERVAL) > 0) {
      suspects = new RoundPlanner(state).judgeBefore(round).suspects();
      judgedRound = round.number();
      judgedAt = now;
    }
  }

  private Action.Wait ofStorage(Action.Wait wait, RunState state, Round.Storage round) {
    if (storageSince == null) {
      storageSince = round.header().startedAt();
    }
    Duration left = storageTime(state).minus(Duration.between(storageSince, state.runners().now()));
    List<String> tests = state.plan().storageTests().stream().map(StoragePlan::name).toList();
    return with(
        wait,
        "Measuring storage: %s, step %d.".formatted(Words.list(tests, 3), round.position() + 1),
        tests,
        0,
        left.isPositive() ? left : null);
  }

  private static Duration storageTime(RunState state) {
    return StorageRoundPlan.estimatedDuration(
        state.plan(), state.checkpoint().participants().size());
  }

  private Action.Wait with(
      Action.Wait wait,
      String doing,
      List<String> tests,
      long roundsLeft,
      @Nullable Duration left) {
    Duration rounded = left == null ? null : rounded(left);
    return new Action.Wait(
        wait.until(),
        doing
            + (rounded == null ? "" : " About %s left.".formatted(Times.format(rounded)))
            + (suspects.isEmpty()
                ? ""
                : " Suspects so far: %s.".formatted(Words.list(suspects, 3))),
        new Progress(
            tests.isEmpty() ? null : tests,
            roundsLeft,
            rounded == null ? null : rounded.toSeconds(),
            suspects.isEmpty() ? null : suspects.stream().limit(MAX_SUSPECTS).toList()));
  }

  /** Coarsely and upwards, since each change is a write to the status. */
  private static Duration rounded(Duration left) {
    long stepSeconds = left.toMinutes() < 1 ? 10 : 60;
    return Duration.ofSeconds(
        stepSeconds * Math.max(1, Math.ceilDiv(left.toSeconds(), stepSeconds)));
  }
}
