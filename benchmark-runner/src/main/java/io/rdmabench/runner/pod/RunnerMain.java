package io.rdmabench.runner.pod;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.store.RunnerOptions;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.control.ControlConfig;
import io.rdmabench.runner.storage.LeftoverCleaner;
import io.rdmabench.runner.storage.common.StorageEnvironment;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;

/** The entry point of the runner image. */
public final class RunnerMain {
  /** The kubelet copies this file into the pod's status, where the operator finds it. */
  private static final Path TERMINATION_LOG = Path.of("/dev/termination-log");

  private RunnerMain() {}

  public static void main(String[] arguments) throws IOException, InterruptedException {
    if (arguments.length == 2 && arguments[0].equals(RunnerOptions.CLEAN_UP_ARGUMENT)) {
      cleanUpAfter(arguments[1]);
      return;
    }
    try (KubernetesClient client = connect(Config.autoConfigure(null))) {
      RunnerOptions options = Json.read(variable(RunnerOptions.VARIABLE), RunnerOptions.class);
      var config =
          new ControlConfig(
              variable(RunnerOptions.TOKEN_VARIABLE),
              Duration.ofMillis(options.peerTimeoutMillis()));
      new PodRunner(client, options, config).serve(variable(RunnerOptions.ADDRESS_VARIABLE));
    } catch (RuntimeException e) {
      fail(
          switch (e) {
            case MeasurementException known -> known.getMessage() + " " + known.remedy();
            case InvalidInputException invalid -> String.join(" ", invalid.messages());
            default -> e.toString();
          });
    }
  }

  /**
   * Creates the Kubernetes client. It retries for about 20 s with a backoff, and {@link ApiRetries}
   * continues from there.
   */
  public static KubernetesClient connect(Config config) {
    return new KubernetesClientBuilder().withConfig(config).build();
  }

  private static void cleanUpAfter(String runUid) throws IOException {
    List<String> left = new LeftoverCleaner(StorageEnvironment.ofPod(runUid)).cleanUpRun();
    if (!left.isEmpty()) {
      fail(String.join(" ", left));
    }
    log("Nothing of this run is left on this node.");
  }

  private static void fail(String reason) throws IOException {
    log(reason);
    if (Files.isWritable(TERMINATION_LOG)) {
      Files.writeString(TERMINATION_LOG, reason);
    }
    System.exit(1);
  }

  static void log(String line) {
    System.out.println(Instant.now().truncatedTo(ChronoUnit.MILLIS) + " " + line);
  }

  private static String variable(String name) {
    String value = System.getenv(name);
    if (value == null) {
      throw MeasurementException.setup(
          name + " is not set.",
          "The operator starts this program. By hand, use rdmabench run or rdmabench serve.");
    }
    return value;
  }
}
