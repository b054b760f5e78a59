package io.rdmabench.operator.benchmark;

import static java.util.stream.Collectors.toSet;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.model.store.RunRef;
import io.rdmabench.operator.Cluster;
import io.rdmabench.operator.kube.BenchmarkCache;
import io.rdmabench.operator.retention.TtlCleaner;
import io.rdmabench.operator.store.RunObjects;
import java.net.HttpURLConnection;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Keeps a run for each open benchmark, and tidies up after those that have ended. */
public final class BenchmarkRuns {
  /** How soon a run notices what sends it no event: a node that becomes busy or free. */
  private static final Duration POLL_INTERVAL = Duration.ofSeconds(1);

  private final Cluster cluster;
  private final TtlCleaner expiry;
  private final Map<String, BenchmarkRun> byUid = new ConcurrentHashMap<>();

  public BenchmarkRuns(Cluster cluster) {
    this.cluster = cluster;
    expiry = new TtlCleaner(cluster);
  }

  /** Does what is due for one benchmark, and says when to look again without an event. */
  public Optional<Duration> reconcile(
      RdmaBenchmark benchmark, Stream<Pod> runnerPods, Stream<ConfigMap> runnerStates) {
    if (!cluster.isLeading()) {
      return Optional.empty();
    }
    RunRef ref = cluster.refOf(benchmark);
    List<Pod> pods = owned(ref, runnerPods);
    forgetDeleted();
    if (!BenchmarkCache.isOpen(benchmark)) {
      return tidyUp(benchmark, ref, pods);
    }
    try {
      if (benchmark.statusOrEmpty().phase() == null) {
        runOf(ref).acknowledge(benchmark);
      } else if (cluster.tenants().hasSynced() && cluster.benchmarks().isCurrent()) {
        // With the API server away, runners would seem silent.
        runOf(ref).advance(benchmark, pods, owned(ref, runnerStates));
      }
    } catch (KubernetesClientException e) {
      // A runner has written its entry since this version was read, or the benchmark is gone.
      if (e.getCode() != HttpURLConnection.HTTP_CONFLICT
          && e.getCode() != HttpURLConnection.HTTP_NOT_FOUND) {
        throw e;
      }
    }
    return Optional.of(POLL_INTERVAL);
  }

  private BenchmarkRun runOf(RunRef ref) {
    return byUid.computeIfAbsent(ref.uid(), _ -> new BenchmarkRun(cluster, ref));
  }

  /** The runners go only now, when the verdict is stored. */
  private Optional<Duration> tidyUp(RdmaBenchmark ended, RunRef ref, List<Pod> pods) {
    if (byUid.containsKey(ref.uid()) || pods.stream().anyMatch(pod -> !pod.isMarkedForDeletion())) {
      new RunObjects(cluster.client(), ref).removeRunners();
      byUid.remove(ref.uid());
    }
    if (ended.isMarkedForDeletion()) {
      return Optional.empty();
    }
    cluster.digests().of(ended);
    return expiry.deleteIfExpired(ended);
  }

  private void forgetDeleted() {
    Set<String> uids =
        cluster.benchmarks().all().map(any -> any.getMetadata().getUid()).collect(toSet());
    byUid.keySet().retainAll(uids);
    cluster.digests().retainOnly(uids);
    expiry.keepOnly(uids);
  }

  /**
   * The SDK goes by name, and an earlier benchmark of this name may have left objects that are
   * still being removed.
   */
  private static <T extends HasMetadata> List<T> owned(RunRef ref, Stream<T> objects) {
    return objects
        .filter(object -> ref.uid().equals(object.getMetadata().getLabels().get(RunRef.RUN_LABEL)))
        .toList();
  }
}
