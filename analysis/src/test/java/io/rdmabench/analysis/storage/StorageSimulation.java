package io.rdmabench.analysis.storage;

import io.rdmabench.analysis.judge.Verdict;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.run.Action;
import io.rdmabench.analysis.run.RunDriver;
import io.rdmabench.analysis.run.RunStore;
import io.rdmabench.analysis.run.RunnerSnapshot;
import io.rdmabench.analysis.run.RunnerSnapshot.CleanUpResult;
import io.rdmabench.analysis.run.RunnerSnapshot.RunnerProblem;
import io.rdmabench.analysis.run.Runners;
import io.rdmabench.analysis.select.NodeSelection;
import io.rdmabench.analysis.simulation.MadeUp;
import io.rdmabench.analysis.simulation.Simulation;
import io.rdmabench.crds.spec.StorageTestSpec;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.StorageTransport;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.measurement.Latency;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.protocol.Assignment;
import io.rdmabench.model.protocol.RunCheckpoint;
import io.rdmabench.model.protocol.RunnerState;
import io.rdmabench.model.protocol.Selection;
import io.rdmabench.model.storage.AttachedTarget;
import io.rdmabench.model.storage.FioResult;
import io.rdmabench.model.storage.HostObservations;
import io.rdmabench.model.storage.RdmaProof;
import io.rdmabench.model.storage.StorageLayer;
import io.rdmabench.model.storage.StorageOutcome;
import io.rdmabench.model.storage.StorageStep;
import io.rdmabench.model.storage.StorageWork;
import io.rdmabench.model.topology.SubnetSurvey;
import io.rdmabench.model.workload.ControlAddress;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/**
 * Drives the real state machine and judge through storage tests whose figures are made up. Of the
 * usual three nodes, the last, n2, is the server.
 */
public final class StorageSimulation implements Runners, RunStore {
  final List<List<StorageStep>> rounds = new ArrayList<>();
  public final List<StorageOutcome> outcomes = new ArrayList<>();
  final List<RunnerProblem> problems = new ArrayList<>();
  final Map<String, CleanUpResult> cleanUps = new HashMap<>();
  final List<String> waits = new ArrayList<>();
  final Map<StorageLayer, Double> gbps =
      new EnumMap<>(
          Map.of(
              StorageLayer.Verbs,
              390.0,
              StorageLayer.Rdma,
              40.0,
              StorageLayer.Tcp,
              20.0,
              StorageLayer.ServerDisk,
              200.0));
  StorageTransport.TransportType kernelSays = StorageTransport.TransportType.Rdma;

  /** What the port counted, for each byte that fio moved. Null where it has no counters. */
  Double countedShare = 1.02;

  /** Null where the runner did not listen. */
  Double idleShare = 0.0;

  String protocol = "nfs4";

  /** Of its layer's speed, what a step gets. */
  public ToDoubleFunction<StorageStep> share = _ -> 1;

  Function<StorageStep, StorageOutcome.Cause> failure = _ -> null;
  Function<StorageStep, List<HostObservations>> observations = _ -> List.of();
  Runnable afterEachRound = () -> {};
  boolean cancelled;

  private final Plan plan;
  private final List<Host> hosts;
  private Instant now = Simulation.START;
  private RunCheckpoint checkpoint;
  private int finishedRound;

  StorageSimulation(String test) {
    this(test, MadeUp.cluster(3, 1));
  }

  public StorageSimulation(String test, List<Host> hosts) {
    this.hosts = hosts;
    plan = MadeUp.plan("storageTests: [{%s}]".formatted(test));
  }

  public Verdict run() {
    var selection = new Selection(hosts.stream().map(Host::node).toList(), Map.of(), List.of());
    save(RunCheckpoint.start(now, NodeSelection.timeout(plan, selection), selection));
    var driver = new RunDriver(this, this);
    while (true) {
      switch (driver.advance(plan, () -> cancelled)) {
        case Action.Wait wait -> {
          if (wait.until().isAfter(now)) {
            waits.add(wait.message());
            now = wait.until();
          }
        }
        case Action.Finish(Verdict verdict) -> {
          return verdict;
        }
      }
    }
  }

  @Override
  public RunnerSnapshot sync(Plan plan, RunCheckpoint checkpoint, boolean cancelled) {
    var states = new HashMap<String, RunnerState>();
    for (Host host : hosts) {
      states.put(
          host.node(),
          new RunnerState(host, new ControlAddress(host.node(), 1), finishedRound, 0, 0));
    }
    return new RunnerSnapshot(now, states, problems, Simulation.START, Map.of(), cleanUps);
  }

  @Override
  public void assign(List<Assignment> shards) {
    Assignment assignment = Json.read(Json.write(shards.getFirst()), Assignment.class);
    if (assignment.round() > finishedRound) {
      rounds.add(assignment.storageSteps());
      rounds.getLast().forEach(this::play);
      finishedRound = assignment.round();
      afterEachRound.run();
    }
  }

  @Override
  public RunCheckpoint checkpoint() {
    return checkpoint;
  }

  /** Through JSON, as in a cluster. */
  @Override
  public void save(RunCheckpoint newer) {
    checkpoint = Json.read(Json.write(newer), RunCheckpoint.class);
  }

  @Override
  public Stream<Outcome> outcomes() {
    return Stream.empty();
  }

  @Override
  public Stream<StorageOutcome> storageOutcomes() {
    return outcomes.stream();
  }

  private void play(StorageStep step) {
    StorageWork work = step.work();
    double speed =
        gbps.get(step.layer().isOverRdma() ? StorageLayer.Rdma : step.layer())
            * share.applyAsDouble(step);
    StorageOutcome.Cause cause = failure.apply(step);
    if (cause != null) {
      outcomes.add(
          new StorageOutcome.Failure(
              work.test(),
              step.node(),
              step.layer(),
              cause,
              "It broke.",
              "Mend it.",
              observations.apply(step)));
      return;
    }
    step.verbsWorkloads()
        .forEach(
            workload ->
                outcomes.add(
                    new StorageOutcome.Verbs(
                        work.test(),
                        step.verbs().client(),
                        StorageTestSpec.Operation.valueOf(workload.settings().operation().name()),
                        speed,
                        observations.apply(step))));
    long bytes = Math.round(speed / 8e-9);
    Long counted = countedShare == null ? null : (Long) Math.round(countedShare * bytes);
    var proof =
        new RdmaProof(
            new StorageTransport(
                protocol,
                step.layer() == StorageLayer.Tcp ? StorageTransport.TransportType.Tcp : kernelSays,
                "The kernel says so."),
            counted == null || counted == 0
                ? List.of()
                : List.of(new RdmaProof.PortBytes("mlx5_0", 1, counted)),
            counted,
            false,
            idleShare == null ? null : (Double) (idleShare * bytes));
    step.profiles()
        .forEach(
            profile ->
                outcomes.add(
                    new StorageOutcome.Io(
                        work.test(),
                        step.node(),
                        step.layer(),
                        new AttachedTarget(
                            work.target().kind(), work.target().label(), work.sizeBytes(), null),
                        profile,
                        step.clientsAtOnce(),
                        new FioResult(
                            bytes,
                            1,
                            speed,
                            1000,
                            new Latency(Latency.Kind.RoundTrip, 50, 100, 150, 900, 950, 999),
                            30.0),
                        proof,
                        observations.apply(step))));
  }

  @Override
  public Stream<SubnetSurvey> surveys() {
    return Stream.empty();
  }
}
