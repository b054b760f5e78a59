package io.rdmabench.operator.kube;

import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.net.HttpURLConnection;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Gatherers;

/** Helpers for calls to the API server: making many of them, and telling their errors apart. */
public final class ApiCalls {
  /** Server-side apply, as the operator's field manager. */
  public static final PatchContext APPLY =
      new PatchContext.Builder()
          .withPatchType(PatchType.SERVER_SIDE_APPLY)
          .withFieldManager("rdmabench-operator")
          .withForce(true)
          .build();

  /** Bad request, forbidden, too large and invalid. */
  private static final Set<Integer> REFUSAL_CODES = Set.of(400, 403, 413, 422);

  private static final int MAX_CONCURRENT_CALLS = 8;

  private ApiCalls() {}

  /** Whether the API server has rejected the request, and would do so again. */
  public static boolean isRefusal(KubernetesClientException failure) {
    return failure.getStatus() != null
        && REFUSAL_CODES.contains(failure.getCode())
        && !String.valueOf(failure.getStatus().getMessage())
            .contains("not yet ready to handle request");
  }

  /** Returns the message of a refusal, and throws any other failure. */
  public static String refusalOrThrow(KubernetesClientException failure) {
    if (!isRefusal(failure)) {
      throw failure;
    }
    return failure.getStatus().getMessage();
  }

  /** Whether the API server answered with an internal error, as it does while a webhook is down. */
  public static boolean isServerError(KubernetesClientException failure) {
    return failure.getStatus() != null
        && failure.getCode() == HttpURLConnection.HTTP_INTERNAL_ERROR;
  }

  /** Makes a call, for which a failure with this HTTP status is as good as success. */
  public static void ignoring(int httpStatus, Runnable call) {
    try {
      call.run();
    } catch (KubernetesClientException e) {
      if (e.getCode() != httpStatus) {
        throw e;
      }
    }
  }

  /** Makes one call for each item, a few at a time. */
  public static <T, R> List<R> mapEach(Collection<T> items, Function<T, R> call) {
    return items.stream().gather(Gatherers.mapConcurrent(MAX_CONCURRENT_CALLS, call)).toList();
  }

  public static <T> void callEach(Collection<T> items, Consumer<T> call) {
    var _ =
        mapEach(
            items,
            item -> {
              call.accept(item);
              return item;
            });
  }
}
