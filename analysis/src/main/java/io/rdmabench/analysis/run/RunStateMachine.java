package io.rdmabench.analysis.run;

import static java.util.Comparator.naturalOrder;
import static java.util.Objects.requireNonNull;
import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.toMap;

import io.rdmabench.analysis.fabric.DevicePools;
import io.rdmabench.analysis.fabric.Fabric;
import io.rdmabench.analysis.judge.Inspection;
import io.rdmabench.analysis.judge.Judge;
import io.rdmabench.analysis.judge.Verdict;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.rounds.PlannedRounds;
import io.rdmabench.analysis.rounds.RoundPacker;
import io.rdmabench.analysis.rounds.RunSizeLimit;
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
import io.rdmabench.model.workload.FlowGroup;
import io.rdmabench.model.workload.PortId;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Says what a run does next. The operator and the command line both drive this one function. */
public final class RunStateMachine {
  private static final int MAX_RETEST_PASSES = 4;

  /** How long runners get to store what they have, once told to stop. */
  private static final Duration STOP_GRACE = Duration.ofSeconds(30);

  private final RunState state;
  private final RunCheckpoint ledger;
  private final Plan plan;

  private RunStateMachine(RunState state) {
    this.state = state;
    ledger = state.ledger();
    plan = state.plan();
  }

  public static Action next(RunState state) {
    var conductor = new RunStateMachine(state);
    Set<String> dropped = state.ledger().excludedNodes();
    List<ExcludedNode> lost =
        state.problems().stream()
            .filter(RunState.RunnerProblem::isFinal)
            .map(RunState.RunnerProblem::exclusion)
            .filter(dropout -> !dropped.contains(dropout.node()))
            .collect(
                toMap(
                    ExcludedNode::node,
                    dropout -> dropout,
                    (first, _) -> first,
                    LinkedHashMap::new))
            .values()
            .stream()
            .toList();
    if (!lost.isEmpty()) {
      return new Action.Advance(StorageRounds.without(state, lost));
    }
    Round round = state.ledger().round();
    return round == null ? conductor.whileStarting() : conductor.during(round);
  }

  private Action whileStarting() {
    if (state.cancelled() || ledger.selection().nodes().isEmpty()) {
      return new Action.Finish(Verdict.unmeasured(ExclusionFindings.of(ledger), state.cancelled()));
    }
    Set<String> dropped = ledger.excludedNodes();
    List<String> present =
        ledger.selection().nodes().stream().filter(node -> !dropped.contains(node)).toList();
    var pools = new DevicePools(plan, ledger.selection());
    Map<String, Host> ready =
        present.stream()
            .flatMap(node -> Stream.ofNullable(state.runners().get(node)))
            .filter(not(pools::isOutdated))
            .map(RunnerState::host)
            .collect(toMap(Host::node, host -> host, (first, _) -> first, LinkedHashMap::new));
    List<Host> hosts = List.copyOf(ready.values());
    List<String> exclusive = pools.newlyExclusive(hosts);
    if (!exclusive.isEmpty()) {
      return new Action.Advance(ledger.with(ledger.selection().withExclusive(exclusive)));
    }
    List<String> late = present.stream().filter(not(ready::containsKey)).toList();
    if (!late.isEmpty()) {
      return awaitStart(late, present.size());
    }
    List<ExcludedNode> plain = NonRdmaNodes.among(hosts, ledger.selection());
    return plain.isEmpty()
        ? new RunStateMachine(state.with(withTimeForRounds().withRoster(present, 0))).start()
        : new Action.Advance(ledger.excluding(plain));
  }

  private Action awaitStart(List<String> late, int runners) {
    List<String> overdue =
        late.stream().filter(node -> !state.now().isBefore(startDeadline(node))).toList();
    if (!overdue.isEmpty()) {
      return giveUpOn(
          overdue,
          ExcludedNode.Kind.NotStarted,
          plan.timeout() != null && !state.now().isBefore(ledger.deadline())
              ? "The run's timeout of %s came first.".formatted(Times.format(plan.timeout()))
              : "It was not ready after %s.".formatted(Times.format(plan.policy().startTimeout())));
    }
    Set<String> awaited = Set.copyOf(late);
    String why =
        state.problems().stream()
            .map(RunState.RunnerProblem::exclusion)
            .filter(trouble -> awaited.contains(trouble.node()))
            .findFirst()
            .map(trouble -> " On %s: %s".formatted(trouble.node(), trouble.detail()))
            .orElse("");
    return new Action.Wait(
        late.stream().map(this::startDeadline).min(naturalOrder()).orElseThrow(),
        "%d of %s ready.%s"
            .formatted(runners - late.size(), Figures.count(runners, "runner"), why));
  }

  /** A runner's time counts from its pod's creation, however late the operator was with that. */
  private Instant startDeadline(String node) {
    Instant due =
        later(state.podsCreatedAt().getOrDefault(node, ledger.startedAt()), state.watchedSince())
            .plus(plan.policy().startTimeout());
    return plan.timeout() == null ? due : earlier(due, ledger.deadline());
  }

  /**
   * Where the user set no timeout, a start that took longer than one runner may does not shorten
   * the rest.
   */
  private RunCheckpoint withTimeForRounds() {
    Duration overrun =
        Duration.between(ledger.startedAt().plus(plan.policy().startTimeout()), state.now());
    return plan.timeout() == null && overrun.isPositive()
        ? ledger.withDeadline(ledger.deadline().plus(overrun))
        : ledger;
  }

  private Action start() {
    if (plan.isInspectOnly()) {
      return new Action.Finish(
          Inspection.of(
              plan,
              Fabric.of(plan, state.hosts(), ledger.selection()),
              ExclusionFindings.of(ledger)));
    }
    var course = new RoundPlanner(state);
    Optional<Finding> refusal = RunSizeLimit.refusal(course.schedule());
    if (refusal.isPresent()) {
      return new Action.Finish(Verdict.unmeasured(List.of(refusal.get()), false));
    }
    var counted =
        new RunStateMachine(
            state.with(ledger.withRoster(ledger.roster(), course.plannedOutcomes())));
    return counted
        .nextOfPatterns(course, 0)
        .orElseGet(() -> counted.afterVerbs(course, course::judge));
  }

  private Action during(Round round) {
    if (ledger.stop() == null && (state.cancelled() || !state.now().isBefore(ledger.deadline()))) {
      return new Action.Advance(
          ledger
              .stopped(
                  state.cancelled() ? RunCheckpoint.Stop.Cancelled : RunCheckpoint.Stop.TimedOut)
              .with(round.withDeadline(state.now().plus(STOP_GRACE))));
    }
    Set<String> dropped = ledger.excludedNodes();
    List<String> working =
        round.clients().stream()
            .filter(
                node ->
                    !dropped.contains(node)
                        && requireNonNull(state.runners().get(node)).finishedRound()
                            < round.number())
            .toList();
    if (working.isEmpty()) {
      return after(round);
    }
    Instant deadline =
        ledger.stop() == null
            ? earlier(round.deadlineFrom(state.watchedSince()), ledger.deadline())
            : round.deadline();
    if (state.now().isBefore(deadline)) {
      String doing =
          ledger.stop() != null
              ? "Stopping"
              : (round.retestPass() > 0
                      ? "Retesting suspects, round "
                      : round.storageRound() != null
                          ? "Measuring storage, round "
                          : "Measuring, round ")
                  + round.number();
      return new Action.Wait(deadline, doing + ".");
    }
    return giveUpOn(
        working,
        ExcludedNode.Kind.Lost,
        "It did not finish round %d in time.".formatted(round.number()));
  }

  private Action after(Round round) {
    var course = new RoundPlanner(state);
    if (ledger.stop() != null || round.storageRound() != null) {
      return afterVerbs(course, course::judge);
    }
    Optional<Action> pending =
        round.retestPass() == 0
            ? nextOfPatterns(course, round.number())
            : nextRetest(
                course,
                round,
                round.retestPass(),
                round.retests().subList(1, round.retests().size()));
    return pending.orElseGet(
        () -> {
          Judge judge = course.judge();
          List<FlowGroup> retests =
              round.retestPass() < MAX_RETEST_PASSES ? judge.retests() : List.of();
          int pairsAtOnce =
              plan.tests().stream()
                  .mapToInt(test -> test.pattern().concurrentPairLimit())
                  .min()
                  .orElseThrow();
          return nextRetest(
                  course,
                  round,
                  round.retestPass() + 1,
                  RoundPacker.firstFit(
                      retests, RunStateMachine::portsOf, bout -> bout.links().size(), pairsAtOnce))
              .orElseGet(() -> afterVerbs(course, () -> judge));
        });
  }

  private Optional<Action> nextOfPatterns(RoundPlanner course, int finished) {
    var number = new AtomicInteger(finished);
    return course
        .schedule()
        .roundsFrom(finished)
        .map(bouts -> Map.entry(number.incrementAndGet(), course.feasible(bouts)))
        .filter(round -> !round.getValue().isEmpty())
        .findFirst()
        .map(round -> begin(round.getKey(), round.getValue(), 0, List.of()));
  }

  private Optional<Action> nextRetest(
      RoundPlanner course, Round last, int pass, List<List<FlowGroup>> rounds) {
    List<List<FlowGroup>> left =
        rounds.stream().map(course::feasible).filter(bouts -> !bouts.isEmpty()).toList();
    return left.stream().findFirst().map(bouts -> begin(last.number() + 1, bouts, pass, left));
  }

  private Action begin(
      int number, List<FlowGroup> bouts, int retestPass, List<List<FlowGroup>> retests) {
    Duration limit =
        bouts.stream()
            .map(FlowGroup::workloads)
            .distinct()
            .map(workloads -> PlannedRounds.timeLimit(plan, workloads))
            .max(naturalOrder())
            .orElseThrow();
    List<String> clients =
        bouts.stream()
            .flatMap(bout -> bout.links().stream())
            .map(link -> link.client().node())
            .distinct()
            .toList();
    return new Action.Advance(
        ledger.with(
            new Round(
                number, state.now(), state.now().plus(limit), clients, retestPass, retests, null)));
  }

  /** A dead node is dropped once, for all rounds, with its own reason where one can be seen. */
  private Action giveUpOn(List<String> nodes, ExcludedNode.Kind kind, String detail) {
    Map<String, ExcludedNode> seen =
        state.problems().stream()
            .map(RunState.RunnerProblem::exclusion)
            .collect(toMap(ExcludedNode::node, dropout -> dropout, (first, _) -> first));
    return new Action.Advance(
        StorageRounds.without(
            state,
            nodes.stream()
                .map(node -> seen.getOrDefault(node, new ExcludedNode(node, kind, detail)))
                .toList()));
  }

  /** The storage tests come last, so that no retest of verbs meets their traffic. */
  private Action afterVerbs(RoundPlanner course, Supplier<Judge> judge) {
    StorageRounds storage = course.storageRounds();
    return storage
        .next()
        .<Action>map(round -> new Action.Advance(ledger.with(round)))
        .or(storage::awaitCleanUp)
        .orElseGet(
            () ->
                new Action.Finish(
                    judge
                        .get()
                        .verdict(
                            Stream.concat(
                                    ExclusionFindings.of(ledger).stream(), storage.leftBehind())
                                .toList(),
                            storage.verdict())));
  }

  private static List<PortId> portsOf(FlowGroup bout) {
    return bout.links().stream()
        .flatMap(link -> Stream.of(link.client(), link.server()))
        .distinct()
        .toList();
  }

  private static Instant earlier(Instant one, Instant other) {
    return one.isBefore(other) ? one : other;
  }

  private static Instant later(Instant one, Instant other) {
    return one.isAfter(other) ? one : other;
  }
}
