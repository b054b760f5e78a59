package io.rdmabench.operator.store;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodList;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.FilterWatchListDeletable;
import io.fabric8.kubernetes.client.dsl.PodResource;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.status.BenchmarkStatus;
import io.rdmabench.model.protocol.Assignment;
import io.rdmabench.model.store.Benchmarks;
import io.rdmabench.model.store.Chunk;
import io.rdmabench.model.store.RunRef;
import io.rdmabench.model.store.RunRef.Role;
import io.rdmabench.model.store.StoredRun;
import io.rdmabench.operator.kube.ApiCalls;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;

/** A run's objects in the chart's namespace. They are deleted with the benchmark that owns them. */
public record RunObjects(KubernetesClient client, RunRef run) {
  public static final String TOKEN_KEY = "token";

  public StoredRun stored() {
    return new StoredRun(run, client.configMaps().inNamespace(run.namespace())::list);
  }

  /** Asks the API server whether the benchmark is still open, since the cache may be stale. */
  public boolean isBenchmarkOpen() {
    RdmaBenchmark live = client.resources(RdmaBenchmark.class).withName(run.benchmark()).get();
    return live != null && live.getMetadata().getUid().equals(run.uid()) && Benchmarks.isOpen(live);
  }

  public void storeAssignments(List<Assignment> shards) {
    ApiCalls.callEach(
        IntStream.range(0, shards.size()).boxed().toList(),
        shard -> store(Chunk.of(shards.get(shard)), Role.ASSIGNMENT, shard));
  }

  /** Stores documents in as many ConfigMaps as they need. */
  public void storeAll(Role role, List<?> documents) {
    List<Chunk> chunks = Chunk.pack(documents);
    for (int i = 0; i < chunks.size(); i++) {
      store(chunks.get(i), role, i);
    }
  }

  List<Chunk> chunks(Role role) {
    return stored().configMaps(role).map(Chunk::in).toList();
  }

  public BenchmarkStatus.ResultsRef resultsRef() {
    return new BenchmarkStatus.ResultsRef(run.namespace(), run.labelSelector(Role.RESULTS));
  }

  /** Creates the token by which the runners know each other. The operator never reads it back. */
  public void createToken() {
    byte[] random = new byte[32];
    new SecureRandom().nextBytes(random);
    createIfAbsent(
        new SecretBuilder()
            .withMetadata(run.metadata(Role.TOKEN, run.name(Role.TOKEN)))
            .withImmutable(true)
            .addToStringData(TOKEN_KEY, HexFormat.of().formatHex(random))
            .build());
  }

  public void createIfAbsent(HasMetadata object) {
    try {
      client.resource(object).create();
    } catch (KubernetesClientException e) {
      // The status code does not tell: a race for a quota is a conflict too, and creates nothing.
      if (e.getStatus() == null || !"AlreadyExists".equals(e.getStatus().getReason())) {
        throw e;
      }
    }
  }

  /** Selects one pod for deletion. The operator may delete only collections of pods. */
  public FilterWatchListDeletable<Pod, PodList, PodResource> select(Pod pod) {
    return client
        .pods()
        .inNamespace(run.namespace())
        .withField("metadata.name", pod.getMetadata().getName());
  }

  /**
   * Removes what only a running benchmark needs. The pods go last, since they are how an
   * interrupted removal is noticed.
   */
  public void removeRunners() {
    String namespace = run.namespace();
    client.secrets().inNamespace(namespace).withName(run.name(Role.TOKEN)).delete();
    client.configMaps().inNamespace(namespace).withLabels(run.labels(Role.ASSIGNMENT)).delete();
    client.pods().inNamespace(namespace).withLabels(run.labels(Role.RUNNER)).delete();
  }

  private void store(Chunk chunk, Role role, int number) {
    client
        .resource(chunk.toConfigMap(run.metadata(role, run.name(role, number))))
        .patch(ApiCalls.APPLY);
  }
}
