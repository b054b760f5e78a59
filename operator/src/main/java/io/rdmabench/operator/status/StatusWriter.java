package io.rdmabench.operator.status;

import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.status.BenchmarkStatus;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.store.RunRef;
import io.rdmabench.operator.kube.ApiCalls;
import io.rdmabench.operator.kube.EventRecorder;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import org.jspecify.annotations.Nullable;

/**
 * Writes the operator's own fields of the status, and an Event for each phase. It uses server-side
 * apply, since the SDK's status patch would lose what runners wrote meanwhile.
 */
public final class StatusWriter {
  /** On a large cluster the progress changes far more often than anybody could read it. */
  private static final Duration MIN_WRITE_INTERVAL = Duration.ofSeconds(1);

  private final KubernetesClient client;
  private final InstantSource clock;
  private final RunRef run;
  private @Nullable BenchmarkStatus written;
  private Instant writtenAt = Instant.EPOCH;

  public StatusWriter(KubernetesClient client, InstantSource clock, RunRef run) {
    this.client = client;
    this.clock = clock;
    this.run = run;
  }

  public void write(RdmaBenchmark benchmark, BenchmarkStatus status) {
    Phase before = (written != null ? written : benchmark.statusOrEmpty()).phase();
    Phase phase = requireNonNull(status.phase());
    boolean tooSoon = clock.instant().isBefore(writtenAt.plus(MIN_WRITE_INTERVAL));
    if (phase == before && (phase.isFinal() || status.equals(written) || tooSoon)) {
      return;
    }
    RdmaBenchmark patch = run.statusPatch(status);
    if (written == null) {
      // After a restart the cache may be behind what the last operator wrote. Later writes carry no
      // version, or the runners' writes would keep making them conflict.
      patch.getMetadata().setResourceVersion(benchmark.getMetadata().getResourceVersion());
    }
    client.resource(patch).subresource("status").patch(ApiCalls.APPLY);
    written = status;
    writtenAt = clock.instant();
    if (phase != before) {
      var events = new EventRecorder(client, clock);
      if (phase == Phase.Failed || phase == Phase.Error) {
        events.warning(benchmark, phase.name(), requireNonNull(status.message()));
      } else {
        events.normal(benchmark, phase.name(), requireNonNull(status.message()));
      }
    }
  }
}
