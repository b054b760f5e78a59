package io.rdmabench.runner.peer;

import static java.util.Objects.requireNonNullElse;

import io.rdmabench.crds.report.Outcome;
import io.rdmabench.crds.run.Assignment;
import io.rdmabench.crds.run.ControlAddress;
import io.rdmabench.crds.run.Step;
import io.rdmabench.runner.control.Credentials;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs the steps of a round all at once, one for each port, and can call any of them off. */
public final class Errands {
  private final Credentials credentials;
  private final Map<Step, Caller> running = new ConcurrentHashMap<>();
  private volatile @Nullable Assignment latest;

  /** A step, and the end of it that this process plays. */
  public record Errand(Step step, boolean asClient, ControlAddress peerAddress) {}

  public Errands(Credentials credentials) {
    this.credentials = credentials;
  }

  /** Returns when all have ended. Outcomes arrive from several threads. */
  public void run(Assignment assignment, List<Errand> errands, Consumer<Outcome> outcomes) {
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

  private void runOne(Assignment assignment, Errand errand, Consumer<Outcome> outcomes) {
    var caller = new Caller(credentials);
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
