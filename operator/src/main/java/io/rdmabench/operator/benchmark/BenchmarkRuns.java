package io.rdmabench.operator.benchmark;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.model.store.Benchmarks;
import io.rdmabench.model.store.RunRef;
import io.rdmabench.operator.config.Leadership;
import io.rdmabench.operator.config.OperatorConfig;
import io.rdmabench.operator.health.NodeMarker;
import io.rdmabench.operator.kube.BenchmarkCache;
import io.rdmabench.operator.nodes.DevicePodIndex;
import io.rdmabench.operator.queue.RunQueue;
import io.rdmabench.operator.retention.TtlCleaner;
import io.rdmabench.operator.store.ChartNamespace;
import io.rdmabench.operator.store.RunObjects;
import io.rdmabench.operator.store.RunSummaries;
import jakarta.inject.Singleton;
import java.net.HttpURLConnection;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.eclipse.microprofile.config.inject.ConfigProperty;

/** Keeps a run for each open benchmark, and cleans up after those that have ended. */
@Singleton
public final class BenchmarkRuns {
  /** How soon a run notices what sends it no event: a node that becomes busy or free. */
  private static final Duration POLL_INTERVAL = Duration.ofSeconds(1);

  private final Function<RunObjects, BenchmarkRun> factory;
  private final Leadership leadership;
  private final BenchmarkCache benchmarks;
  private final DevicePodIndex devicePods;
  private final ChartNamespace namespace;
  private final RunSummaries summaries;
  private final TtlCleaner ttlCleaner;
  private final Map<String, BenchmarkRun> byUid = new ConcurrentHashMap<>();

  public BenchmarkRuns(
      @ConfigProperty(name = "quarkus.application.version") String version,
      OperatorConfig config,
      InstantSource clock,
      RunQueue queue,
      Leadership leadership,
      BenchmarkCache benchmarks,
      DevicePodIndex devicePods,
      ChartNamespace namespace,
      RunSummaries summaries,
      TtlCleaner ttlCleaner,
      NodeMarker marker) {
    factory =
        objects ->
            new BenchmarkRun(objects, config, clock, namespace, queue, devicePods, marker, version);
    this.leadership = leadership;
    this.benchmarks = benchmarks;
    this.devicePods = devicePods;
    this.namespace = namespace;
    this.summaries = summaries;
    this.ttlCleaner = ttlCleaner;
  }

  /** Does what is due for one benchmark, and returns when to do so again without an event. */
  public Optional<Duration> reconcile(
      RdmaBenchmark benchmark, Stream<Pod> runnerPods, Stream<ConfigMap> runnerStates) {
    if (!leadership.isLeading()) {
      return Optional.empty();
    }
    String uid = benchmark.getMetadata().getUid();
    List<Pod> pods = ownedBy(uid, runnerPods);
    forgetDeleted();
    if (!Benchmarks.isOpen(benchmark)) {
      return cleanUp(benchmark, pods);
    }
    try {
      if (benchmark.statusOrEmpty().phase() == null) {
        // This comes before all that may be slow or fail, so that a missing phase always means
        // that no operator is acting.
        String progress =
            devicePods.hasSynced()
                ? "Choosing its nodes."
                : "Waiting for the operator to list the cluster's pods.";
        runOf(benchmark).writeStatus(benchmark, progress);
      } else if (devicePods.hasSynced() && benchmarks.isCurrent()) {
        // With stale caches, the runners would seem silent.
        runOf(benchmark).reconcile(benchmark, pods, ownedBy(uid, runnerStates));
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

  private BenchmarkRun runOf(RdmaBenchmark benchmark) {
    RunObjects objects = namespace.objectsOf(benchmark);
    return byUid.computeIfAbsent(objects.run().uid(), _ -> factory.apply(objects));
  }

  /** The runners are removed only now that the verdict is stored. */
  private Optional<Duration> cleanUp(RdmaBenchmark ended, List<Pod> pods) {
    String uid = ended.getMetadata().getUid();
    if (byUid.containsKey(uid) || pods.stream().anyMatch(pod -> !pod.isMarkedForDeletion())) {
      namespace.objectsOf(ended).removeRunners();
      byUid.remove(uid);
    }
    if (ended.isMarkedForDeletion()) {
      return Optional.empty();
    }
    // This fills the cache from which the metrics are served.
    summaries.of(ended);
    return ttlCleaner.deleteIfExpired(ended);
  }

  private void forgetDeleted() {
    Set<String> uids = benchmarks.uids();
    byUid.keySet().retainAll(uids);
    summaries.retainOnly(uids);
    ttlCleaner.retainOnly(uids);
  }

  /** The SDK matches by name, and so includes what is left of an earlier benchmark of that name. */
  private static <T extends HasMetadata> List<T> ownedBy(String uid, Stream<T> objects) {
    return objects
        .filter(object -> uid.equals(object.getMetadata().getLabels().get(RunRef.RUN_LABEL)))
        .toList();
  }
}
