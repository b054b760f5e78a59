package io.rdmabench.cli.local;

import io.rdmabench.analysis.judge.Verdict;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.run.Action;
import io.rdmabench.analysis.run.InMemoryRunStore;
import io.rdmabench.analysis.run.RunDriver;
import io.rdmabench.analysis.select.NodeSelection;
import io.rdmabench.cli.command.Signals;
import io.rdmabench.cli.input.RunRequest;
import io.rdmabench.model.protocol.RunCheckpoint;
import io.rdmabench.model.protocol.Selection;
import io.rdmabench.model.results.Report;
import io.rdmabench.runner.agent.SwitchWatcher;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Runs a benchmark from this process, and returns its report. */
public record LocalRun(Plan plan, LocalHosts hosts, Signals signals, Consumer<String> progress) {
  public Report run(RunRequest request) {
    try (var switches = new SwitchWatcher(hosts.all().getFirst())) {
      return run(request, switches);
    }
  }

  private Report run(RunRequest request, SwitchWatcher switches) {
    var selection = new Selection(hosts.names(), Map.of(), List.of());
    Instant startedAt = Instant.now();
    Duration timeout = NodeSelection.timeout(plan, selection);
    var runners = new LocalRunners(hosts, switches, signals, progress);
    RunCheckpoint first = RunCheckpoint.start(startedAt, timeout, selection);
    var store =
        new InMemoryRunStore(first, runners.outcomes, runners.storageOutcomes, runners.surveys);
    var driver = new RunDriver(runners, store);
    // A round blocks the driver, so another thread must end it on a timeout or a signal.
    CompletableFuture.delayedExecutor(timeout.toMillis() + 1, TimeUnit.MILLISECONDS)
        .execute(runners::stop);
    try (var _ = signals.whenReceived(() -> cancel(runners))) {
      while (true) {
        switch (driver.advance(plan, signals::received)) {
          case Action.Finish(Verdict verdict) -> {
            return request.report(startedAt, verdict, driver.state(), runners.hosts());
          }
          case Action.Wait wait -> runners.measure(wait.message());
        }
      }
    }
  }

  private void cancel(LocalRunners runners) {
    progress.accept("Stopping. The report will hold what was measured.");
    runners.stop();
  }
}
