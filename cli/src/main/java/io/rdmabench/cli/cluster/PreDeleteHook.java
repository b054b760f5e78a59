package io.rdmabench.cli.cluster;

import static java.util.Comparator.comparing;

import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.model.store.Benchmarks;
import io.rdmabench.model.store.Paged;
import io.rdmabench.model.store.RunRef;
import io.rdmabench.model.store.RunRef.Role;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * Cancels all benchmarks, stops the operator and removes the runners. Results are kept. Each wait
 * is bounded, so that a broken operator or a dead node cannot keep the chart from being removed.
 */
public record PreDeleteHook(KubernetesClient client, String namespace, Consumer<String> log) {
  /** The two timeouts add up to well under the five minutes that Helm gives a hook. */
  private static final Duration VERDICT_TIMEOUT = Duration.ofMinutes(2);

  private static final Duration OPERATOR_TIMEOUT = Duration.ofSeconds(40);

  public void run() throws InterruptedException {
    if (!waitUntil(this::cancelOpenBenchmarks, VERDICT_TIMEOUT)) {
      log.accept("The operator has not ended them all. The next one to be installed will.");
    }
    // A running operator could start a scheduled run between this hook and its own removal.
    stopOperator();
    client.pods().inNamespace(namespace).withLabelSelector(selectorOf(Role.RUNNER)).delete();
    client.secrets().inNamespace(namespace).withLabelSelector(selectorOf(Role.TOKEN)).delete();
    client
        .configMaps()
        .inNamespace(namespace)
        .withLabelSelector(selectorOf(Role.ASSIGNMENT))
        .delete();
    log.accept("The runners are removed. Benchmarks and their results are kept.");
  }

  /** Selects by both of the operator's labels, since the namespace also holds users' Secrets. */
  private static String selectorOf(Role role) {
    return "%s,%s=%s".formatted(RunRef.RUN_LABEL, RunRef.ROLE_LABEL, role.label());
  }

  /** Cancels the benchmarks that have not ended, and returns true once there are none. */
  private boolean cancelOpenBenchmarks() {
    List<RdmaBenchmark> open =
        Paged.<RdmaBenchmark>list(client.resources(RdmaBenchmark.class)::list)
            .filter(Benchmarks::isOpen)
            .toList();
    open.stream()
        .filter(benchmark -> !Benchmarks.isCancelled(benchmark))
        // Queued benchmarks are cancelled first, or they would start on the nodes that the others
        // leave.
        .sorted(comparing(RdmaBenchmark::phase))
        .forEach(this::cancel);
    return open.isEmpty();
  }

  private void cancel(RdmaBenchmark benchmark) {
    String name = benchmark.name();
    try {
      new BenchmarkClient(client).cancel(benchmark);
      log.accept("Cancelling %s.".formatted(name));
    } catch (KubernetesClientException e) {
      log.accept("%s could not be cancelled. %s".formatted(name, ApiErrors.explain(e)));
    }
  }

  private void stopOperator() throws InterruptedException {
    var deployment =
        client.apps().deployments().inNamespace(namespace).withName(InstalledChart.OPERATOR);
    Deployment operator = deployment.get();
    if (operator == null) {
      return;
    }
    deployment
        .subresource("scale")
        .patch(PatchContext.of(PatchType.JSON_MERGE), "{\"spec\": {\"replicas\": 0}}");
    var pods =
        client.pods().inNamespace(namespace).withLabelSelector(operator.getSpec().getSelector());
    if (!waitUntil(() -> pods.list().getItems().isEmpty(), OPERATOR_TIMEOUT)) {
      log.accept("The operator's pod is still there. Its node may be down.");
    }
  }

  private static boolean waitUntil(BooleanSupplier condition, Duration timeout)
      throws InterruptedException {
    Instant deadline = Instant.now().plus(timeout);
    while (!condition.getAsBoolean()) {
      if (Instant.now().isAfter(deadline)) {
        return false;
      }
      Thread.sleep(Duration.ofSeconds(1));
    }
    return true;
  }
}
