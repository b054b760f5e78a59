package io.rdmabench.cli.doctor;

import io.fabric8.kubernetes.client.KubernetesClientException;
import java.net.HttpURLConnection;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One thing that a benchmark needs of a cluster.
 *
 * @param remedy absent if all is well
 */
public record Check(String name, State state, String message, @Nullable String remedy) {
  /** Only Failed keeps a benchmark from running. What could not be seen is Unknown. */
  public enum State {
    Passed,
    Warning,
    Unknown,
    Failed
  }

  static Check passed(String name, String message) {
    return new Check(name, State.Passed, message, null);
  }

  static Check failed(String name, String message, String remedy) {
    return new Check(name, State.Failed, message, remedy);
  }

  static Check warning(String name, String message, String remedy) {
    return new Check(name, State.Warning, message, remedy);
  }

  /** Runs a check, whose state is Unknown if the user lacks the rights for it. */
  static Check unknownIfForbidden(String name, Supplier<Check> check) {
    try {
      return check.get();
    } catch (KubernetesClientException e) {
      return unknown(name, e);
    }
  }

  static Check unknown(String name, KubernetesClientException failure) {
    if (failure.getCode() != HttpURLConnection.HTTP_FORBIDDEN) {
      throw failure;
    }
    return new Check(
        name, State.Unknown, failure.getStatus().getMessage(), "Run doctor as a user who may.");
  }
}
