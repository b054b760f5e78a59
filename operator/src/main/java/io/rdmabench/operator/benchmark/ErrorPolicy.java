package io.rdmabench.operator.benchmark;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.client.KubernetesClientException;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.store.RunRef;
import io.rdmabench.operator.kube.ApiCalls;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Decides when repeated errors end a run. A run that retried for ever would hold its nodes and the
 * queue, and tell nobody why.
 */
final class ErrorPolicy {
  private static final Logger LOG = Logger.getLogger(ErrorPolicy.class);

  /** Every error is retried this long, since a starting API server refuses all requests. */
  private static final Duration MIN_RETRY_TIME = Duration.ofSeconds(20);

  /** How long server errors are retried for a queued run, which has no deadline yet. */
  private static final Duration RETRY_TIME_IN_QUEUE = Duration.ofMinutes(5);

  private final InstantSource clock;
  private final RunRef run;
  private @Nullable Instant failingSince;

  ErrorPolicy(InstantSource clock, RunRef run) {
    this.clock = clock;
    this.run = run;
  }

  void reset() {
    failingSince = null;
  }

  /**
   * An API server that does not answer never ends a run. One that answers with an internal error
   * ends it at its deadline, or when it is cancelled. Any other error ends it after the shortest
   * retry time.
   */
  boolean endsRun(RuntimeException error, @Nullable Instant deadline, boolean cancelled) {
    boolean serverError = false;
    if (error instanceof KubernetesClientException failure && !ApiCalls.isRefusal(failure)) {
      serverError = ApiCalls.isServerError(failure);
      if (!serverError) {
        return false;
      }
    }
    Instant now = clock.instant();
    if (failingSince == null) {
      failingSince = now;
      LOG.warnf(error, "%s is held up", run.benchmark());
    }
    boolean overdue =
        now.isAfter(requireNonNullElse(deadline, failingSince.plus(RETRY_TIME_IN_QUEUE)));
    return now.isAfter(failingSince.plus(MIN_RETRY_TIME)) && (!serverError || cancelled || overdue);
  }

  static Finding aborted(RunRef run, String task, RuntimeException error) {
    String cause = requireNonNullElse(error.getMessage(), error.toString());
    return Reason.Aborted.about(
        Subject.RUN,
        "The operator could not %s: %s".formatted(task, cause.lines().findFirst().orElse("")),
        "Its log has the details: kubectl logs --namespace %s deployment/rdmabench-operator"
            .formatted(run.namespace()));
  }
}
