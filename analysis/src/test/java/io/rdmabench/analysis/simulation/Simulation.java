package io.rdmabench.analysis.simulation;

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
import io.rdmabench.crds.spec.Measure;
import io.rdmabench.crds.spec.Operation;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.measurement.Bandwidth;
import io.rdmabench.model.measurement.EndpointStats;
import io.rdmabench.model.measurement.Latency;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.measurement.Observations;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.measurement.Problem;
import io.rdmabench.model.measurement.Problem.Cause;
import io.rdmabench.model.protocol.Assignment;
import io.rdmabench.model.protocol.ExcludedNode;
import io.rdmabench.model.protocol.RunCheckpoint;
import io.rdmabench.model.protocol.RunnerState;
import io.rdmabench.model.protocol.Selection;
import io.rdmabench.model.workload.ControlAddress;
import io.rdmabench.model.workload.Endpoint;
import io.rdmabench.model.workload.Settings;
import io.rdmabench.model.workload.Step;
import io.rdmabench.model.workload.StepContext;
import io.rdmabench.model.workload.Workload;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * Runs the real state machine and judge over a simulated fabric. Only the measuring is replaced.
 */
public final class Simulation {
  public static final double HEALTHY_GBPS = 0.97 * MadeUp.NDR_CEILING_GBPS;
  public static final Instant START = Instant.parse("2026-01-01T00:00:00Z");

  private static final EndpointStats CALM = Json.read("{\"cpuPercent\": 100}", EndpointStats.class);

  public final List<Outcome> outcomes = new ArrayList<>();
  public final List<List<Step>> rounds = new ArrayList<>();
  public final List<RunnerProblem> runnerProblems = new ArrayList<>();
  public final Set<String> silentNodes = new HashSet<>();
  public Instant now = START;
  public boolean cancelled;
  public EndpointStats conditions = CALM;
  public Long lostMessages;
  public Function<Endpoint, Observations> observations = _ -> null;
  public Runnable afterEachRound = () -> {};
  public final Map<String, Instant> podsCreatedAt = new HashMap<>();

  /** What each node's last pod requested. */
  public final Map<String, Map<String, Long>> requests = new HashMap<>();

  private final Plan plan;
  private final List<Host> hosts;
  private Map<String, String> groups = Map.of();
  private Wire wire = _ -> HEALTHY_GBPS;
  private List<NodeInfo> cluster;
  private BiFunction<Host, Map<String, Long>, Host> plugin = (host, _) -> host;

  /** Data on its way from one port to another. */
  public record Flow(Endpoint from, Endpoint to, Workload workload, StepContext context) {
    public boolean touches(String label) {
      return from.label().startsWith(label) || to.label().startsWith(label);
    }
  }

  /** Says how fast a flow is. At 0 it is unreachable, and latency rises as bandwidth falls. */
  public interface Wire {
    double gbps(Flow flow);
  }

  public Simulation(String spec, List<Host> hosts) {
    this(MadeUp.plan(spec), hosts);
  }

  public Simulation(Plan plan, List<Host> hosts) {
    this.plan = plan;
    this.hosts = hosts;
  }

  public Simulation over(Wire wire) {
    this.wire = wire;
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
    groups =
        IntStream.range(0, hosts.size())
            .boxed()
            .collect(toMap(i -> hosts.get(i).node(), i -> "leaf" + i / size));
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
            List.of());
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
        play(shards);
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
    rounds.add(
        shards.stream()
            .flatMap(shard -> shard.steps().stream().filter(step -> !shard.forbids(step)))
            .toList());
    for (Step step : rounds.getLast()) {
      if (!silentNodes.contains(step.client().node())
          && !silentNodes.contains(step.server().node())) {
        for (Workload workload : shards.getFirst().workloadsOf(step)) {
          outcomes.add(measure(step, workload));
          if (outcomes.getLast() instanceof Problem) {
            break;
          }
        }
      }
    }
  }

  Outcome measure(Step step, Workload workload) {
    Settings settings = workload.settings();
    StepContext context = step.context();
    double gbps =
        wire.gbps(
            settings.operation() == Operation.Read
                ? new Flow(step.server(), step.client(), workload, context)
                : new Flow(step.client(), step.server(), workload, context));
    if (gbps == 0) {
      return new Problem(
          workload.test(),
          workload.messageSizeBytes(),
          workload.queuePairs(),
          step.client(),
          step.server(),
          context.round(),
          context.retest(),
          Cause.Unreachable,
          "The peer never acknowledged.",
          "Check UDP port 4791.",
          observations.apply(step.client()),
          observations.apply(step.server()));
    }
    boolean timesLatency = settings.measure() == Measure.Latency;
    double micros = 2 * HEALTHY_GBPS / gbps;
    double perSecond = gbps / 8e-9 / workload.messageSizeBytes();
    return new Measurement(
        workload.test(),
        workload.messageSizeBytes(),
        workload.queuePairs(),
        step.client(),
        step.server(),
        context.round(),
        context.retest(),
        Math.round(2 * perSecond),
        2,
        perSecond,
        lostMessages,
        timesLatency ? null : new Bandwidth(gbps, gbps, gbps, 0.1),
        timesLatency
            ? new Latency(
                Latency.Kind.HalfRoundTrip,
                micros,
                micros,
                micros,
                2 * micros,
                3 * micros,
                4 * micros)
            : null,
        null,
        true,
        settings,
        step.path(),
        conditionsAt(step.client()),
        conditionsAt(step.server()));
  }

  private EndpointStats conditionsAt(Endpoint end) {
    Observations seen = observations.apply(end);
    return seen == null
        ? conditions
        : new EndpointStats(100, null, null, null, 0, 0, null, null, null, seen);
  }
}
