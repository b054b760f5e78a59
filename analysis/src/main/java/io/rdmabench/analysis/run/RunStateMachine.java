package io.rdmabench.analysis.run;

import static java.util.Comparator.naturalOrder;
import static org.apache.commons.lang3.ObjectUtils.max;
import static org.apache.commons.lang3.ObjectUtils.min;

import io.rdmabench.analysis.fabric.DevicePools;
import io.rdmabench.analysis.judge.Inspection;
import io.rdmabench.analysis.judge.Judge;
import io.rdmabench.analysis.judge.Verdict;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.rounds.RunSizeLimit;
import io.rdmabench.analysis.run.RunnerSnapshot.RunnerProblem;
import io.rdmabench.analysis.select.ExclusionFindings;
import io.rdmabench.analysis.select.NonRdmaNodes;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.crds.units.Times;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.protocol.ExcludedNode;
import io.rdmabench.model.protocol.Round;
import io.rdmabench.model.protocol.RunCheckpoint;
import io.rdmabench.model.protocol.RunnerState;
import io.rdmabench.model.protocol.Selection;
import io.rdmabench.model.workload.FlowGroup;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides what a run does next: wait for the runners, ask the switches, measure the planned rounds,
 * the experiments and the storage rounds, then finish. It is a pure function, whose actions {@link
 * RunDriver} applies.
 */
public final class RunStateMachine {
  /** Each pass reads all outcomes again. */
  private static final int MAX_PASSES = 48;

  /** How long runners get to store their results after they are told to stop. */
  private static final Duration STOP_GRACE = Duration.ofSeconds(30);

  private final RunState state;
  private final Plan plan;
  private final RunCheckpoint checkpoint;
  private final RunnerSnapshot runners;
  private final Instant now;

  private RunStateMachine(RunState state) {
    this.state = state;
    plan = state.plan();
    checkpoint = state.checkpoint();
    runners = state.runners();
    now = runners.now();
  }

  public static Action next(RunState state) {
    var excluded = new HashSet<>(state.checkpoint().excludedNodes());
    var lost = new ArrayList<ExcludedNode>();
    for (RunnerProblem problem : state.runners().problems()) {
      if (problem.isFinal() && excluded.add(problem.exclusion().node())) {
        lost.add(problem.exclusion());
      }
    }
    if (!lost.isEmpty()) {
      return new Action.Save(StorageRounds.excluding(state, lost));
    }
    var machine = new RunStateMachine(state);
    Round round = state.checkpoint().round();
    return round == null ? machine.whileStarting() : machine.during(round);
  }

  private Action whileStarting() {
    Selection selection = checkpoint.selection();
    if (state.cancelled() || selection.nodes().isEmpty()) {
      return new Action.Finish(
          Verdict.unmeasured(ExclusionFindings.of(checkpoint), state.cancelled()));
    }
    List<String> expected = checkpoint.withoutExcluded(selection.nodes());
    var pools = new DevicePools(plan, selection);
    var ready = new ArrayList<Host>();
    var late = new ArrayList<String>();
    for (String node : expected) {
      RunnerState runner = runners.states().get(node);
      if (runner == null || pools.isOutdated(runner)) {
        late.add(node);
      } else {
        ready.add(runner.host());
      }
    }
    List<String> exclusive = pools.newlyExclusive(ready);
    if (!exclusive.isEmpty()) {
      return new Action.Save(checkpoint.with(selection.withExclusive(exclusive)));
    }
    if (!late.isEmpty()) {
      return awaitRunners(late, expected.size());
    }
    List<ExcludedNode> withoutRdma = NonRdmaNodes.among(ready, selection);
    return withoutRdma.isEmpty()
        ? with(extendedAfterSlowStart().withParticipants(expected, 0)).countOutcomes()
        : new Action.Save(checkpoint.excluding(withoutRdma));
  }

  private Action awaitRunners(List<String> late, int expected) {
    List<String> overdue =
        late.stream().filter(node -> !now.isBefore(startDeadline(node))).toList();
    if (!overdue.isEmpty()) {
      return exclude(
          overdue,
          ExcludedNode.Kind.NotStarted,
          plan.timeout() != null && !now.isBefore(checkpoint.deadline())
              ? "The run's timeout of %s came first.".formatted(Times.format(plan.timeout()))
              : "It was not ready after %s.".formatted(Times.format(plan.policy().startTimeout())));
    }
    Set<String> awaited = Set.copyOf(late);
    String why =
        runners.problems().stream()
            .map(RunnerProblem::exclusion)
            .filter(problem -> awaited.contains(problem.node()))
            .findFirst()
            .map(problem -> " On %s: %s".formatted(problem.node(), problem.detail()))
            .orElse("");
    return new Action.Wait(
        late.stream().map(this::startDeadline).min(naturalOrder()).orElseThrow(),
        "%d of %s ready.%s"
            .formatted(expected - late.size(), Figures.count(expected, "runner"), why));
  }

  /** A runner's start timeout counts from its launch, however late that was. */
  private Instant startDeadline(String node) {
    Instant launchedAt = runners.launchedAt().getOrDefault(node, checkpoint.startedAt());
    Instant deadline = max(launchedAt, runners.watchedSince()).plus(plan.policy().startTimeout());
    return plan.timeout() == null ? deadline : min(deadline, checkpoint.deadline());
  }

  /** Unless the user set a timeout, a slow start takes no time away from the rounds. */
  private RunCheckpoint extendedAfterSlowStart() {
    Duration overrun =
        Duration.between(checkpoint.startedAt().plus(plan.policy().startTimeout()), now);
    return plan.timeout() == null && overrun.isPositive()
        ? checkpoint.withDeadline(checkpoint.deadline().plus(overrun))
        : checkpoint;
  }

  private Action countOutcomes() {
    if (plan.isInspectOnly()) {
      return surveyOrTests(0);
    }
    var planner = new RoundPlanner(state);
    Optional<Finding> tooLarge = RunSizeLimit.refusal(planner.plannedRounds());
    return tooLarge.isPresent()
        ? new Action.Finish(Verdict.unmeasured(List.of(tooLarge.get()), false))
        : with(checkpoint.withParticipants(checkpoint.participants(), planner.plannedOutcomes()))
            .surveyOrTests(0);
  }

  /** What follows this many rounds that have asked the switches. */
  private Action surveyOrTests(int surveys) {
    var planner = new RoundPlanner(state);
    return start(planner, new SurveyRounds(state).nextOpening())
        .or(() -> start(planner, planner.nextPlanned(0, surveys)))
        .orElseGet(() -> storageOrVerdict(planner, planner::judge));
  }

  private Action during(Round round) {
    boolean stopping = checkpoint.stop() != null;
    if (!stopping && (state.cancelled() || !now.isBefore(checkpoint.deadline()))) {
      var why = state.cancelled() ? RunCheckpoint.Stop.Cancelled : RunCheckpoint.Stop.TimedOut;
      return new Action.Save(
          checkpoint.stopped(why).with(round.withDeadline(now.plus(STOP_GRACE))));
    }
    List<String> unfinished = state.unfinishedClients(round);
    if (unfinished.isEmpty()) {
      return after(round);
    }
    Instant deadline =
        stopping
            ? round.deadline()
            : min(round.deadlineFrom(runners.watchedSince()), checkpoint.deadline());
    if (now.isBefore(deadline)) {
      return new Action.Wait(deadline, stopping ? "Stopping." : "");
    }
    return exclude(
        unfinished,
        ExcludedNode.Kind.Lost,
        "It did not finish round %d in time.".formatted(round.number()));
  }

  private Action after(Round round) {
    var planner = new RoundPlanner(state);
    if (checkpoint.stop() != null) {
      return storageOrVerdict(planner, planner::judge);
    }
    return switch (round) {
      case Round.Survey survey ->
          survey.closing()
              ? storageOrVerdict(planner, planner::judge)
              : surveyOrTests(round.number());
      case Round.Planned planned ->
          start(planner, planner.nextPlanned(planned.position(), planned.surveys()))
              .or(() -> start(planner, planner.nextRetest(1, planner.spineLoad())))
              .orElseGet(() -> experimentPass(planner, 1));
      case Round.Retest(_, int pass, var remaining) ->
          start(planner, planner.nextRetest(pass, remaining.subList(1, remaining.size())))
              .orElseGet(() -> experimentPass(planner, pass + 1));
      case Round.Storage _ -> storageOrVerdict(planner, planner::judge);
    };
  }

  /** Starts a pass over the experiments that the judge asks for, if there are any. */
  private Action experimentPass(RoundPlanner planner, int pass) {
    Judge judge = planner.judge();
    List<List<FlowGroup>> rounds = pass <= MAX_PASSES ? judge.experiments() : List.of();
    return planner
        .nextRetest(pass, planner.withinBudget(rounds))
        .map(round -> start(planner, round, judge.suspects()))
        .or(() -> start(planner, new SurveyRounds(state).closing(judge::hasFaults)))
        .orElseGet(() -> storageOrVerdict(planner, () -> judge));
  }

  /** The storage tests come last, so that their traffic cannot disturb an experiment. */
  private Action storageOrVerdict(RoundPlanner planner, Supplier<Judge> judge) {
    if (plan.isInspectOnly()) {
      return new Action.Finish(Inspection.of(plan, state.fabric(), checkpoint));
    }
    StorageRounds storage = planner.storageRounds();
    Optional<Action> pending = start(planner, storage.next()).or(storage::awaitCleanUp);
    if (pending.isPresent()) {
      return pending.get();
    }
    var findings = new ArrayList<>(ExclusionFindings.of(checkpoint));
    findings.addAll(storage.failedCleanUps());
    return new Action.Finish(judge.get().verdict(findings, storage.verdict()));
  }

  private Optional<Action> start(RoundPlanner planner, Optional<Round> next) {
    return next.map(round -> start(planner, round, null));
  }

  private Action start(RoundPlanner planner, Round round, @Nullable List<String> suspects) {
    return new Action.StartRound(
        withTimeFor(round).with(round), planner.assignments(round), suspects);
  }

  /** Unless the user set a timeout, a survey takes no time away from the tests. */
  private RunCheckpoint withTimeFor(Round round) {
    return plan.timeout() == null && round instanceof Round.Survey
        ? checkpoint.withDeadline(
            checkpoint.deadline().plus(Duration.between(now, round.deadline())))
        : checkpoint;
  }

  /** Excludes nodes from all later rounds. An observed problem replaces the given reason. */
  private Action exclude(List<String> nodes, ExcludedNode.Kind kind, String detail) {
    var observed = new HashMap<String, ExcludedNode>();
    for (RunnerProblem problem : runners.problems()) {
      observed.putIfAbsent(problem.exclusion().node(), problem.exclusion());
    }
    List<ExcludedNode> exclusions =
        nodes.stream()
            .map(node -> observed.getOrDefault(node, new ExcludedNode(node, kind, detail)))
            .toList();
    return new Action.Save(StorageRounds.excluding(state, exclusions));
  }

  private RunStateMachine with(RunCheckpoint newer) {
    return new RunStateMachine(state.with(newer));
  }
}
