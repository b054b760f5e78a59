package io.rdmabench.analysis.simulation;

import static java.util.Objects.requireNonNullElse;
import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;

import io.rdmabench.analysis.fabric.DevicePools;
import io.rdmabench.analysis.judge.Verdict;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.run.Action;
import io.rdmabench.analysis.run.InMemoryRunStore;
import io.rdmabench.analysis.run.RunDriver;
import io.rdmabench.analysis.run.RunStore;
import io.rdmabench.analysis.run.RunnerSnapshot;
import io.rdmabench.analysis.run.RunnerSnapshot.RunnerProblem;
import io.rdmabench.analysis.run.Runners;
import io.rdmabench.analysis.select.NodeInfo;
import io.rdmabench.analysis.select.NodeSelection;
import io.rdmabench.crds.spec.Operation;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.measurement.EndpointStats;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.measurement.Observations;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.protocol.Assignment;
import io.rdmabench.model.protocol.ExcludedNode;
import io.rdmabench.model.protocol.RunCheckpoint;
import io.rdmabench.model.protocol.RunnerState;
import io.rdmabench.model.protocol.Selection;
import io.rdmabench.model.protocol.SurveyStep;
import io.rdmabench.model.topology.SubnetSurvey;
import io.rdmabench.model.workload.ControlAddress;
import io.rdmabench.model.workload.Endpoint;
import io.rdmabench.model.workload.Experiment;
import io.rdmabench.model.workload.PathAttributes;
import io.rdmabench.model.workload.PortPair;
import io.rdmabench.model.workload.Step;
import io.rdmabench.model.workload.StepContext;
import io.rdmabench.model.workload.Workload;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Runs the real state machine and judge over a simulated fabric. Only the measuring is replaced.
 */
public final class Simulation {
  public static final double HEALTHY_GBPS = 0.97 * MadeUp.NDR_CEILING_GBPS;
  public static final Instant START = Instant.parse("2026-01-01T00:00:00Z");

  private static final EndpointStats CALM = Json.read("{\"cpuPercent\": 100}", EndpointStats.class);

  public final List<Outcome> outcomes = new ArrayList<>();
  public final List<SubnetSurvey> surveys = new ArrayList<>();
  public final List<SurveyStep> surveySteps = new ArrayList<>();
  public final List<List<Step>> rounds = new ArrayList<>();
  public final List<Assignment> assignments = new ArrayList<>();
  public final List<RunnerProblem> runnerProblems = new ArrayList<>();
  public final Set<String> silentNodes = new HashSet<>();

  /** The node that falls silent when it is told to ask the switches. */
  public String losesSurveyOf;

  public Instant now = START;
  public boolean cancelled;
  public EndpointStats conditions = CALM;
  public Long lostMessages;

  /** What an end sees while it is measured with a peer. */
  public BiFunction<Endpoint, Endpoint, Observations> observations = (_, _) -> null;

  /** The share of a flow's time for which its thread stands still. */
  public ToDoubleFunction<Flow> pausedShare = _ -> 0;

  /** The rate of a long flow's worst minute, over its mean. */
  public ToDoubleFunction<Flow> worstMinuteShare = _ -> 1;

  public Runnable afterEachRound = () -> {};
  public final Map<String, Instant> podsCreatedAt = new HashMap<>();

  /** What each node's last pod requested. */
  public final Map<String, Map<String, Long>> requests = new HashMap<>();

  public final Plan plan;
  public final List<Host> hosts;
  private Map<String, String> groups = Map.of();
  private Network network = (Wire) _ -> HEALTHY_GBPS;
  private Duration measuringTime = Duration.ZERO;
  private List<NodeInfo> cluster;
  private BiFunction<Host, Map<String, Long>, Host> plugin = (host, _) -> host;

  /** Data on its way from one port to another. */
  public record Flow(
      Endpoint from, Endpoint to, Workload workload, StepContext context, PathAttributes path) {
    public boolean touches(String label) {
      return from.label().startsWith(label) || to.label().startsWith(label);
    }
  }

  /**
   * A network in which flows share nothing. At 0 Gb/s a flow is unreachable, and its latency rises
   * as its bandwidth falls.
   */
  public interface Wire extends Network {
    double gbps(Flow flow);

    @Override
    default List<Carried> carry(List<Flow> flows) {
      var carried = new ArrayList<Carried>();
      for (Flow flow : flows) {
        double gbps = gbps(flow);
        carried.add(
            gbps == 0
                ? Carried.NOTHING
                : new Carried(List.of(gbps), 2 * HEALTHY_GBPS / gbps, false));
      }
      return carried;
    }
  }

  public Simulation(String spec, List<Host> hosts) {
    this(MadeUp.plan(spec), hosts);
  }

  public Simulation(Plan plan, List<Host> hosts) {
    this.plan = plan;
    this.hosts = hosts;
  }

  public Simulation over(Wire wire) {
    return on(wire);
  }

  public Simulation on(Network other) {
    network = other;
    return this;
  }

  /** Healthy, but for the flows that match. */
  public Simulation slowing(Predicate<Flow> which, double share) {
    return over(flow -> HEALTHY_GBPS * (which.test(flow) ? share : 1));
  }

  /** A job starts on the node after this many rounds. */
  public Simulation becomingBusy(String node, int afterRounds) {
    afterEachRound =
        () -> {
          if (rounds.size() == afterRounds) {
            runnerProblems.add(
                new RunnerProblem(new ExcludedNode(node, ExcludedNode.Kind.Busy, "A job."), true));
          }
        };
    return this;
  }

  public Simulation inGroupsOf(int size) {
    return inGroups(
        IntStream.range(0, hosts.size())
            .boxed()
            .collect(toMap(i -> hosts.get(i).node(), i -> "leaf" + i / size)));
  }

  public Simulation inGroups(Map<String, String> groupOfNode) {
    groups = groupOfNode;
    return this;
  }

  /** Lets the real node choice pick from these nodes. */
  public Simulation in(List<DraftNode> nodes) {
    cluster = nodes.stream().map(DraftNode::build).toList();
    return this;
  }

  /** Says what a pod sees of its host, given the units that it requested. */
  public Simulation granting(BiFunction<Host, Map<String, Long>, Host> plugin) {
    this.plugin = plugin;
    return this;
  }

  public String groupOf(Endpoint end) {
    return groups.get(end.node());
  }

  public Verdict run() {
    Selection selection =
        cluster == null
            ? new Selection(hosts.stream().map(Host::node).toList(), groups, List.of())
            : NodeSelection.select(plan, cluster);
    var store =
        new InMemoryRunStore(
            RunCheckpoint.start(now, NodeSelection.timeout(plan, selection), selection),
            outcomes,
            List.of(),
            surveys);
    var driver = new RunDriver(new SimulatedRunners(store), store);
    while (true) {
      switch (driver.advance(plan, () -> cancelled)) {
        case Action.Wait wait -> now = wait.until().isAfter(now) ? wait.until() : now;
        case Action.Finish(Verdict verdict) -> {
          return verdict;
        }
      }
    }
  }

  private final class SimulatedRunners implements Runners {
    private final Map<String, RunnerState> states = new HashMap<>();
    private final RunStore store;
    private int finishedRound;

    SimulatedRunners(RunStore store) {
      this.store = store;
      report(states, store.checkpoint(), 0);
    }

    @Override
    public RunnerSnapshot sync(Plan plan, RunCheckpoint checkpoint, boolean cancelled) {
      if (states.values().stream()
          .anyMatch(new DevicePools(plan, checkpoint.selection())::isOutdated)) {
        report(states, checkpoint, 0);
      }
      return new RunnerSnapshot(now, states, runnerProblems, START, podsCreatedAt, Map.of());
    }

    @Override
    public void assign(List<Assignment> shards) {
      if (shards.getFirst().round() > finishedRound) {
        finishedRound = shards.getFirst().round();
        List<SurveyStep> asking = shards.getFirst().surveySteps();
        surveySteps.addAll(asking);
        asking.stream()
            .map(SurveyStep::node)
            .filter(node -> node.equals(losesSurveyOf))
            .forEach(silentNodes::add);
        asking.stream()
            .filter(step -> !silentNodes.contains(step.node()))
            .forEach(step -> surveys.addAll(network.survey(step, finishedRound)));
        if (asking.isEmpty()) {
          play(shards);
        }
        report(states, store.checkpoint(), finishedRound);
        afterEachRound.run();
      }
    }
  }

  public List<Measurement> measurements() {
    return outcomes.stream()
        .filter(Measurement.class::isInstance)
        .map(Measurement.class::cast)
        .toList();
  }

  /** What the rounds would take, with half a second for each measurement to connect and warm up. */
  public Duration measuringTime() {
    return measuringTime;
  }

  /** How many rounds each kind of experiment had a part in. */
  public Map<Experiment.Kind, Long> roundsByExperiment() {
    return rounds.stream()
        .flatMap(
            steps ->
                steps.stream()
                    .flatMap(step -> Stream.ofNullable(step.context().experiment()))
                    .map(Experiment::kind)
                    .distinct())
        .collect(groupingBy(kind -> kind, TreeMap::new, counting()));
  }

  /** Those that the pattern called for. */
  public List<Outcome> plannedOutcomes() {
    return outcomes.stream().filter(not(Outcome::retest)).toList();
  }

  /** The outcomes of one kind of experiment. */
  public List<Outcome> experiments(Experiment.Kind kind) {
    return outcomes.stream()
        .filter(each -> each.retest() && each.experiment().kind() == kind)
        .toList();
  }

  private void report(Map<String, RunnerState> runners, RunCheckpoint checkpoint, int round) {
    var pools = new DevicePools(plan, checkpoint.selection());
    for (Host host : hosts) {
      if (!silentNodes.contains(host.node())) {
        Map<String, Long> units = pools.requests(host.node());
        requests.put(host.node(), units);
        runners.put(
            host.node(),
            new RunnerState(
                plugin.apply(host, units), new ControlAddress(host.node(), 1), round, 0, 0, units));
      }
    }
  }

  private void play(List<Assignment> shards) {
    assignments.addAll(shards);
    rounds.add(
        shards.stream()
            .flatMap(shard -> shard.steps().stream().filter(step -> !shard.forbids(step)))
            .toList());

    var running = new ArrayList<>(rounds.getLast());
    running.removeIf(
        step -> new PortPair(step.client().id(), step.server().id()).touches(silentNodes));
    // All steps do their first workloads at once, then their second ones, and so on.
    for (int turn = 0; !running.isEmpty(); turn++) {
      int index = turn;
      List<Workload> workloads =
          running.stream().map(step -> shards.getFirst().workloadsOf(step).get(index)).toList();
      List<Outcome> measured = measure(running, workloads);
      outcomes.addAll(measured);
      long millis =
          workloads.stream()
              .mapToLong(each -> requireNonNullElse(each.settings().durationMillis(), 0L))
              .max()
              .orElseThrow();
      measuringTime = measuringTime.plusMillis(millis + 500);
      var left = new ArrayList<Step>();
      for (int i = 0; i < running.size(); i++) {
        if ((measured.get(i) instanceof Measurement
                || !workloads.get(i).settings().transport().isRdma())
            && running.get(i).workloads().size() > turn + 1) {
          left.add(running.get(i));
        }
      }
      running = left;
    }
  }

  /** Measures one workload on each step, all at once. */
  List<Outcome> measure(List<Step> steps, List<Workload> workloads) {
    var flows = new ArrayList<Flow>();
    for (int i = 0; i < steps.size(); i++) {
      Step step = steps.get(i);
      Workload workload = workloads.get(i);
      boolean reads = workload.settings().operation() == Operation.Read;
      if (!reads || workload.settings().bidirectional()) {
        flows.add(new Flow(step.client(), step.server(), workload, step.context(), step.path()));
      }
      if (reads || workload.settings().bidirectional()) {
        flows.add(new Flow(step.server(), step.client(), workload, step.context(), step.path()));
      }
    }
    List<Network.Carried> carried = network.carry(flows);
    var measured = new ArrayList<Outcome>();
    int next = 0;
    for (int i = 0; i < steps.size(); i++) {
      int directions = workloads.get(i).settings().summedDirections();
      var reading =
          new SimulatedReading(
              steps.get(i),
              workloads.get(i),
              carried.subList(next, next + directions),
              pausedShare.applyAsDouble(flows.get(next)),
              worstMinuteShare.applyAsDouble(flows.get(next)));
      measured.add(reading.outcome(conditions, observationsOf(steps.get(i)), lostMessages));
      next += directions;
    }
    return SimulatedRings.join(steps, measured);
  }

  private BiFunction<Endpoint, Endpoint, Observations> observationsOf(Step step) {
    Experiment experiment = step.context().experiment();
    return experiment == null || !experiment.kind().isTraced()
        ? observations
        : (self, peer) ->
            new Observations(
                null,
                null,
                network.trace(self, peer, step.path(), experiment.otherLabelsTraced()),
                null,
                null);
  }
}
