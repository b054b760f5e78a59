package io.rdmabench.runner.agent;

import static java.util.Objects.requireNonNullElse;

import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.protocol.Assignment;
import io.rdmabench.model.workload.ControlAddress;
import io.rdmabench.model.workload.Step;
import io.rdmabench.runner.control.ControlConfig;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs the steps of a round concurrently, and can cancel any of them. */
public final class StepExecutor {
  private final ControlConfig config;
  private final PortBarriers barriers;
  private final Map<Step, PeerClient> running = new ConcurrentHashMap<>();
  private volatile @Nullable Assignment latest;

  /** A step, and whether this process is its RDMA client or its RDMA server. */
  public record LocalStep(Step step, boolean asClient, ControlAddress peerAddress) {}

  /** For a process that runs both roles of its steps itself. */
  public StepExecutor(ControlConfig config) {
    this.config = config;
    barriers = new PortBarriers();
  }

  /** For a runner whose ports also serve other runners' steps of the same round. */
  public StepExecutor(ControlConfig config, PeerServer server) {
    this.config = config;
    barriers = server.barriers;
  }

  /** Runs the steps and returns when all have ended. Outcomes arrive from several threads. */
  public void run(Assignment assignment, List<LocalStep> steps, Consumer<Outcome> outcomes) {
    try (var threads =
        Executors.newThreadPerTaskExecutor(Thread.ofPlatform().name("step").daemon().factory())) {
      var started = new ArrayList<CompletableFuture<Void>>();
      for (LocalStep step : steps) {
        started.add(CompletableFuture.runAsync(() -> runOne(assignment, step, outcomes), threads));
      }
      started.forEach(CompletableFuture::join);
    }
  }

  /** Cancels the current and future steps that an assignment forbids. Any thread may call it. */
  public void applyCancellation(Assignment newer) {
    latest = newer;
    running.forEach(
        (step, client) -> {
          if (newer.dropsNodeOf(step)) {
            client.stop();
          } else if (newer.stop()) {
            client.stopKeepingResults();
          }
        });
  }

  private void runOne(Assignment assignment, LocalStep local, Consumer<Outcome> outcomes) {
    Step step = local.step();
    var client = new PeerClient(config, barriers);
    running.put(step, client);
    try {
      if (!requireNonNullElse(latest, assignment).forbids(step)) {
        client.run(
            step, assignment.workloadsOf(step), local.asClient(), local.peerAddress(), outcomes);
      }
    } finally {
      running.remove(step);
    }
  }
}
