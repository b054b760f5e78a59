package io.rdmabench.operator.retention;

import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.operator.Cluster;
import io.rdmabench.operator.kube.BenchmarkCache;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Carries out ttlAfterFinished, except for the runs of a schedule, which prunes its own. */
public final class TtlCleaner {
  private static final Duration HELD_INTERVAL = Duration.ofSeconds(5);

  private final Cluster cluster;
  private final Set<String> warned = ConcurrentHashMap.newKeySet();

  public TtlCleaner(Cluster cluster) {
    this.cluster = cluster;
  }

  /** Deletes it if its time is up, or says when to look again. */
  public Optional<Duration> deleteIfExpired(RdmaBenchmark ended) {
    Optional<Instant> expiry = Retention.expiryOf(ended);
    if (expiry.isEmpty() || BenchmarkCache.scheduleOf(ended).isPresent()) {
      return Optional.empty();
    }
    if (GitOps.wouldRestore(ended.getMetadata())) {
      if (warned.add(ended.getMetadata().getUid())) {
        cluster
            .eventsOf(ended)
            .warning(
                "TtlIgnored",
                "Argo CD or Flux would create it again, and so run it for ever. Remove it from Git,"
                    + " or use an RdmaBenchmarkSchedule.");
      }
      return Optional.empty();
    }
    Duration left = Duration.between(cluster.clock().instant(), expiry.get());
    var retention = new Retention(cluster);
    if (left.isPositive()) {
      return Optional.of(left);
    } else if (cluster.isKnown() && !retention.isBaseline(ended)) {
      retention.delete(ended);
    }
    return Optional.of(HELD_INTERVAL);
  }

  public void keepOnly(Set<String> uids) {
    warned.retainAll(uids);
  }
}
