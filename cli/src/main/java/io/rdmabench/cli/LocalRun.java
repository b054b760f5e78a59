package io.rdmabench.cli;

import static java.util.Comparator.comparingInt;
import static java.util.stream.Collectors.toMap;

import io.rdmabench.analysis.Conductor;
import io.rdmabench.analysis.Course;
import io.rdmabench.analysis.Next;
import io.rdmabench.analysis.NodeChoice;
import io.rdmabench.analysis.RunState;
import io.rdmabench.analysis.judge.Verdict;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.host.Host;
import io.rdmabench.crds.report.Measurement;
import io.rdmabench.crds.report.Outcome;
import io.rdmabench.crds.report.Problem;
import io.rdmabench.crds.report.Problem.Cause;
import io.rdmabench.crds.report.Report;
import io.rdmabench.crds.run.Assignment;
import io.rdmabench.crds.run.Dropout;
import io.rdmabench.crds.run.Ledger;
import io.rdmabench.crds.run.RunnerState;
import io.rdmabench.crds.run.Selection;
import io.rdmabench.runner.peer.Outcomes;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Drives a run from this process, as the operator does with pods. */
final class LocalRun {
  private final Plan plan;
  private final Hosts hosts;
  private final Consumer<String> progress;

  private final List<Outcome> outcomes = new CopyOnWriteArrayList<>();
  private Ledger ledger;
  private int finishedRound;

  LocalRun(Plan plan, Hosts hosts, Consumer<String> progress) {
    this.plan = plan;
    this.hosts = hosts;
    this.progress = progress;

    var selection = new Selection(hosts.names(), Map.of(), List.of());
    ledger = Ledger.open(Instant.now(), NodeChoice.timeout(plan, selection), selection);
  }

  static Report report(Verdict verdict, List<Outcome> outcomes, List<Host> hosts) {
    List<Measurement> measurements =
        outcomes.stream()
            .filter(Measurement.class::isInstance)
            .map(Measurement.class::cast)
            .sorted(
                comparingInt(Measurement::round)
                    .thenComparing(measured -> measured.client().rail()))
            .toList();
    return new Report(
        RdmaBenchmark.API_VERSION,
        Report.KIND,
        verdict.phase(),
        verdict.message(),
        verdict.tests(),
        measurements,
        hosts,
        verdict.findings());
  }

  Report run() {
    CompletableFuture.delayedExecutor(
            Duration.between(Instant.now(), ledger.deadline()).toMillis() + 1,
            TimeUnit.MILLISECONDS)
        .execute(hosts::stop);
    while (true) {
      switch (Conductor.next(state())) {
        case Next.Advance(Ledger newer) -> ledger = newer;
        case Next.Wait _ -> runRound();
        case Next.Finish(Verdict verdict) -> {
          return report(verdict, outcomes, hosts.all());
        }
      }
    }
  }

  private void runRound() {
    Assignment assignment = Course.assignments(state()).getFirst();
    hosts.run(
        assignment,
        outcome -> {
          progress.accept((outcome.retest() ? "retest: " : "") + Outcomes.describe(outcome));
          outcomes.add(outcome);
        });
    finishedRound = assignment.round();
  }

  private RunState state() {
    Map<String, RunnerState> runners =
        hosts.all().stream()
            .collect(
                toMap(
                    Host::node, host -> new RunnerState(host, hosts.other(), finishedRound, 0, 0)));
    return new RunState(plan, ledger, runners, troubles(), false, Instant.now(), outcomes::stream);
  }

  /**
   * A runner that was lost is dropped, so that later rounds do not each wait for it. An opaque peer
   * has none.
   */
  private List<RunState.Trouble> troubles() {
    Host peer = hosts.all().getLast();
    return outcomes.stream()
        .flatMap(
            outcome ->
                outcome instanceof Problem problem
                        && problem.cause() == Cause.PeerLost
                        && !peer.isOpaque()
                    ? Stream.of(problem.message())
                    : Stream.empty())
        .map(why -> new RunState.Trouble(new Dropout(peer.node(), Dropout.Kind.Lost, why), true))
        .toList();
  }
}
