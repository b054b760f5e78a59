package io.rdmabench.cli.simulate;

import static java.util.Objects.requireNonNullElse;

import io.rdmabench.analysis.judge.Verdict;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.plan.Planner;
import io.rdmabench.analysis.plan.Policy;
import io.rdmabench.analysis.run.Action;
import io.rdmabench.analysis.run.InMemoryRunStore;
import io.rdmabench.analysis.run.RunDriver;
import io.rdmabench.analysis.run.RunnerSnapshot;
import io.rdmabench.analysis.run.Runners;
import io.rdmabench.analysis.select.GoodPeers;
import io.rdmabench.analysis.select.NodeSelection;
import io.rdmabench.cli.input.RunRequest;
import io.rdmabench.crds.spec.BenchmarkSpec;
import io.rdmabench.crds.spec.Measure;
import io.rdmabench.model.host.Counters;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.measurement.Bandwidth;
import io.rdmabench.model.measurement.EndpointStats;
import io.rdmabench.model.measurement.Latency;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.measurement.Observations;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.protocol.Assignment;
import io.rdmabench.model.protocol.RunCheckpoint;
import io.rdmabench.model.protocol.RunnerState;
import io.rdmabench.model.protocol.Selection;
import io.rdmabench.model.protocol.SurveyStep;
import io.rdmabench.model.results.Report;
import io.rdmabench.model.topology.SubnetSurvey;
import io.rdmabench.model.workload.ControlAddress;
import io.rdmabench.model.workload.PortId;
import io.rdmabench.model.workload.PortPair;
import io.rdmabench.model.workload.Step;
import io.rdmabench.model.workload.StepContext;
import io.rdmabench.model.workload.Workload;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;

/**
 * Runs the real state machine and judge on a {@link MadeUpFabric}. Only the measuring is replaced.
 */
final class MadeUpRun implements Runners {
  private static final double SECONDS = 2;
  private static final double NOISE = 0.004;
  private static final long SYMBOL_ERRORS = 48_000;

  private final MadeUpFabric fabric;
  private final Map<String, Host> hosts = new LinkedHashMap<>();
  private final List<Outcome> outcomes = new ArrayList<>();
  private final List<SubnetSurvey> surveys = new ArrayList<>();
  private final SplittableRandom random = new SplittableRandom(1);
  private final Instant now = Instant.now();
  private int finishedRound;

  private MadeUpRun(MadeUpFabric fabric) {
    this.fabric = fabric;
  }

  static Report of(MadeUpFabric fabric, BenchmarkSpec spec) {
    return new MadeUpRun(fabric).run(spec);
  }

  private Report run(BenchmarkSpec spec) {
    Plan plan = Planner.plan(spec, Policy.DEFAULT);
    List<String> nodes =
        new GoodPeers(plan)
            .around(
                requireNonNullElse(plan.nodes().names(), fabric.nodes()),
                plan.nodes().peersOrNone(),
                _ -> "");
    nodes.forEach(node -> hosts.put(node, fabric.host(node)));
    var selection = new Selection(nodes, Map.of(), List.of());
    var start = RunCheckpoint.start(now, NodeSelection.timeout(plan, selection), selection);
    var driver = new RunDriver(this, new InMemoryRunStore(start, outcomes, List.of(), surveys));
    while (true) {
      if (driver.advance(plan, () -> false) instanceof Action.Finish(Verdict verdict)) {
        return new RunRequest("simulated", spec)
            .report(now, verdict, driver.state(), List.copyOf(hosts.values()))
            .asSimulated();
      }
    }
  }

  @Override
  public RunnerSnapshot sync(Plan plan, RunCheckpoint checkpoint, boolean cancelled) {
    var states = new HashMap<String, RunnerState>();
    hosts.forEach(
        (node, host) ->
            states.put(
                node, new RunnerState(host, new ControlAddress(node, 1), finishedRound, 0, 0)));
    return new RunnerSnapshot(now, states, List.of(), now, Map.of(), Map.of());
  }

  @Override
  public void assign(List<Assignment> shards) {
    finishedRound = shards.getFirst().round();
    for (SurveyStep step : shards.getFirst().surveySteps()) {
      for (SurveyStep.LocalPort port : step.ports()) {
        surveys.add(
            new SubnetSurvey(
                step.node(),
                port.device(),
                port.port(),
                finishedRound,
                fabric.subnet(fabric.railOf(port.device())),
                null));
      }
    }
    for (Assignment shard : shards) {
      shard
          .steps()
          .forEach(
              step ->
                  shard
                      .workloadsOf(step)
                      .forEach(workload -> outcomes.add(measure(step, workload))));
    }
  }

  private Measurement measure(Step step, Workload workload) {
    var pair = new PortPair(step.client().id(), step.server().id());
    double luck = 1 - NOISE * Math.abs(random.nextGaussian());
    double oneWayGbps = luck * fabric.gbps(pair);
    double gbps = oneWayGbps * workload.settings().summedDirections();
    double micros = fabric.micros(pair) / luck;
    boolean isLatency = workload.settings().measure() == Measure.Latency;
    double perSecond = isLatency ? 1e6 / (2 * micros) : gbps / 8e-9 / workload.messageSizeBytes();
    var flow =
        new Measurement.Flow(Math.round(SECONDS * perSecond / 2), SECONDS, steady(oneWayGbps));
    StepContext context = step.context();
    return new Measurement(
        workload.test(),
        workload.messageSizeBytes(),
        workload.queuePairs(),
        step.client(),
        step.server(),
        context.round(),
        context.retest(),
        context.experiment(),
        Math.round(SECONDS * perSecond),
        SECONDS,
        perSecond,
        null,
        isLatency ? null : steady(gbps),
        isLatency
            ? new Latency(
                Latency.Kind.HalfRoundTrip,
                0.95 * micros,
                micros,
                1.02 * micros,
                1.2 * micros,
                1.8 * micros,
                5 * micros)
            : null,
        workload.settings().bidirectional() ? new Measurement.Directions(flow, flow) : null,
        null,
        true,
        workload.settings(),
        step.path(),
        conditionsAt(pair.client()),
        conditionsAt(pair.server()));
  }

  private static Bandwidth steady(double gbps) {
    return new Bandwidth(gbps, gbps * (1 - NOISE), gbps * (1 + NOISE), 0.1);
  }

  private EndpointStats conditionsAt(PortId port) {
    Observations seen =
        fabric.defectOf(port) == MadeUpFabric.Defect.BAD_CABLE
            ? new Observations(
                new Counters(
                    null,
                    null,
                    new TreeMap<>(Map.of("symbol_error", SYMBOL_ERRORS)),
                    new TreeMap<>()),
                null,
                List.of(),
                null,
                null)
            : null;
    return new EndpointStats(100, null, null, null, null, 0, 0, null, null, null, seen);
  }
}
