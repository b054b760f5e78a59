package io.rdmabench.operator.retention;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.units.Times;
import io.rdmabench.model.store.Benchmarks;
import io.rdmabench.operator.kube.ApiCalls;
import io.rdmabench.operator.kube.BenchmarkCache;
import io.rdmabench.operator.kube.ScheduleCache;
import jakarta.inject.Singleton;
import java.net.HttpURLConnection;
import java.time.Instant;
import java.util.Optional;
import java.util.stream.Stream;

/** The rules for deleting a benchmark that has ended. */
@Singleton
public record Retention(
    KubernetesClient client, BenchmarkCache benchmarks, ScheduleCache schedules) {
  /** When its ttlAfterFinished runs out. */
  public static Optional<Instant> expiryOf(RdmaBenchmark ended) {
    return Optional.ofNullable(ended.specOrEmpty().ttlAfterFinished())
        .map(ttl -> Benchmarks.endOf(ended).plus(Times.parse(ttl.getStrVal())));
  }

  /**
   * Whether an open benchmark or a schedule names it as its baseline. Benchmarks that have ended do
   * not count, or each run of a schedule would keep all earlier ones.
   */
  public boolean isBaseline(RdmaBenchmark ended) {
    String name = ended.name();
    return Stream.concat(
            benchmarks.all().filter(Benchmarks::isOpen).map(RdmaBenchmark::specOrEmpty),
            schedules.all().map(schedule -> schedule.getSpec().template().specOrEmpty()))
        .anyMatch(spec -> spec.baseline() != null && name.equals(spec.baseline().name()));
  }

  /** Deletes this version only: not a new benchmark of its name, nor one whose TTL was raised. */
  public void delete(RdmaBenchmark ended) {
    ApiCalls.ignoring(
        HttpURLConnection.HTTP_CONFLICT,
        () -> client.resource(ended).lockResourceVersion().delete());
  }
}
