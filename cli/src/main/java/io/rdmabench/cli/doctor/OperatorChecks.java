package io.rdmabench.cli.doctor;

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
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Whether there is one operator, and whether it acts. */
public record OperatorChecks(
    KubernetesClient client, Optional<String> namespace, InstantSource clock) {
  static final String OPERATOR = "Operator";
  static final String BENCHMARKS = "Benchmarks";

  /** A phase is the first thing that an operator writes. After this long, submit points here. */
  public static final Duration PHASE_TIMEOUT = Duration.ofSeconds(30);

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

  /** Its probes can pass while it does nothing. This needs no right but a reader's. */
  Check benchmarks(Optional<String> home) {
    Instant madeBy = clock.instant().minus(PHASE_TIMEOUT);
    // Untyped, since a benchmark that cannot be read may be the very cause.
    List<String> ignored =
        Paged.<GenericKubernetesResource>list(
                client.genericKubernetesResources(
                        ResourceDefinitionContext.fromResourceType(RdmaBenchmark.class))
                    ::list)
            .filter(
                benchmark ->
                    benchmark.get("status", "phase") == null && !benchmark.isMarkedForDeletion())
            .map(GenericKubernetesResource::getMetadata)
            .filter(metadata -> !Instant.parse(metadata.getCreationTimestamp()).isAfter(madeBy))
            .map(ObjectMeta::getName)
            .toList();
    return ignored.isEmpty()
        ? Check.passed(BENCHMARKS, "None has been left without a phase.")
        : Check.failed(
            BENCHMARKS,
            "No operator acts: after %s there is still no phase on %s."
                .formatted(Times.format(PHASE_TIMEOUT), Words.list(ignored)),
            "If the operator is ready, its log says what holds it up: kubectl --namespace %1$s logs deployment/%2$s. Then restart it: kubectl --namespace %1$s rollout restart deployment/%2$s"
                .formatted(home.orElse("rdmabench"), InstalledChart.OPERATOR));
  }
}
