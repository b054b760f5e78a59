package io.rdmabench.operator.retention;

import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.model.store.Benchmarks;
import io.rdmabench.operator.kube.EventRecorder;
import io.rdmabench.operator.nodes.SyncStatus;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Carries out ttlAfterFinished, except for the runs of a schedule, which prunes its own. */
@Singleton
public final class TtlCleaner {
  private static final Duration RECHECK_INTERVAL = Duration.ofSeconds(5);

  private final Retention retention;
  private final SyncStatus sync;
  private final EventRecorder events;
  private final InstantSource clock;
  private final Set<String> warnedUids = ConcurrentHashMap.newKeySet();

  public TtlCleaner(
      Retention retention, SyncStatus sync, EventRecorder events, InstantSource clock) {
    this.retention = retention;
    this.sync = sync;
    this.events = events;
    this.clock = clock;
  }

  /** Returns when to check again, if the benchmark has a time to live. */
  public Optional<Duration> deleteIfExpired(RdmaBenchmark ended) {
    Optional<Instant> expiry = Retention.expiryOf(ended);
    if (expiry.isEmpty() || Benchmarks.scheduleOf(ended).isPresent()) {
      return Optional.empty();
    }
    if (GitOps.wouldRestore(ended.getMetadata())) {
      if (warnedUids.add(ended.getMetadata().getUid())) {
        events.warning(
            ended,
            "TtlIgnored",
            "Argo CD or Flux would create it again, and so run it for ever. Remove it from Git,"
                + " or use an RdmaBenchmarkSchedule.");
      }
      return Optional.empty();
    }
    Duration left = Duration.between(clock.instant(), expiry.get());
    if (left.isPositive()) {
      return Optional.of(left);
    } else if (sync.isInSync() && !retention.isBaseline(ended)) {
      retention.delete(ended);
    }
    return Optional.of(RECHECK_INTERVAL);
  }

  public void retainOnly(Set<String> uids) {
    warnedUids.retainAll(uids);
  }
}
