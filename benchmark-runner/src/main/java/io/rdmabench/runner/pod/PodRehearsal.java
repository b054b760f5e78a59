package io.rdmabench.runner.pod;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.encoding.Chunk;
import io.rdmabench.crds.encoding.Json;
import io.rdmabench.crds.host.Host;
import io.rdmabench.crds.run.Assignment;
import io.rdmabench.crds.run.ControlAddress;
import io.rdmabench.crds.run.RunRef;
import io.rdmabench.crds.run.RunRef.Role;
import io.rdmabench.crds.run.RunnerOptions;
import io.rdmabench.crds.status.BenchmarkStatus;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.Map;

/**
 * Goes through a pod's calls to the API server with nobody listening, so that the build can cache
 * the classes that they load.
 */
public final class PodRehearsal {
  private PodRehearsal() {}

  public static void run() throws IOException {
    int closedPort;
    try (var reserved = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      closedPort = reserved.getLocalPort();
    }
    Config config =
        new ConfigBuilder(Config.empty())
            .withMasterUrl("https://127.0.0.1:" + closedPort)
            .withRequestRetryBackoffLimit(0)
            .build();
    var run = new RunRef("rehearsal", "0", "rehearsal");
    try (KubernetesClient client = new KubernetesClientBuilder().withConfig(config).build()) {
      var options =
          Json.read(Json.write(new RunnerOptions(run, "node", 0, 0, 0, true)), RunnerOptions.class);
      var store =
          new ResultStore(
              client,
              options,
              new Host("node", List.of(), null, Map.of(), List.of()),
              new ControlAddress("", 0));
      ConfigMap stored =
          Chunk.of(Assignment.STOP).toConfigMap(run.metadata(Role.ASSIGNMENT, "rehearsal"));
      Chunk.in(client.getKubernetesSerialization().clone(stored)).read(Assignment.class);
      client
          .getKubernetesSerialization()
          .clone(RdmaBenchmark.statusPatch(run, BenchmarkStatus.EMPTY));
      for (Runnable call :
          List.<Runnable>of(
              () -> store.finishRound(0),
              () -> client.configMaps().inNamespace(run.namespace()).watch(new Ignorer()).close(),
              () -> client.configMaps().inNamespace(run.namespace()).list())) {
        try {
          call.run();
        } catch (KubernetesClientException refused) {
          // As intended.
        }
      }
    }
  }

  private static final class Ignorer implements io.fabric8.kubernetes.client.Watcher<ConfigMap> {
    @Override
    public void eventReceived(Action action, ConfigMap resource) {}

    @Override
    public void onClose(io.fabric8.kubernetes.client.WatcherException cause) {}
  }
}
