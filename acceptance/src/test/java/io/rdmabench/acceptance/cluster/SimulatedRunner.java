package io.rdmabench.acceptance.cluster;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.protocol.Assignment;
import io.rdmabench.model.protocol.SurveyStep;
import io.rdmabench.model.storage.StorageOutcome;
import io.rdmabench.model.storage.StorageStep;
import io.rdmabench.model.store.RunnerOptions;
import io.rdmabench.model.topology.SubnetSurvey;
import io.rdmabench.model.workload.ControlAddress;
import io.rdmabench.model.workload.Endpoint;
import io.rdmabench.model.workload.Step;
import io.rdmabench.model.workload.Workload;
import io.rdmabench.runner.RunnerClock;
import io.rdmabench.runner.agent.RoundLoop;
import io.rdmabench.runner.agent.StepRunner;
import io.rdmabench.runner.pod.ResultPublisher;
import io.rdmabench.runner.pod.RoundExecutor;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Function;

/** Follows assignments and stores results with the runner's own code, and makes the figures up. */
final class SimulatedRunner implements StepRunner {
  private final Function<String, Machine> machines;
  private final MadeUpFigures figures = new MadeUpFigures();
  private Host host;
  private Assignment latest;
  private volatile boolean stalled;
  private volatile Measurement last;
  private volatile boolean crashed;

  SimulatedRunner(Function<String, Machine> machines) {
    this.machines = machines;
  }

  void follow(KubernetesClient client, RunnerOptions options) throws InterruptedException {
    new RoundExecutor(
            client,
            options,
            roundsOn(machines.apply(options.node()).host(options.requestedUnits())))
        .watchAssignments(
            new ResultPublisher(
                client, options, host, new ControlAddress("127.0.0.1", 1), RunnerClock.SYSTEM));
  }

  RoundLoop roundsOn(Host own) {
    host = own;
    return new RoundLoop(own, this);
  }

  @Override
  public Host host() {
    return host;
  }

  @Override
  public List<SubnetSurvey> run(SurveyStep step, int round) {
    return List.of(
        new SubnetSurvey(
            step.node(),
            step.recounts() ? "" : step.ports().getFirst().device(),
            1,
            round,
            machines.apply(step.node()).subnet,
            null));
  }

  Measurement lastMeasurement() {
    return last;
  }

  boolean isStalled() {
    return stalled;
  }

  /** Ends a stalled runner with an exception. */
  void crash() {
    crashed = true;
  }

  @Override
  public void run(Assignment assignment, List<Step> steps, Consumer<Outcome> outcomes) {
    for (Step step : steps) {
      for (Workload workload : assignment.workloadsOf(step)) {
        if (mayRun(step)) {
          last =
              figures.measure(
                  step, workload, Math.min(shareOf(step.client()), shareOf(step.server())));
          outcomes.accept(last);
          stallIfAsked(step);
        }
      }
    }
  }

  @Override
  public synchronized void applyCancellation(Assignment newer) {
    latest = newer;
  }

  private synchronized boolean mayRun(Step step) {
    return !latest.forbids(step);
  }

  private double shareOf(Endpoint end) {
    return machines.apply(end.node()).slowDevices.getOrDefault(end.device(), 1.0);
  }

  private void stallIfAsked(Step step) {
    while (machines.apply(step.client().node()).stalls
        && mayRun(step)
        && !Thread.currentThread().isInterrupted()) {
      if (crashed) {
        throw new IllegalStateException("the card fell off the bus");
      }
      stalled = true;
      LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
    }
    stalled = false;
  }

  @Override
  public void run(StorageStep step, Consumer<StorageOutcome> outcomes) {
    step.profiles().forEach(profile -> outcomes.accept(figures.measure(step, profile)));
    // As a frozen runner, it heeds no assignment.
    while (machines.apply(step.node()).stalls && !Thread.currentThread().isInterrupted()) {
      stalled = true;
      LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
    }
  }
}
