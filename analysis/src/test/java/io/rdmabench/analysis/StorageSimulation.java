package io.rdmabench.analysis;

import static java.util.stream.Collectors.toMap;

import io.rdmabench.analysis.judge.Verdict;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.crds.encoding.Json;
import io.rdmabench.crds.host.Host;
import io.rdmabench.crds.report.Latency;
import io.rdmabench.crds.run.Assignment;
import io.rdmabench.crds.run.ControlAddress;
import io.rdmabench.crds.run.Ledger;
import io.rdmabench.crds.run.RunnerState;
import io.rdmabench.crds.run.Selection;
import io.rdmabench.crds.spec.StorageTestSpec;
import io.rdmabench.crds.storage.Attachment;
import io.rdmabench.crds.storage.Carrier;
import io.rdmabench.crds.storage.HostObservations;
import io.rdmabench.crds.storage.IoFigures;
import io.rdmabench.crds.storage.Layer;
import io.rdmabench.crds.storage.Proof;
import io.rdmabench.crds.storage.StorageOutcome;
import io.rdmabench.crds.storage.StorageStep;
import io.rdmabench.crds.storage.StorageWork;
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
 * Drives the real conductor and judge through storage tests whose figures are made up. Of the usual
 * three nodes, the last, n2, is the server.
 */
final class StorageSimulation {
  final List<List<StorageStep>> rounds = new ArrayList<>();
  final List<StorageOutcome> outcomes = new ArrayList<>();
  final List<RunState.Trouble> troubles = new ArrayList<>();
  final Map<String, RunState.CleanUp> cleanUps = new HashMap<>();
  final List<String> waits = new ArrayList<>();
  final Map<Layer, Double> gbps =
      new EnumMap<>(
          Map.of(Layer.Verbs, 390.0, Layer.Rdma, 40.0, Layer.Tcp, 20.0, Layer.ServerDisk, 200.0));
  Carrier.Transport kernelSays = Carrier.Transport.Rdma;

  /** What the port counted, for each byte that fio moved. Null where it has no counters. */
  Double countedShare = 1.02;

  /** Null where the runner did not listen. */
  Double idleShare = 0.0;

  String protocol = "nfs4";

  /** Of its layer's speed, what a step gets. */
  ToDoubleFunction<StorageStep> share = _ -> 1;

  Function<StorageStep, StorageOutcome.Cause> failure = _ -> null;
  Function<StorageStep, List<HostObservations>> observations = _ -> List.of();
  Runnable afterEachRound = () -> {};
  boolean cancelled;

  private final Plan plan;
  private final List<Host> hosts;

  StorageSimulation(String test) {
    this(test, MadeUp.cluster(3, 1));
  }

  StorageSimulation(String test, List<Host> hosts) {
    this.hosts = hosts;
    plan = MadeUp.plan("storageTests: [{%s}]".formatted(test));
  }

  Verdict run() {
    var selection = new Selection(hosts.stream().map(Host::node).toList(), Map.of(), List.of());
    Instant now = Simulation.START;
    Ledger ledger = Ledger.start(now, NodeChoice.timeout(plan, selection), selection);
    for (int finished = 0; ; ) {
      int round = finished;
      var state =
          new RunState(
              plan,
              ledger,
              hosts.stream()
                  .collect(
                      toMap(
                          Host::node,
                          host ->
                              new RunnerState(
                                  host, new ControlAddress(host.node(), 1), round, 0, 0))),
              troubles,
              cancelled,
              now,
              ledger.startedAt(),
              Map.of(),
              Stream::empty,
              new RunState.Storage(outcomes::stream, cleanUps));
      switch (Conductor.next(state)) {
        case Next.Finish(Verdict verdict) -> {
          return verdict;
        }
        case Next.Advance(Ledger newer) -> ledger = Json.read(Json.write(newer), Ledger.class);
        case Next.Wait waiting when state.ledger().round().number() == round -> {
          waits.add(waiting.message());
          now = waiting.until();
        }
        case Next.Wait _ -> {
          rounds.add(
              Json.read(Json.write(Course.assignments(state).getFirst()), Assignment.class)
                  .storageSteps());
          rounds.getLast().forEach(this::play);
          finished = ledger.round().number();
          afterEachRound.run();
        }
      }
    }
  }

  private void play(StorageStep step) {
    StorageWork work = step.work();
    double speed =
        gbps.get(step.layer().isOverRdma() ? Layer.Rdma : step.layer()) * share.applyAsDouble(step);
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
        new Proof(
            new Carrier(
                protocol,
                step.layer() == Layer.Tcp ? Carrier.Transport.Tcp : kernelSays,
                "The kernel says so."),
            counted == null || counted == 0
                ? List.of()
                : List.of(new Proof.PortBytes("mlx5_0", 1, counted)),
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
                        new Attachment(
                            work.target().kind(), work.target().label(), work.sizeBytes(), null),
                        profile,
                        step.clientsAtOnce(),
                        new IoFigures(
                            bytes,
                            1,
                            speed,
                            1000,
                            new Latency(Latency.Kind.RoundTrip, 50, 100, 150, 900, 950, 999),
                            30.0),
                        proof,
                        observations.apply(step))));
  }
}
