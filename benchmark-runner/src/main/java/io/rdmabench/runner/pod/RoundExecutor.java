package io.rdmabench.runner.pod;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.protocol.Assignment;
import io.rdmabench.model.storage.StorageOutcome;
import io.rdmabench.model.storage.StorageStep;
import io.rdmabench.model.store.Chunk;
import io.rdmabench.model.store.RunRef;
import io.rdmabench.model.store.RunRef.Role;
import io.rdmabench.model.store.RunnerOptions;
import io.rdmabench.model.workload.Step;
import io.rdmabench.model.workload.Workload;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Consumer;

/** Watches a run's assignment ConfigMap, and executes this node's steps of each round once. */
public final class RoundExecutor {
  private final KubernetesClient client;
  private final RunnerOptions options;
  private final StepRunner runner;
  private final BlockingQueue<Assignment> assignments = new LinkedBlockingQueue<>();

  /** Executes steps. Tests replace it with a simulation. */
  public interface StepRunner {
    /** Returns when all the steps have ended. */
    void run(Assignment assignment, List<Step> steps, Consumer<Outcome> outcomes);

    void run(StorageStep step, Consumer<StorageOutcome> outcomes);

    /** Cancels the steps that a newer assignment forbids. It is called from another thread. */
    void applyCancellation(Assignment newer);
  }

  public RoundExecutor(KubernetesClient client, RunnerOptions options, StepRunner runner) {
    this.client = client;
    this.options = options;
    this.runner = runner;
  }

  /** Reports that this runner is ready, and works until it is interrupted. */
  public void watchAssignments(ResultPublisher publisher) throws InterruptedException {
    RunRef run = options.run();
    Resource<ConfigMap> published =
        client
            .configMaps()
            .inNamespace(run.namespace())
            .withName(run.name(Role.ASSIGNMENT, options.shard()));
    try (var _ = publisher.retries().call(() -> published.inform(new AssignmentHandler()))) {
      publisher.finishRound(0);
      for (int finished = 0; ; ) {
        Assignment assignment = assignments.take();
        if (assignment.round() > finished) {
          runRound(assignment, publisher);
          finished = assignment.round();
        }
      }
    }
  }

  private void runRound(Assignment assignment, ResultPublisher publisher) {
    List<Step> ours =
        assignment.steps().stream()
            .filter(step -> step.client().node().equals(options.node()))
            .toList();
    List<StorageStep> storage =
        assignment.storageSteps().stream()
            .filter(step -> step.node().equals(options.node()))
            .toList();
    // When a peer is dropped, our step may be removed before we see it. The operator still waits
    // for us to finish the round.
    if (!ours.isEmpty() || !storage.isEmpty() || !assignment.dropped().isEmpty()) {
      publisher.expectMeasuringTime(longestMeasurement(assignment, ours, storage));
      runner.run(assignment, ours, publisher::add);
      storage.forEach(step -> runner.run(step, publisher::add));
      publisher.finishRound(assignment.round());
    }
  }

  private static Duration longestMeasurement(
      Assignment assignment, List<Step> steps, List<StorageStep> storage) {
    long millis =
        storage.stream().mapToLong(step -> step.work().duration().toMillis()).max().orElse(0);
    for (Step step : steps) {
      for (Workload workload : assignment.workloadsOf(step)) {
        millis = Math.max(millis, requireNonNullElse(workload.settings().durationMillis(), 0L));
      }
    }
    return Duration.ofMillis(millis);
  }

  private final class AssignmentHandler implements ResourceEventHandler<ConfigMap> {
    @Override
    public void onAdd(ConfigMap published) {
      Assignment assignment = Chunk.in(published).read(Assignment.class).getFirst();
      runner.applyCancellation(assignment);
      assignments.add(assignment);
    }

    @Override
    public void onUpdate(ConfigMap before, ConfigMap published) {
      onAdd(published);
    }

    @Override
    public void onDelete(ConfigMap published, boolean finalStateUnknown) {
      runner.applyCancellation(Assignment.STOP);
    }
  }
}
