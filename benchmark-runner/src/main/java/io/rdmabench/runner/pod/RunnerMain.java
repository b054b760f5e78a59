package io.rdmabench.runner.pod;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.rdmabench.crds.encoding.Json;
import io.rdmabench.crds.run.RunnerOptions;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.control.Credentials;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;

/** The entry point of the runner image. */
public final class RunnerMain {
  /** The kubelet copies this file into the pod's status, where the operator finds it. */
  private static final Path TERMINATION_LOG = Path.of("/dev/termination-log");

  /** With the client's backoff, about five minutes: a run outlasts an API server's restart. */
  private static final int API_RETRIES = 100;

  private RunnerMain() {}

  public static void main(String[] arguments) throws IOException, InterruptedException {
    Config config = Config.autoConfigure(null);
    config.setRequestRetryBackoffLimit(API_RETRIES);
    try (KubernetesClient client = new KubernetesClientBuilder().withConfig(config).build()) {
      RunnerOptions options = Json.read(variable(RunnerOptions.VARIABLE), RunnerOptions.class);
      var credentials =
          new Credentials(
              variable(RunnerOptions.TOKEN_VARIABLE),
              Duration.ofMillis(options.peerTimeoutMillis()));
      new PodRunner(client, options, credentials).serve(variable(RunnerOptions.ADDRESS_VARIABLE));
    } catch (RuntimeException e) {
      String reason =
          e instanceof MeasurementException known
              ? known.getMessage() + " " + known.remedy()
              : e.toString();
      log(reason);
      if (Files.isWritable(TERMINATION_LOG)) {
        Files.writeString(TERMINATION_LOG, reason);
      }
      System.exit(1);
    }
  }

  static void log(String line) {
    System.out.println(Instant.now().truncatedTo(ChronoUnit.MILLIS) + " " + line);
  }

  private static String variable(String name) {
    return Optional.ofNullable(System.getenv(name))
        .orElseThrow(
            () ->
                MeasurementException.setup(
                    name + " is not set.",
                    "The operator starts this program. By hand, use rdmabench run or rdmabench"
                        + " serve."));
  }
}
