package io.rdmabench.runner.pod;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.rdmabench.crds.encoding.Chunk;
import io.rdmabench.crds.host.Host;
import io.rdmabench.crds.host.Port;
import io.rdmabench.crds.run.Assignment;
import io.rdmabench.crds.run.ControlAddress;
import io.rdmabench.crds.run.RunRef;
import io.rdmabench.crds.run.RunRef.Role;
import io.rdmabench.crds.run.RunnerOptions;
import io.rdmabench.runner.control.Credentials;
import io.rdmabench.runner.control.Listener;
import io.rdmabench.runner.host.HostReader;
import io.rdmabench.runner.host.SystemFiles;
import io.rdmabench.runner.peer.Errands;
import io.rdmabench.runner.peer.Outcomes;
import io.rdmabench.runner.peer.Responder;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/**
 * Publishes this node's ports, then carries out its steps of each round until the operator removes
 * the pod.
 */
final class PodRunner {
  private final KubernetesClient client;
  private final RunnerOptions options;
  private final Credentials credentials;
  private final Errands errands;
  private final BlockingQueue<Assignment> assignments = new LinkedBlockingQueue<>();

  PodRunner(KubernetesClient client, RunnerOptions options, Credentials credentials) {
    this.client = client;
    this.options = options;
    this.credentials = credentials;
    errands = new Errands(credentials);
  }

  void run(String podAddress) throws InterruptedException {
    Host host = new HostReader(SystemFiles.LIVE).read(options.node());
    var responder = new Responder(() -> host, /* exclusive= */ false, RunnerMain::log);
    RunRef run = options.run();
    try (var listener =
            Listener.start(
                new InetSocketAddress(podAddress, options.controlPort()),
                credentials,
                responder,
                RunnerMain::log);
        var _ =
            client
                .configMaps()
                .inNamespace(run.namespace())
                .withName(run.name(Role.ASSIGNMENT, options.shard()))
                .inform(new Watcher())) {
      var store =
          new ResultStore(client, options, host, new ControlAddress(podAddress, listener.port()));
      store.finishRound(0);
      RunnerMain.log(
          "Ready on port %d, with %s"
              .formatted(listener.port(), host.ports().stream().map(Port::label).toList()));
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
    List<Errands.Errand> ours =
        assignment.steps().stream()
            .filter(step -> step.client().node().equals(options.node()))
            .map(step -> new Errands.Errand(step, true, step.serverAddress()))
            .toList();
    if (ours.isEmpty()) {
      return;
    }
    errands.run(
        assignment,
        ours,
        outcome -> {
          RunnerMain.log(Outcomes.describe(outcome));
          store.add(outcome);
        });
    store.finishRound(assignment.round());
  }

  private final class Watcher implements ResourceEventHandler<ConfigMap> {
    @Override
    public void onAdd(ConfigMap published) {
      Assignment assignment = Chunk.in(published).read(Assignment.class).getFirst();
      errands.heed(assignment);
      assignments.add(assignment);
    }

    @Override
    public void onUpdate(ConfigMap before, ConfigMap published) {
      onAdd(published);
    }

    @Override
    public void onDelete(ConfigMap published, boolean finalStateUnknown) {
      errands.heed(Assignment.STOP);
    }
  }
}
