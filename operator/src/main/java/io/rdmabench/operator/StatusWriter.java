package io.rdmabench.operator;

import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.api.model.EventBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.report.Phase;
import io.rdmabench.crds.run.RunRef;
import io.rdmabench.crds.status.BenchmarkStatus;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Writes the operator's own fields of the status, and an Event for each phase. It applies them
 * itself: the SDK's patch would lose what runners wrote meanwhile.
 */
final class StatusWriter {
  private static final Logger LOG = Logger.getLogger(StatusWriter.class);

  /** On a large cluster the progress changes far more often than anybody could read it. */
  private static final Duration SHORTEST_INTERVAL = Duration.ofSeconds(1);

  /** Where Kubernetes keeps the events of objects that have no namespace. */
  private static final String EVENT_NAMESPACE = "default";

  private final KubernetesClient client;
  private final RunRef run;
  private @Nullable BenchmarkStatus written;
  private Instant writtenAt = Instant.EPOCH;

  StatusWriter(KubernetesClient client, RunRef run) {
    this.client = client;
    this.run = run;
  }

  void write(RdmaBenchmark benchmark, BenchmarkStatus status) {
    Phase before = (written != null ? written : benchmark.statusOrEmpty()).phase();
    Phase phase = requireNonNull(status.phase());
    if (phase == before
        && (phase.isFinal()
            || status.equals(written)
            || Instant.now().isBefore(writtenAt.plus(SHORTEST_INTERVAL)))) {
      return;
    }
    RdmaBenchmark patch = RdmaBenchmark.statusPatch(run, status);
    if (written == null) {
      // After a restart the cache may be behind what the last operator wrote. Later writes carry no
      // version, or busy runners would starve them.
      patch.getMetadata().setResourceVersion(benchmark.getMetadata().getResourceVersion());
    }
    client.resource(patch).subresource("status").patch(RunObjects.APPLY);
    written = status;
    writtenAt = Instant.now();
    if (phase != before) {
      announce(phase, requireNonNull(status.message()));
    }
  }

  private void announce(Phase phase, String message) {
    LOG.infof("%s is %s: %s", run.benchmark(), phase, message);
    String now = writtenAt.truncatedTo(ChronoUnit.SECONDS).toString();
    try {
      client
          .resource(
              new EventBuilder()
                  .withNewMetadata()
                  .withGenerateName("rdmabench-")
                  .withNamespace(EVENT_NAMESPACE)
                  .endMetadata()
                  .withNewInvolvedObject()
                  .withApiVersion(RdmaBenchmark.API_VERSION)
                  .withKind(RdmaBenchmark.KIND)
                  .withName(run.benchmark())
                  .withUid(run.uid())
                  .endInvolvedObject()
                  .withType(phase == Phase.Failed || phase == Phase.Error ? "Warning" : "Normal")
                  .withReason(phase.name())
                  .withMessage(message)
                  .withNewSource()
                  .withComponent("rdmabench")
                  .endSource()
                  .withCount(1)
                  .withFirstTimestamp(now)
                  .withLastTimestamp(now)
                  .build())
          .create();
    } catch (KubernetesClientException e) {
      LOG.warnf("No event could be recorded for %s: %s", run.benchmark(), e.getMessage());
    }
  }
}
