package io.rdmabench.runner.pod;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.rdmabench.model.protocol.Assignment;
import io.rdmabench.model.store.Chunk;
import io.rdmabench.model.store.RunRef;
import io.rdmabench.model.store.RunRef.Role;
import io.rdmabench.model.store.RunnerOptions;
import io.rdmabench.runner.agent.RoundLoop;

/** Watches a run's assignment ConfigMap, and executes the rounds that appear in it. */
public final class RoundExecutor {
  private final KubernetesClient client;
  private final RunnerOptions options;
  private final RoundLoop rounds;

  public RoundExecutor(KubernetesClient client, RunnerOptions options, RoundLoop rounds) {
    this.client = client;
    this.options = options;
    this.rounds = rounds;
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
      rounds.run(publisher);
    }
  }

  private final class AssignmentHandler implements ResourceEventHandler<ConfigMap> {
    @Override
    public void onAdd(ConfigMap published) {
      rounds.offer(Chunk.in(published).read(Assignment.class).getFirst());
    }

    @Override
    public void onUpdate(ConfigMap before, ConfigMap published) {
      onAdd(published);
    }

    @Override
    public void onDelete(ConfigMap published, boolean finalStateUnknown) {
      rounds.offer(Assignment.STOP);
    }
  }
}
