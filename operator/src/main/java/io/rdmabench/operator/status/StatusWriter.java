package io.rdmabench.operator.status;

import static java.util.Objects.requireNonNull;

import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.status.BenchmarkStatus;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.store.RunRef;
import io.rdmabench.operator.Cluster;
import io.rdmabench.operator.store.RunObjects;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Writes the operator's own fields of the status, and an Event for each phase. It applies them
 * itself: the SDK's patch would lose what runners wrote meanwhile.
 */
public final class StatusWriter {
  /** On a large cluster the progress changes far more often than anybody could read it. */
  private static final Duration SHORTEST_INTERVAL = Duration.ofSeconds(1);

  private final Cluster cluster;
  private final RunRef run;
  private @Nullable BenchmarkStatus written;
  private Instant writtenAt = Instant.EPOCH;

  public StatusWriter(Cluster cluster, RunRef run) {
    this.cluster = cluster;
    this.run = run;
  }

  public void write(RdmaBenchmark benchmark, BenchmarkStatus status) {
    Phase before = (written != null ? written : benchmark.statusOrEmpty()).phase();
    Phase phase = requireNonNull(status.phase());
    if (phase == before
        && (phase.isFinal()
            || status.equals(written)
            || cluster.clock().instant().isBefore(writtenAt.plus(SHORTEST_INTERVAL)))) {
      return;
    }
    RdmaBenchmark patch = run.statusPatch(status);
    if (written == null) {
      // After a restart the cache may be behind what the last operator wrote. Later writes carry no
      // version, or busy runners would starve them.
      patch.getMetadata().setResourceVersion(benchmark.getMetadata().getResourceVersion());
    }
    cluster.client().resource(patch).subresource("status").patch(RunObjects.APPLY);
    written = status;
    writtenAt = cluster.clock().instant();
    if (phase != before) {
      var events = cluster.eventsOf(benchmark);
      if (phase == Phase.Failed || phase == Phase.Error) {
        events.warning(phase.name(), requireNonNull(status.message()));
      } else {
        events.normal(phase.name(), requireNonNull(status.message()));
      }
    }
  }
}
