package io.rdmabench.acceptance.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.Probe;
import io.rdmabench.acceptance.Command;
import io.rdmabench.crds.units.Sizes;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/**
 * The packaged operator, run with the account, the environment and the probes of its Deployment.
 */
final class OperatorProcess implements AutoCloseable {
  private final int port = ControlPlane.freePort();
  private final Container container;
  private final Command.Running running;

  OperatorProcess(ControlPlane controlPlane, PodSpec pod) {
    container = pod.getContainers().getFirst();
    Command command =
        Command.of(
                Command.java(),
                "@packaging/jvm.options",
                "-jar",
                "operator/target/quarkus-app/quarkus-run.jar")
            .env(
                "KUBECONFIG",
                controlPlane.kubeconfigOf(SimulatedCluster.NAMESPACE, pod.getServiceAccountName()))
            .env("HOSTNAME", "operator-" + port)
            .env("QUARKUS_HTTP_HOST", "127.0.0.1")
            .env("QUARKUS_HTTP_PORT", port);
    container.getEnv().forEach(variable -> command.env(variable.getName(), variable.getValue()));
    running = command.start();
  }

  void awaitProbes() {
    for (Probe probe :
        List.of(
            container.getStartupProbe(),
            container.getReadinessProbe(),
            container.getLivenessProbe())) {
      await()
          .atMost(ControlPlane.TIMEOUT)
          .failFast(() -> assertThat(running.process().isAlive()).as(this::log).isTrue())
          .ignoreException(UncheckedIOException.class)
          .untilAsserted(() -> get(probe.getHttpGet().getPath()));
    }
  }

  String get(String path) {
    try (var http = HttpClient.newHttpClient()) {
      var response =
          http.send(
              HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
                  .header("Accept", "text/plain, */*")
                  .timeout(ControlPlane.TIMEOUT)
                  .build(),
              HttpResponse.BodyHandlers.ofString());
      assertThat(response.statusCode()).as("%s: %s", path, response.body()).isEqualTo(200);
      assertThat(response.version())
          .as("the upgrade that this client asks for is declined")
          .isEqualTo(HttpClient.Version.HTTP_1_1);
      return response.body();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  void signal(String name) {
    Command.of("kill", "-" + name, running.process().pid()).run().ok();
  }

  boolean isAlive() {
    return running.process().isAlive();
  }

  int port() {
    return port;
  }

  String log() {
    return running.out() + running.err();
  }

  Duration cpuTime() {
    return running.process().info().totalCpuDuration().orElseThrow();
  }

  long peakResidentBytes() throws IOException {
    return Sizes.KIB * statusField("VmHWM");
  }

  long threads() throws IOException {
    return statusField("Threads");
  }

  /** After a full collection. */
  long liveHeapBytes() {
    String histogram =
        Command.of(
                Command.java().resolveSibling("jcmd"),
                running.process().pid(),
                "GC.class_histogram")
            .run()
            .ok();
    return Long.parseLong(histogram.strip().replaceFirst("(?s).*\\s", ""));
  }

  private long statusField(String name) throws IOException {
    String status = Files.readString(Path.of("/proc/%d/status".formatted(running.process().pid())));
    return Long.parseLong(status.replaceFirst("(?s).*" + name + ":\\s*(\\d+).*", "$1"));
  }

  /** Kills it, with no chance to tidy up. */
  @Override
  public void close() {
    running.close();
  }
}
