package io.rdmabench.analysis.run;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.analysis.fabric.Fabric;
import io.rdmabench.analysis.fabric.FabricPort;
import io.rdmabench.analysis.judge.Judge;
import io.rdmabench.analysis.rounds.PlannedRounds;
import io.rdmabench.analysis.rounds.StorageRoundPlan;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.protocol.Assignment;
import io.rdmabench.model.protocol.ExcludedNode;
import io.rdmabench.model.protocol.Round;
import io.rdmabench.model.protocol.RunCheckpoint;
import io.rdmabench.model.storage.StorageStep;
import io.rdmabench.model.workload.FlowGroup;
import io.rdmabench.model.workload.PathAttributes;
import io.rdmabench.model.workload.PortId;
import io.rdmabench.model.workload.PortPair;
import io.rdmabench.model.workload.Step;
import io.rdmabench.model.workload.StepContext;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Gatherers;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** The ports and rounds of a run whose roster is known, and the steps that they make. */
public final class RoundPlanner {
  private final RunState state;
  private final Fabric fabric;
  private final PlannedRounds schedule;
  private final Set<String> dropped;

  RoundPlanner(RunState state) {
    this.state = state;
    dropped = state.ledger().excludedNodes();
    Map<String, String> groups = state.ledger().selection().groups();
    fabric = Fabric.of(state.plan(), state.hosts(), state.ledger().selection());
    // A node with no usable port is out of the pattern, so that its neighbours meet each other.
    Set<String> usable = fabric.ports().keySet().stream().map(PortId::node).collect(toSet());
    schedule =
        new PlannedRounds(
            state.plan(),
            state.ledger().roster().stream().filter(usable::contains).toList(),
            groups,
            fabric.rails());
  }

  /** The assignments of the ledger's round, one for each shard of the selection. */
  public static List<Assignment> assignments(RunState state) {
    RunCheckpoint ledger = state.ledger();
    Round round = requireNonNull(ledger.round());
    var course = new RoundPlanner(state);
    List<FlowGroup> bouts =
        round.storageRound() != null
            ? List.of()
            : round.retestPass() > 0
                ? round.retests().getFirst()
                : course.schedule.roundsFrom(round.number() - 1).findFirst().orElseThrow();
    Map<String, List<Step>> steps =
        bouts.stream()
            .flatMap(bout -> course.steps(bout, round))
            .collect(groupingBy(step -> step.client().node()));
    List<StorageStep> storageSteps = course.storageRounds().stepsOf(round);
    List<String> dropped = ledger.dropouts().stream().map(ExcludedNode::node).toList();
    return ledger.selection().nodes().stream()
        .gather(Gatherers.windowFixed(Assignment.NODES_PER_SHARD))
        .map(
            shard ->
                new Assignment(
                    round.number(),
                    state.plan().workloads(),
                    shard.stream()
                        .flatMap(node -> steps.getOrDefault(node, List.of()).stream())
                        .toList(),
                    storageSteps.stream().filter(step -> shard.contains(step.node())).toList(),
                    dropped,
                    ledger.stop() != null))
        .toList();
  }

  PlannedRounds schedule() {
    return schedule;
  }

  StorageRounds storageRounds() {
    return new StorageRounds(
        state,
        new StorageRoundPlan(state.plan(), state.ledger().roster(), state.runners(), fabric));
  }

  Judge judge() {
    try (Stream<Outcome> outcomes = state.outcomes().get()) {
      return new Judge(schedule, fabric, state.ledger(), outcomes);
    }
  }

  long plannedOutcomes() {
    return LongStream.of(schedule.measurementsPerWorkload(this::isFeasible)).sum()
        + storageRounds().schedule().plannedOutcomes();
  }

  /**
   * Leaves out the links of ports that are not in the run, and of nodes that it has given up on.
   */
  List<FlowGroup> feasible(List<FlowGroup> bouts) {
    return bouts.stream()
        .map(
            bout ->
                new FlowGroup(
                    bout.links().stream().filter(this::isFeasible).toList(), bout.workloads()))
        .filter(bout -> !bout.links().isEmpty())
        .toList();
  }

  /**
   * Steps with dropped nodes stay in, for the runner to pass over: a client that the round waits
   * for must find that it has a part in it.
   */
  private Stream<Step> steps(FlowGroup bout, Round round) {
    int flows = feasible(List.of(bout)).stream().mapToInt(left -> left.links().size()).sum();
    var turn = new StepContext(round.number(), round.retestPass() > 0, flows);
    return bout.links().stream()
        .filter(fabric::has)
        .map(
            link -> {
              FabricPort client = fabric.port(link.client());
              FabricPort server = fabric.port(link.server());
              PathAttributes route =
                  client.rail().route(Math.min(client.port().mtuBytes(), server.port().mtuBytes()));
              return new Step(
                  client.endpoint(),
                  server.endpoint(),
                  route,
                  turn,
                  requireNonNull(state.runners().get(link.server().node())).address(),
                  bout.workloads());
            });
  }

  private boolean isFeasible(PortPair link) {
    return fabric.has(link) && !link.touches(dropped);
  }
}
