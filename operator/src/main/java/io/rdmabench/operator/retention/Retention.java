package io.rdmabench.operator.retention;

import io.fabric8.kubernetes.client.KubernetesClientException;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.units.Times;
import io.rdmabench.operator.Cluster;
import io.rdmabench.operator.kube.BenchmarkCache;
import java.net.HttpURLConnection;
import java.time.Instant;
import java.util.Optional;
import java.util.stream.Stream;

/** When a benchmark that has ended may be deleted. */
public record Retention(Cluster cluster) {
  /** When its ttlAfterFinished runs out. */
  public static Optional<Instant> expiryOf(RdmaBenchmark ended) {
    return Optional.ofNullable(ended.specOrEmpty().ttlAfterFinished())
        .map(ttl -> BenchmarkCache.endOf(ended).plus(Times.parse(ttl.getStrVal())));
  }

  /**
   * Whether a run to come needs it. One that has ended holds nothing, or each run of a schedule
   * would hold all before it.
   */
  public boolean isBaseline(RdmaBenchmark ended) {
    return Stream.concat(
            cluster
                .benchmarks()
                .all()
                .filter(BenchmarkCache::isOpen)
                .map(RdmaBenchmark::specOrEmpty),
            cluster.schedules().all().map(schedule -> schedule.getSpec().template().specOrEmpty()))
        .anyMatch(
            spec ->
                spec.baseline() != null
                    && BenchmarkCache.nameOf(ended).equals(spec.baseline().name()));
  }

  /**
   * Deletes it only as it was seen: not a new one of its name, nor one whose ttlAfterFinished was
   * just raised.
   */
  public void delete(RdmaBenchmark ended) {
    try {
      cluster.client().resource(ended).lockResourceVersion().delete();
    } catch (KubernetesClientException e) {
      if (e.getCode() != HttpURLConnection.HTTP_CONFLICT) {
        throw e;
      }
    }
  }
}
