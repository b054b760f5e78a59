package io.rdmabench.runner.agent;

import static java.util.Objects.requireNonNullElse;

import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.protocol.Assignment;
import io.rdmabench.model.workload.ControlAddress;
import io.rdmabench.model.workload.Step;
import io.rdmabench.runner.control.ControlConfig;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs the steps of a round all at once, one for each port, and can call any of them off. */
public final class StepExecutor {
  private final ControlConfig credentials;
  private final Map<Step, PeerClient> running = new ConcurrentHashMap<>();
  private volatile @Nullable Assignment latest;

  /** A step, and the end of it that this process plays. */
  public record LocalStep(Step step, boolean asClient, ControlAddress peerAddress) {}

  public StepExecutor(ControlConfig credentials) {
    this.credentials = credentials;
  }

  /** Returns when all have ended. Outcomes arrive from several threads. */
  public void run(Assignment assignment, List<LocalStep> errands, Consumer<Outcome> outcomes) {
    try (var threads =
        Executors.newThreadPerTaskExecutor(Thread.ofPlatform().name("step").daemon().factory())) {
      errands.stream()
          .map(
              errand ->
                  CompletableFuture.runAsync(() -> runOne(assignment, errand, outcomes), threads))
          .toList()
          .forEach(CompletableFuture::join);
    }
  }

  /**
   * Ends the steps that this newer assignment forbids, now and from now on. Any thread may call it.
   */
  public void applyCancellation(Assignment newer) {
    latest = newer;
    running.forEach(
        (step, caller) -> {
          if (newer.forbids(step)) {
            caller.stop();
          }
        });
  }

  private void runOne(Assignment assignment, LocalStep errand, Consumer<Outcome> outcomes) {
    var caller = new PeerClient(credentials);
    running.put(errand.step(), caller);
    try {
      if (!requireNonNullElse(latest, assignment).forbids(errand.step())) {
        caller.run(
            errand.step(),
            assignment.workloadsOf(errand.step()),
            errand.asClient(),
            errand.peerAddress(),
            outcomes);
      }
    } finally {
      running.remove(errand.step());
    }
  }
}
