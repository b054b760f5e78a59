package io.rdmabench.cli.local;

import static java.util.stream.Collectors.toMap;

import io.rdmabench.analysis.judge.Reports;
import io.rdmabench.analysis.judge.Verdict;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.run.Action;
import io.rdmabench.analysis.run.RoundPlanner;
import io.rdmabench.analysis.run.RunState;
import io.rdmabench.analysis.run.RunStateMachine;
import io.rdmabench.analysis.select.NodeSelection;
import io.rdmabench.analysis.storage.StorageMeasurements;
import io.rdmabench.crds.spec.BenchmarkSpec;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.measurement.Problem;
import io.rdmabench.model.measurement.Problem.Cause;
import io.rdmabench.model.protocol.Assignment;
import io.rdmabench.model.protocol.ExcludedNode;
import io.rdmabench.model.protocol.RunCheckpoint;
import io.rdmabench.model.protocol.RunnerState;
import io.rdmabench.model.protocol.Selection;
import io.rdmabench.model.results.Report;
import io.rdmabench.model.storage.StorageOutcome;
import io.rdmabench.runner.agent.Outcomes;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Drives a run from this process, as the operator does with pods. */
public final class LocalRun {
  private final Plan plan;
  private final LocalHosts hosts;
  private final Signals signals;
  private final Consumer<String> progress;

  private final List<Outcome> outcomes = new CopyOnWriteArrayList<>();
  private final List<StorageOutcome> storageOutcomes = new CopyOnWriteArrayList<>();
  private RunCheckpoint ledger;
  private int finishedRound;

  public LocalRun(Plan plan, LocalHosts hosts, Signals signals, Consumer<String> progress) {
    this.plan = plan;
    this.hosts = hosts;
    this.signals = signals;
    this.progress = progress;

    var selection = new Selection(hosts.names(), Map.of(), List.of());
    ledger = RunCheckpoint.start(Instant.now(), NodeSelection.timeout(plan, selection), selection);
  }

  /** The name and the spec are for the report: those that the user wrote. */
  public Report run(@Nullable String name, BenchmarkSpec asWritten) {
    CompletableFuture.delayedExecutor(
            Duration.between(Instant.now(), ledger.deadline()).toMillis() + 1,
            TimeUnit.MILLISECONDS)
        .execute(hosts::stop);
    try (var _ = signals.whenReceived(this::cancel)) {
      return conduct(name, asWritten);
    }
  }

  private void cancel() {
    progress.accept("Stopping. The report will hold what was measured.");
    hosts.stop();
  }

  private Report conduct(@Nullable String name, BenchmarkSpec asWritten) {
    while (true) {
      switch (RunStateMachine.next(state())) {
        case Action.Advance(RunCheckpoint newer) -> {
          ledger = newer;
          if (ledger.stop() != null) {
            // Another thread has called it too, but the verdict must wait for the clean-up.
            hosts.stop();
          }
        }
        case Action.Wait _ -> runRound();
        case Action.Finish(Verdict verdict) -> {
          return Reports.of(
                  new Report.Benchmark(name, null, ledger.startedAt(), Instant.now(), asWritten),
                  verdict,
                  outcomes,
                  hosts.all())
              .withStorage(StorageMeasurements.of(storageOutcomes, hosts.all()));
        }
      }
    }
  }

  private void runRound() {
    Assignment assignment = RoundPlanner.assignments(state()).getFirst();
    hosts.run(
        assignment,
        outcome -> {
          progress.accept((outcome.retest() ? "retest: " : "") + Outcomes.describe(outcome));
          outcomes.add(outcome);
        });
    assignment.storageSteps().forEach(step -> hosts.run(step, this::keep));
    finishedRound = assignment.round();
  }

  /** A terminal's Ctrl-C reaches fio too, which then gives up or reports a run cut short. */
  private void keep(StorageOutcome outcome) {
    boolean mayBeOfTheSignal =
        outcome instanceof StorageOutcome.Io
            || (outcome instanceof StorageOutcome.Failure failure
                && failure.cause() == StorageOutcome.Cause.StorageSetupFailed);
    if (!(mayBeOfTheSignal && signals.received())) {
      progress.accept(outcome.describe());
      storageOutcomes.add(outcome);
    }
  }

  private RunState state() {
    Map<String, RunnerState> runners =
        hosts.all().stream()
            .collect(
                toMap(
                    Host::node,
                    host -> new RunnerState(host, hosts.peerAddress(), finishedRound, 0, 0)));
    return new RunState(
        plan,
        ledger,
        runners,
        troubles(),
        signals.received(),
        Instant.now(),
        ledger.startedAt(),
        Map.of(),
        outcomes::stream,
        new RunState.Storage(storageOutcomes::stream, Map.of()));
  }

  /**
   * A runner that was lost is dropped, so that later rounds do not each wait for it. An opaque peer
   * has none.
   */
  private List<RunState.RunnerProblem> troubles() {
    Host peer = hosts.all().getLast();
    return outcomes.stream()
        .flatMap(
            outcome ->
                outcome instanceof Problem problem
                        && problem.cause() == Cause.PeerLost
                        && !peer.isOpaque()
                    ? Stream.of(problem.message())
                    : Stream.empty())
        .map(
            why ->
                new RunState.RunnerProblem(
                    new ExcludedNode(peer.node(), ExcludedNode.Kind.Lost, why), true))
        .toList();
  }
}
