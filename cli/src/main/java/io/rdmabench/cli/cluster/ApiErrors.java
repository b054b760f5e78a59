package io.rdmabench.cli.cluster;

import com.fasterxml.jackson.databind.JsonMappingException;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** Turns the Kubernetes client's exceptions into messages with a remedy. */
public final class ApiErrors {
  private ApiErrors() {}

  /** Whether the API server gave no answer, or one that may be different in a moment. */
  static boolean isTransient(KubernetesClientException failure) {
    return failure.getCode() <= 0 || failure.getCode() == 429 || failure.getCode() >= 500;
  }

  public static String explain(KubernetesClientException failure) {
    String answer =
        failure.getStatus() == null ? "" : String.valueOf(failure.getStatus().getMessage());
    return switch (failure.getCode()) {
      case 401 ->
          "The cluster does not accept your credentials. Log in again, or check --context and"
              + " --kubeconfig.";
      case 403 ->
          "The cluster refused: %s. Ask to be listed in the chart's access.readers, or to start benchmarks, in access.submitters."
              .formatted(answer);
      case 404 ->
          failure.getStatus() != null
                  && failure.getStatus().getDetails() != null
                  && failure.getStatus().getDetails().getName() != null
              ? "The cluster answered: %s.".formatted(answer)
              : "The cluster does not know RdmaBenchmarks. Check --context, or install the chart;"
                  + " kubectl rdmabench doctor says what is missing.";
      default ->
          failure.getCode() > 0
              ? "The cluster answered %d: %s".formatted(failure.getCode(), answer)
              : explainNoAnswer(failure);
    };
  }

  private static String explainNoAnswer(KubernetesClientException failure) {
    List<Throwable> causes =
        Stream.iterate((Throwable) failure, Objects::nonNull, Throwable::getCause).toList();
    if (causes.stream().anyMatch(JsonMappingException.class::isInstance)) {
      return "The cluster's answer holds a value that this rdmabench does not know. If the chart is"
          + " of a newer version, upgrade rdmabench.";
    }
    String why =
        causes.reversed().stream()
            .limit(causes.size() - 1L)
            .map(Throwable::getMessage)
            .filter(Objects::nonNull)
            .findFirst()
            .orElse("the connection failed");
    return "The cluster's API server cannot be reached: %s. Check --context and --kubeconfig, and whether kubectl cluster-info works."
        .formatted(why);
  }
}
