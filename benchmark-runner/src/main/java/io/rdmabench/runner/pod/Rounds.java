package io.rdmabench.runner.pod;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.rdmabench.crds.encoding.Chunk;
import io.rdmabench.crds.report.Outcome;
import io.rdmabench.crds.run.Assignment;
import io.rdmabench.crds.run.RunRef;
import io.rdmabench.crds.run.RunRef.Role;
import io.rdmabench.crds.run.RunnerOptions;
import io.rdmabench.crds.run.Step;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Consumer;

/** Follows a run's assignments, and carries out this node's steps of each round once. */
public final class Rounds {
  private final KubernetesClient client;
  private final RunnerOptions options;
  private final Worker worker;
  private final BlockingQueue<Assignment> assignments = new LinkedBlockingQueue<>();

  /** What measures. */
  public interface Worker {
    /** Returns when all the steps have ended. */
    void run(Assignment assignment, List<Step> steps, Consumer<Outcome> outcomes);

    /** Ends the steps that a newer assignment forbids. It is called from another thread. */
    void heed(Assignment newer);
  }

  public Rounds(KubernetesClient client, RunnerOptions options, Worker worker) {
    this.client = client;
    this.options = options;
    this.worker = worker;
  }

  /** Reports that this runner is ready, and works until it is interrupted. */
  public void follow(ResultStore store) throws InterruptedException {
    RunRef run = options.run();
    try (var _ =
        client
            .configMaps()
            .inNamespace(run.namespace())
            .withName(run.name(Role.ASSIGNMENT, options.shard()))
            .inform(new Watcher())) {
      store.finishRound(0);
      for (int finished = 0; ; ) {
        Assignment assignment = assignments.take();
        if (assignment.round() > finished) {
          carryOut(assignment, store);
          finished = assignment.round();
        }
      }
    }
  }

  private void carryOut(Assignment assignment, ResultStore store) {
    List<Step> ours =
        assignment.steps().stream()
            .filter(step -> step.client().node().equals(options.node()))
            .toList();
    // A step may be withdrawn, with its dropped peer, before it is seen. The round still waits for
    // its client.
    if (!ours.isEmpty() || !assignment.dropped().isEmpty()) {
      worker.run(assignment, ours, store::add);
      store.finishRound(assignment.round());
    }
  }

  private final class Watcher implements ResourceEventHandler<ConfigMap> {
    @Override
    public void onAdd(ConfigMap published) {
      Assignment assignment = Chunk.in(published).read(Assignment.class).getFirst();
      worker.heed(assignment);
      assignments.add(assignment);
    }

    @Override
    public void onUpdate(ConfigMap before, ConfigMap published) {
      onAdd(published);
    }

    @Override
    public void onDelete(ConfigMap published, boolean finalStateUnknown) {
      worker.heed(Assignment.STOP);
    }
  }
}
