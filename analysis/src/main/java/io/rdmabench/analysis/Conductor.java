package io.rdmabench.analysis;

import static java.util.Comparator.naturalOrder;
import static java.util.Objects.requireNonNull;
import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.toMap;

import io.rdmabench.analysis.fabric.Fabric;
import io.rdmabench.analysis.fabric.PlainNodes;
import io.rdmabench.analysis.fabric.Pools;
import io.rdmabench.analysis.judge.Judge;
import io.rdmabench.analysis.judge.Verdict;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.schedule.Packing;
import io.rdmabench.analysis.schedule.RunSize;
import io.rdmabench.analysis.schedule.Schedule;
import io.rdmabench.crds.host.Host;
import io.rdmabench.crds.report.Finding;
import io.rdmabench.crds.run.Bout;
import io.rdmabench.crds.run.Dropout;
import io.rdmabench.crds.run.Ledger;
import io.rdmabench.crds.run.PortId;
import io.rdmabench.crds.run.Round;
import io.rdmabench.crds.run.RunnerState;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.crds.units.Times;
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
public final class Conductor {
  private static final int MAX_RETEST_PASSES = 4;

  /** How long runners get to store what they have, once told to stop. */
  private static final Duration STOP_GRACE = Duration.ofSeconds(30);

  private final RunState state;
  private final Ledger ledger;
  private final Plan plan;

  private Conductor(RunState state) {
    this.state = state;
    ledger = state.ledger();
    plan = state.plan();
  }

  public static Next next(RunState state) {
    var conductor = new Conductor(state);
    Set<String> dropped = state.ledger().excludedNodes();
    List<Dropout> lost =
        state.problems().stream()
            .filter(RunState.Trouble::isFinal)
            .map(RunState.Trouble::exclusion)
            .filter(dropout -> !dropped.contains(dropout.node()))
            .collect(
                toMap(Dropout::node, dropout -> dropout, (first, _) -> first, LinkedHashMap::new))
            .values()
            .stream()
            .toList();
    if (!lost.isEmpty()) {
      return new Next.Advance(StorageRounds.without(state, lost));
    }
    Round round = state.ledger().round();
    return round == null ? conductor.whileStarting() : conductor.during(round);
  }

  private Next whileStarting() {
    if (state.cancelled() || ledger.selection().nodes().isEmpty()) {
      return new Next.Finish(Verdict.unmeasured(Absences.of(ledger), state.cancelled()));
    }
    Set<String> dropped = ledger.excludedNodes();
    List<String> present =
        ledger.selection().nodes().stream().filter(node -> !dropped.contains(node)).toList();
    var pools = new Pools(plan, ledger.selection());
    Map<String, Host> ready =
        present.stream()
            .flatMap(node -> Stream.ofNullable(state.runners().get(node)))
            .filter(not(pools::isOutdated))
            .map(RunnerState::host)
            .collect(toMap(Host::node, host -> host, (first, _) -> first, LinkedHashMap::new));
    List<Host> hosts = List.copyOf(ready.values());
    List<String> exclusive = pools.newlyExclusive(hosts);
    if (!exclusive.isEmpty()) {
      return new Next.Advance(ledger.with(ledger.selection().withExclusive(exclusive)));
    }
    List<String> late = present.stream().filter(not(ready::containsKey)).toList();
    if (!late.isEmpty()) {
      return awaitStart(late, present.size());
    }
    List<Dropout> plain = PlainNodes.among(hosts, ledger.selection());
    return plain.isEmpty()
        ? new Conductor(state.with(withTimeForRounds().withRoster(present, 0))).start()
        : new Next.Advance(ledger.excluding(plain));
  }

  private Next awaitStart(List<String> late, int runners) {
    List<String> overdue =
        late.stream().filter(node -> !state.now().isBefore(startDeadline(node))).toList();
    if (!overdue.isEmpty()) {
      return giveUpOn(
          overdue,
          Dropout.Kind.NotStarted,
          plan.timeout() != null && !state.now().isBefore(ledger.deadline())
              ? "The run's timeout of %s came first.".formatted(Times.format(plan.timeout()))
              : "It was not ready after %s.".formatted(Times.format(plan.policy().startTimeout())));
    }
    Set<String> awaited = Set.copyOf(late);
    String why =
        state.problems().stream()
            .map(RunState.Trouble::exclusion)
            .filter(trouble -> awaited.contains(trouble.node()))
            .findFirst()
            .map(trouble -> " On %s: %s".formatted(trouble.node(), trouble.detail()))
            .orElse("");
    return new Next.Wait(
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
  private Ledger withTimeForRounds() {
    Duration overrun =
        Duration.between(ledger.startedAt().plus(plan.policy().startTimeout()), state.now());
    return plan.timeout() == null && overrun.isPositive()
        ? ledger.withDeadline(ledger.deadline().plus(overrun))
        : ledger;
  }

  private Next start() {
    if (plan.isInspectOnly()) {
      return new Next.Finish(
          Inspection.of(
              plan, Fabric.of(plan, state.hosts(), ledger.selection()), Absences.of(ledger)));
    }
    var course = new Course(state);
    Optional<Finding> refusal = RunSize.refusal(course.schedule());
    if (refusal.isPresent()) {
      return new Next.Finish(Verdict.unmeasured(List.of(refusal.get()), false));
    }
    var counted =
        new Conductor(state.with(ledger.withRoster(ledger.roster(), course.plannedOutcomes())));
    return counted
        .nextOfPatterns(course, 0)
        .orElseGet(() -> counted.afterVerbs(course, course::judge));
  }

  private Next during(Round round) {
    if (ledger.stop() == null && (state.cancelled() || !state.now().isBefore(ledger.deadline()))) {
      return new Next.Advance(
          ledger
              .stopped(state.cancelled() ? Ledger.Stop.Cancelled : Ledger.Stop.TimedOut)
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
      return new Next.Wait(deadline, doing + ".");
    }
    return giveUpOn(
        working,
        Dropout.Kind.Lost,
        "It did not finish round %d in time.".formatted(round.number()));
  }

  private Next after(Round round) {
    var course = new Course(state);
    if (ledger.stop() != null || round.storageRound() != null) {
      return afterVerbs(course, course::judge);
    }
    Optional<Next> pending =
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
          List<Bout> retests = round.retestPass() < MAX_RETEST_PASSES ? judge.retests() : List.of();
          int pairsAtOnce =
              plan.tests().stream()
                  .mapToInt(test -> test.pattern().concurrentPairLimit())
                  .min()
                  .orElseThrow();
          return nextRetest(
                  course,
                  round,
                  round.retestPass() + 1,
                  Packing.firstFit(
                      retests, Conductor::portsOf, bout -> bout.links().size(), pairsAtOnce))
              .orElseGet(() -> afterVerbs(course, () -> judge));
        });
  }

  private Optional<Next> nextOfPatterns(Course course, int finished) {
    var number = new AtomicInteger(finished);
    return course
        .schedule()
        .roundsFrom(finished)
        .map(bouts -> Map.entry(number.incrementAndGet(), course.feasible(bouts)))
        .filter(round -> !round.getValue().isEmpty())
        .findFirst()
        .map(round -> begin(round.getKey(), round.getValue(), 0, List.of()));
  }

  private Optional<Next> nextRetest(Course course, Round last, int pass, List<List<Bout>> rounds) {
    List<List<Bout>> left =
        rounds.stream().map(course::feasible).filter(bouts -> !bouts.isEmpty()).toList();
    return left.stream().findFirst().map(bouts -> begin(last.number() + 1, bouts, pass, left));
  }

  private Next begin(int number, List<Bout> bouts, int retestPass, List<List<Bout>> retests) {
    Duration limit =
        bouts.stream()
            .map(Bout::workloads)
            .distinct()
            .map(workloads -> Schedule.timeLimit(plan, workloads))
            .max(naturalOrder())
            .orElseThrow();
    List<String> clients =
        bouts.stream()
            .flatMap(bout -> bout.links().stream())
            .map(link -> link.client().node())
            .distinct()
            .toList();
    return new Next.Advance(
        ledger.with(
            new Round(
                number, state.now(), state.now().plus(limit), clients, retestPass, retests, null)));
  }

  /** A dead node is dropped once, for all rounds, with its own reason where one can be seen. */
  private Next giveUpOn(List<String> nodes, Dropout.Kind kind, String detail) {
    Map<String, Dropout> seen =
        state.problems().stream()
            .map(RunState.Trouble::exclusion)
            .collect(toMap(Dropout::node, dropout -> dropout, (first, _) -> first));
    return new Next.Advance(
        StorageRounds.without(
            state,
            nodes.stream()
                .map(node -> seen.getOrDefault(node, new Dropout(node, kind, detail)))
                .toList()));
  }

  /** The storage tests come last, so that no retest of verbs meets their traffic. */
  private Next afterVerbs(Course course, Supplier<Judge> judge) {
    StorageRounds storage = course.storageRounds();
    return storage
        .next()
        .<Next>map(round -> new Next.Advance(ledger.with(round)))
        .or(storage::awaitCleanUp)
        .orElseGet(
            () ->
                new Next.Finish(
                    judge
                        .get()
                        .verdict(
                            Stream.concat(Absences.of(ledger).stream(), storage.leftBehind())
                                .toList(),
                            storage.verdict())));
  }

  private static List<PortId> portsOf(Bout bout) {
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
