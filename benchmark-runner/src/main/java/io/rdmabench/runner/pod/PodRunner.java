package io.rdmabench.runner.pod;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.rdmabench.crds.host.Host;
import io.rdmabench.crds.host.Port;
import io.rdmabench.crds.report.Outcome;
import io.rdmabench.crds.run.Assignment;
import io.rdmabench.crds.run.ControlAddress;
import io.rdmabench.crds.run.RunnerOptions;
import io.rdmabench.crds.run.Step;
import io.rdmabench.crds.storage.StorageOutcome;
import io.rdmabench.crds.storage.StorageStep;
import io.rdmabench.runner.control.Credentials;
import io.rdmabench.runner.control.Listener;
import io.rdmabench.runner.host.HostReader;
import io.rdmabench.runner.host.SystemFiles;
import io.rdmabench.runner.peer.Errands;
import io.rdmabench.runner.peer.Outcomes;
import io.rdmabench.runner.peer.Responder;
import io.rdmabench.runner.peer.StorageErrands;
import io.rdmabench.runner.storage.StorageClient;
import io.rdmabench.runner.storage.Surroundings;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Publishes this node's ports, then answers its peers and measures until the operator removes the
 * pod.
 */
final class PodRunner implements Rounds.Worker {
  private static final long LAST_WRITE_SECONDS = 5;

  private final KubernetesClient client;
  private final RunnerOptions options;
  private final Credentials credentials;
  private final Errands errands;
  private final StorageErrands storage;

  PodRunner(KubernetesClient client, RunnerOptions options, Credentials credentials) {
    this.client = client;
    this.options = options;
    this.credentials = credentials;
    errands = new Errands(credentials);
    storage =
        new StorageErrands(
            options.node(),
            credentials,
            new StorageClient(Surroundings.ofPod(options.run().uid()), RunnerMain::log));
  }

  void serve(String podAddress) throws InterruptedException {
    Host host = new HostReader(SystemFiles.LIVE).read(options.node());
    var responder = Responder.forOneRun(host, RunnerMain::log);
    try (var listener =
        Listener.start(
            new InetSocketAddress(podAddress, options.controlPort()),
            credentials,
            responder,
            RunnerMain::log)) {
      RunnerMain.log(
          "Listening on port %d, with %s"
              .formatted(listener.port(), host.ports().stream().map(Port::label).toList()));
      var address = new ControlAddress(podAddress, listener.port());
      var store = new ResultStore(client, options, host, address, credentials.clock());
      Runtime.getRuntime().addShutdownHook(new Thread(() -> storeBeforeExit(store)));
      new Rounds(client, options, this).watchAssignments(store);
    }
  }

  /** An evicted pod keeps what it measured, but does not stay for an API server that is away. */
  private static void storeBeforeExit(ResultStore store) {
    CompletableFuture.runAsync(store::flush)
        .orTimeout(LAST_WRITE_SECONDS, TimeUnit.SECONDS)
        .exceptionally(
            failure -> {
              RunnerMain.log("The last results were not stored: " + failure);
              return null;
            })
        .join();
  }

  @Override
  public void run(Assignment assignment, List<Step> steps, Consumer<Outcome> outcomes) {
    errands.run(
        assignment,
        steps.stream().map(step -> new Errands.Errand(step, true, step.serverAddress())).toList(),
        outcome -> {
          RunnerMain.log(Outcomes.describe(outcome));
          outcomes.accept(outcome);
        });
  }

  @Override
  public void run(StorageStep step, Consumer<StorageOutcome> outcomes) {
    storage.run(
        step,
        null,
        outcome -> {
          RunnerMain.log(outcome.describe());
          outcomes.accept(outcome);
        });
  }

  @Override
  public void applyCancellation(Assignment newer) {
    errands.applyCancellation(newer);
    storage.applyCancellation(newer);
  }
}
