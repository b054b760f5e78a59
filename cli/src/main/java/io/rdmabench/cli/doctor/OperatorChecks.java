package io.rdmabench.cli.doctor;

import static io.rdmabench.cli.cluster.BenchmarkWatcher.PHASE_TIMEOUT;
import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import io.rdmabench.cli.cluster.InstalledChart;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.units.Times;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.store.Paged;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Checks that there is exactly one operator, and that it reconciles. */
record OperatorChecks(KubernetesClient client, Optional<String> namespace, InstantSource clock) {
  static final String OPERATOR = "Operator";
  static final String BENCHMARKS = "Benchmarks";

  Check deployment(List<InstalledChart> charts) {
    if (charts.isEmpty()) {
      return Check.failed(
          OPERATOR,
          "There is no Deployment %s%s."
              .formatted(
                  InstalledChart.OPERATOR,
                  namespace.map(" in the namespace %s"::formatted).orElse("")),
          namespace.isPresent() ? "Leave -n out to look everywhere." : Doctor.INSTALL);
    } else if (charts.size() > 1) {
      return Check.failed(
          OPERATOR,
          "There are operators in %s, and each would start every benchmark."
              .formatted(Words.list(charts.stream().map(InstalledChart::namespace).toList())),
          "Uninstall all but one.");
    }
    InstalledChart chart = charts.getFirst();
    return requireNonNullElse(chart.operator().getStatus().getAvailableReplicas(), 0) > 0
        ? Check.passed(OPERATOR, "It runs in the namespace %s.".formatted(chart.namespace()))
        : Check.failed(
            OPERATOR,
            "It is not ready. " + whyNotReady(chart),
            "See kubectl --namespace %s describe pods, and whether the chart's image.registry holds the images."
                .formatted(chart.namespace()));
  }

  private String whyNotReady(InstalledChart chart) {
    try {
      List<Pod> pods =
          client
              .pods()
              .inNamespace(chart.namespace())
              .withLabelSelector(chart.operator().getSpec().getSelector())
              .list()
              .getItems();
      return pods.stream()
          .flatMap(
              pod ->
                  Stream.concat(
                      pod.getStatus().getContainerStatuses().stream()
                          .flatMap(
                              container -> Stream.ofNullable(container.getState().getWaiting()))
                          .map(
                              waiting ->
                                  waiting.getReason()
                                      + ": "
                                      + requireNonNullElse(waiting.getMessage(), "")),
                      pod.getStatus().getConditions().stream()
                          .flatMap(condition -> Stream.ofNullable(condition.getMessage()))))
          .findFirst()
          .orElse(pods.isEmpty() ? "It has no pod." : "Its pod is starting.");
    } catch (KubernetesClientException e) {
      return Check.unknown(OPERATOR, e).message();
    }
  }

  /**
   * Looks for benchmarks that the operator ignores, which its probes do not show. A reader's role
   * is enough for this.
   */
  Check benchmarks(Optional<String> chartNamespace) {
    Instant createdBefore = clock.instant().minus(PHASE_TIMEOUT);
    // They are listed untyped, since one that cannot be deserialized may be the cause.
    List<String> ignored =
        Paged.<GenericKubernetesResource>list(
                client.genericKubernetesResources(
                        ResourceDefinitionContext.fromResourceType(RdmaBenchmark.class))
                    ::list)
            .filter(
                benchmark ->
                    benchmark.get("status", "phase") == null && !benchmark.isMarkedForDeletion())
            .map(GenericKubernetesResource::getMetadata)
            .filter(
                metadata -> !Instant.parse(metadata.getCreationTimestamp()).isAfter(createdBefore))
            .map(ObjectMeta::getName)
            .toList();
    return ignored.isEmpty()
        ? Check.passed(BENCHMARKS, "None has been left without a phase.")
        : Check.failed(
            BENCHMARKS,
            "No operator acts: after %s there is still no phase on %s."
                .formatted(Times.format(PHASE_TIMEOUT), Words.list(ignored)),
            "If the operator is ready, its log says what holds it up: kubectl --namespace %1$s logs deployment/%2$s. Then restart it: kubectl --namespace %1$s rollout restart deployment/%2$s"
                .formatted(chartNamespace.orElse("rdmabench"), InstalledChart.OPERATOR));
  }
}
