package io.rdmabench.runner.pod;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.store.RunnerOptions;
import io.rdmabench.model.workload.ControlAddress;
import io.rdmabench.runner.agent.HostStepRunner;
import io.rdmabench.runner.agent.PeerServer;
import io.rdmabench.runner.agent.RoundLoop;
import io.rdmabench.runner.agent.StepExecutor;
import io.rdmabench.runner.agent.StorageStepExecutor;
import io.rdmabench.runner.agent.SwitchWatcher;
import io.rdmabench.runner.control.ControlConfig;
import io.rdmabench.runner.control.ControlListener;
import io.rdmabench.runner.host.HostReader;
import io.rdmabench.runner.host.system.SystemFiles;
import io.rdmabench.runner.storage.StorageClient;
import io.rdmabench.runner.storage.common.StorageEnvironment;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Publishes this node's ports, then serves its peers and executes its steps until the operator
 * deletes the pod.
 */
final class PodRunner {
  private static final long LAST_WRITE_SECONDS = 5;

  private final KubernetesClient client;
  private final RunnerOptions options;
  private final ControlConfig config;
  private final StorageStepExecutor storage;

  PodRunner(KubernetesClient client, RunnerOptions options, ControlConfig config) {
    this.client = client;
    this.options = options;
    this.config = config;
    var environment = StorageEnvironment.ofPod(options.run().uid());
    var storageClient = new StorageClient(environment, RunnerMain::log);
    storage = new StorageStepExecutor(options.node(), config, storageClient);
  }

  void serve(String podAddress) throws InterruptedException {
    Host host = new HostReader(SystemFiles.LIVE).read(options.node(), /* inPod= */ true);
    var server = PeerServer.forOneRun(host, RunnerMain::log);
    var socket = new InetSocketAddress(podAddress, options.controlPort());
    try (var switches = new SwitchWatcher(host);
        var listener = ControlListener.start(socket, config, server, RunnerMain::log)) {
      List<String> ports = host.ports().stream().map(Port::label).toList();
      RunnerMain.log("Listening on port %d, with %s".formatted(listener.port(), ports));
      var address = new ControlAddress(podAddress, listener.port());
      var publisher = new ResultPublisher(client, options, host, address, config.clock());
      Runtime.getRuntime().addShutdownHook(new Thread(() -> storeBeforeExit(publisher)));
      var steps =
          new HostStepRunner(
              new StepExecutor(config, server), storage, switches, _ -> null, RunnerMain::log);
      new RoundExecutor(client, options, new RoundLoop(host, steps)).watchAssignments(publisher);
    }
  }

  /** Stores pending results at termination, with a timeout in case the API server is down. */
  private static void storeBeforeExit(ResultPublisher publisher) {
    CompletableFuture.runAsync(publisher::flush)
        .orTimeout(LAST_WRITE_SECONDS, TimeUnit.SECONDS)
        .exceptionally(
            failure -> {
              RunnerMain.log("The last results were not stored: " + failure);
              return null;
            })
        .join();
  }
}
