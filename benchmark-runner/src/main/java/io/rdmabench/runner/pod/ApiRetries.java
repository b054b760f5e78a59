package io.rdmabench.runner.pod;

import io.fabric8.kubernetes.client.KubernetesClientException;
import io.rdmabench.runner.RunnerClock;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Set;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** Retries a request to the API server, so that a run survives a restart of that server. */
record ApiRetries(RunnerClock clock) {
  private static final Duration MAX_OUTAGE = Duration.ofMinutes(5);

  /**
   * Unauthorized, forbidden and not found. An API server that has just started returns these until
   * it has loaded its service accounts, roles and policies.
   */
  private static final Set<Integer> WHILE_STARTING = Set.of(401, 403, 404);

  private static final int MAX_REFUSALS = 60;
  private static final Duration DELAY = Duration.ofSeconds(1);

  <T> T call(Supplier<T> request) {
    Instant deadline = clock.instant().plus(MAX_OUTAGE);
    int refusals = 0;
    while (true) {
      try {
        return request.get();
      } catch (KubernetesClientException e) {
        boolean again =
            WHILE_STARTING.contains(e.getCode())
                ? refusals++ < MAX_REFUSALS
                : isOutage(e) && clock.instant().isBefore(deadline);
        if (!again || Thread.currentThread().isInterrupted()) {
          throw e;
        }
        clock.sleep(DELAY);
      }
    }
  }

  private static boolean isOutage(KubernetesClientException failure) {
    return failure.getCode() == 429
        || failure.getCode() >= 500
        || ExceptionUtils.indexOfType(failure, IOException.class) >= 0
        || ExceptionUtils.indexOfType(failure, TimeoutException.class) >= 0;
  }
}
