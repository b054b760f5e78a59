package io.rdmabench.analysis.run;

import static java.util.Comparator.naturalOrder;
import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Gatherers.scan;
import static java.util.stream.Gatherers.windowFixed;

import io.rdmabench.analysis.fabric.Fabric;
import io.rdmabench.analysis.judge.Judge;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.rounds.PlannedRounds;
import io.rdmabench.analysis.rounds.SpineLoad;
import io.rdmabench.analysis.rounds.StorageRoundPlan;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.protocol.Assignment;
import io.rdmabench.model.protocol.ExcludedNode;
import io.rdmabench.model.protocol.Round;
import io.rdmabench.model.protocol.RunCheckpoint;
import io.rdmabench.model.protocol.SurveyStep;
import io.rdmabench.model.storage.StorageStep;
import io.rdmabench.model.topology.SubnetSurvey;
import io.rdmabench.model.workload.Experiment;
import io.rdmabench.model.workload.FlowGroup;
import io.rdmabench.model.workload.PortPair;
import io.rdmabench.model.workload.Step;
import io.rdmabench.model.workload.Workload;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Builds the rounds of a run whose participants are known, and the assignments of each round. */
final class RoundPlanner {
  private final RunState state;
  private final Plan plan;
  private final RunCheckpoint checkpoint;
  private final Set<String> excluded;
  private final Fabric fabric;
  private final PlannedRounds plannedRounds;

  RoundPlanner(RunState state) {
    this.state = state;
    plan = state.plan();
    checkpoint = state.checkpoint();
    excluded = checkpoint.excludedNodes();
    fabric = state.fabric();
    // A node with no usable port is left out of the pattern, so that its neighbours are paired.
    // Nodes with the same cards are neighbours, so that each can show what its own can do.
    var kindOfNode = new HashMap<String, List<String>>();
    fabric
        .ports()
        .forEach(
            (id, port) ->
                kindOfNode
                    .computeIfAbsent(id.node(), _ -> new ArrayList<>())
                    .add(id.rail() + " " + port.port().kind()));
    List<String> nodes =
        checkpoint.participants().stream()
            .filter(kindOfNode::containsKey)
            .collect(groupingBy(kindOfNode::get, LinkedHashMap::new, toList()))
            .values()
            .stream()
            .flatMap(List::stream)
            .toList();
    plannedRounds = new PlannedRounds(plan, nodes, checkpoint.selection().groups(), fabric.rails());
  }

  PlannedRounds plannedRounds() {
    return plannedRounds;
  }

  StorageRounds storageRounds() {
    return new StorageRounds(
        state,
        new StorageRoundPlan(plan, checkpoint.participants(), state.runners().states(), fabric));
  }

  /** Reads all outcomes, which is slow. */
  Judge judge() {
    try (Stream<Outcome> outcomes = state.outcomes().get()) {
      return new Judge(plannedRounds, fabric, checkpoint, outcomes);
    }
  }

  /** The same without the round that is under way, whose outcomes are still arriving. */
  Judge judgeBefore(Round round) {
    try (Stream<Outcome> outcomes = state.outcomes().get()) {
      return new Judge(
          plannedRounds,
          fabric,
          checkpoint,
          outcomes.filter(each -> each.round() < round.number()));
    }
  }

  long plannedOutcomes() {
    return LongStream.of(plannedRounds.measurementsPerWorkload(this::isMeasurable)).sum()
        + storageRounds().roundPlan().plannedOutcomes();
  }

  /** The first planned round after this position that still has a pair to measure. */
  Optional<Round> nextPlanned(int finished, int surveys) {
    record Numbered(int number, List<FlowGroup> groups) {}
    return plannedRounds
        .roundsFrom(finished)
        .gather(
            scan(
                () -> new Numbered(finished, List.of()),
                (last, groups) ->
                    new Numbered(last.number() + 1, measurable(withClosedRings(groups)))))
        .filter(round -> !round.groups().isEmpty())
        .findFirst()
        .map(
            round ->
                new Round.Planned(
                    header(
                        surveys + round.number(),
                        round.groups(),
                        plannedRounds.workloadsAt(round.number())),
                    surveys));
  }

  /** The rounds that load the spine, unless other people's jobs share it. */
  List<List<FlowGroup>> spineLoad() {
    List<String> nodes = checkpoint.withoutExcluded(plannedRounds.participants());
    return checkpoint.runsBesideJobs() ? List.of() : new SpineLoad(plan, fabric, nodes).rounds();
  }

  /** As many of these rounds of experiments as the run's budget still has room for. */
  List<List<FlowGroup>> withinBudget(List<List<FlowGroup>> rounds) {
    if (rounds.isEmpty()) {
      return rounds;
    }
    long lastNumber =
        plannedRounds.totals().rounds()
            + plannedRounds.experimentRounds()
            + state.surveys().stream().mapToInt(SubnetSurvey::round).max().orElse(0);
    return rounds.stream()
        .limit(Math.max(0, lastNumber + 1 - checkpoint.nextRoundNumber()))
        .toList();
  }

  /** The first of these rounds of experiments that still has a pair to measure. */
  Optional<Round> nextRetest(int pass, List<List<FlowGroup>> rounds) {
    List<List<FlowGroup>> remaining =
        rounds.stream().map(this::measurable).filter(not(List::isEmpty)).toList();
    if (remaining.isEmpty()) {
      return Optional.empty();
    }
    Round.Header header =
        header(
            checkpoint.nextRoundNumber(),
            measurable(withClosedRings(inFull(remaining.getFirst()))),
            plan.workloads());
    return Optional.of(new Round.Retest(header, pass, remaining));
  }

  /** One assignment for each shard of the selection. */
  List<Assignment> assignments(Round round) {
    return switch (round) {
      case Round.Survey _ -> shard(round, List.of(), List.of());
      case Round.Planned planned -> {
        List<FlowGroup> groups =
            plannedRounds.roundsFrom(planned.position() - 1).findFirst().orElseThrow();
        yield shard(round, steps(groups, round.number()), List.of());
      }
      case Round.Retest retest ->
          shard(round, steps(inFull(retest.remaining().getFirst()), round.number()), List.of());
      case Round.Storage storage -> shard(round, List.of(), storageRounds().stepsOf(storage));
    };
  }

  private List<Assignment> shard(Round round, List<Step> steps, List<StorageStep> storageSteps) {
    Map<String, List<Step>> byClient =
        steps.stream().collect(groupingBy(step -> step.client().node()));
    List<String> nodes = checkpoint.selection().nodes();
    List<String> dropped = checkpoint.exclusions().stream().map(ExcludedNode::node).toList();
    boolean stop = checkpoint.stop() != null;
    List<Workload> workloads =
        round instanceof Round.Planned planned
            ? plannedRounds.workloadsAt(planned.position())
            : plan.workloads();
    var shards = new ArrayList<Assignment>();
    for (var shard : nodes.stream().gather(windowFixed(Assignment.NODES_PER_SHARD)).toList()) {
      List<Step> verbs =
          shard.stream().flatMap(node -> byClient.getOrDefault(node, List.of()).stream()).toList();
      List<StorageStep> storage =
          storageSteps.stream().filter(step -> shard.contains(step.node())).toList();
      List<SurveyStep> survey = round instanceof Round.Survey asking ? asking.steps() : List.of();
      shards.add(new Assignment(round.number(), workloads, verbs, storage, survey, dropped, stop));
    }
    return shards;
  }

  /**
   * Steps with an excluded node stay in, and the runner skips them. Otherwise a client that the
   * round waits for could find no step of its own, and never report that it has finished.
   */
  private List<Step> steps(List<FlowGroup> groups, int roundNumber) {
    List<FlowGroup> closed = withClosedRings(groups);
    var builder = new RoundSteps(state, plannedRounds.participants().size(), measurable(closed));
    return closed.stream()
        .flatMap(
            group ->
                group.pairs().stream()
                    .filter(fabric::has)
                    .map(pair -> builder.stepOf(roundNumber, group, pair)))
        .toList();
  }

  private List<FlowGroup> withClosedRings(List<FlowGroup> groups) {
    return RoundSteps.withClosedRings(plan, groups, port -> isMeasurable(new PortPair(port, port)));
  }

  /** A repeat of a collective is stored as one of its pairs. */
  private List<FlowGroup> inFull(List<FlowGroup> stored) {
    Experiment repeat = stored.getFirst().experiment();
    if (repeat == null || repeat.kind() != Experiment.Kind.Repeat || !repeat.ofCollective()) {
      return stored;
    }
    List<FlowGroup> round = plannedRounds.roundOf(stored.getFirst().workloads().getFirst());
    Experiment ofAll = repeat.among(round.stream().mapToInt(each -> each.pairs().size()).sum());
    return round.stream()
        .map(each -> new FlowGroup(each.pairs(), each.workloads(), ofAll))
        .toList();
  }

  private Round.Header header(int number, List<FlowGroup> groups, List<Workload> workloads) {
    Duration timeLimit =
        groups.stream()
            .map(group -> new FlowGroup(List.of(), group.workloads(), group.experiment()))
            .distinct()
            .map(
                group ->
                    PlannedRounds.timeLimit(
                        plan, group.workloads().stream().map(workloads::get), group.experiment()))
            .max(naturalOrder())
            .orElseThrow();
    List<String> clients =
        groups.stream()
            .flatMap(group -> group.pairs().stream())
            .map(pair -> pair.client().node())
            .distinct()
            .toList();
    Instant now = state.runners().now();
    return new Round.Header(number, now, now.plus(timeLimit), clients);
  }

  private List<FlowGroup> measurable(List<FlowGroup> groups) {
    var kept = new ArrayList<FlowGroup>();
    for (FlowGroup group : groups) {
      List<PortPair> pairs = group.pairs().stream().filter(this::isMeasurable).toList();
      if (!pairs.isEmpty()) {
        kept.add(new FlowGroup(pairs, group.workloads(), group.experiment()));
      }
    }
    return kept;
  }

  /** Whether both ports are in the run, and neither node has been excluded. */
  private boolean isMeasurable(PortPair pair) {
    return fabric.has(pair) && !pair.touches(excluded);
  }
}
