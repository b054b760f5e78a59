package io.rdmabench.operator.store;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.status.BenchmarkStatus;
import io.rdmabench.model.protocol.Assignment;
import io.rdmabench.model.store.Chunk;
import io.rdmabench.model.store.RunRef;
import io.rdmabench.model.store.RunRef.Role;
import io.rdmabench.model.store.StoredRun;
import io.rdmabench.operator.kube.ApiCalls;
import io.rdmabench.operator.kube.BenchmarkCache;
import java.net.HttpURLConnection;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** A run's objects in the chart's namespace. All are owned by its benchmark, and go with it. */
public record RunObjects(KubernetesClient client, RunRef run) {
  public static final PatchContext APPLY =
      new PatchContext.Builder()
          .withPatchType(PatchType.SERVER_SIDE_APPLY)
          .withFieldManager("rdmabench-operator")
          .withForce(true)
          .build();
  public static final String TOKEN_KEY = "token";

  /** Bad request, forbidden, too large and invalid. */
  private static final Set<Integer> REFUSALS = Set.of(400, 403, 413, 422);

  /** Whether the API server has said no, and would say so again. */
  public static boolean isRefusal(KubernetesClientException failure) {
    return failure.getStatus() != null
        && REFUSALS.contains(failure.getCode())
        && !String.valueOf(failure.getStatus().getMessage())
            .contains("not yet ready to handle request");
  }

  /** Whether it answered with an error of its own, as it does while a webhook is down. */
  public static boolean isServerError(KubernetesClientException failure) {
    return failure.getStatus() != null
        && failure.getCode() == HttpURLConnection.HTTP_INTERNAL_ERROR;
  }

  public StoredRun stored() {
    return new StoredRun(client, run);
  }

  /** Asks the API server, since a cache that has been cut off knows no better. */
  public boolean isOpen() {
    RdmaBenchmark live = client.resources(RdmaBenchmark.class).withName(run.benchmark()).get();
    return live != null
        && live.getMetadata().getUid().equals(run.uid())
        && BenchmarkCache.isOpen(live);
  }

  public void publish(List<Assignment> shards) {
    ApiCalls.callEach(
        IntStream.range(0, shards.size()).boxed().toList(),
        shard ->
            store(Chunk.of(shards.get(shard)), Role.ASSIGNMENT, run.name(Role.ASSIGNMENT, shard)));
  }

  public void storeAll(Role role, List<?> documents) {
    List<Chunk> chunks = Chunk.append(List.of(), documents);
    IntStream.range(0, documents.isEmpty() ? 0 : chunks.size())
        .forEach(i -> store(chunks.get(i), role, run.name(role, i)));
  }

  List<Chunk> chunks(Role role) {
    return stored().configMaps(role).map(Chunk::in).toList();
  }

  public BenchmarkStatus.ResultsRef resultsRef() {
    return new BenchmarkStatus.ResultsRef(
        run.namespace(),
        "%s=%s,%s=%s"
            .formatted(RunRef.RUN_LABEL, run.uid(), RunRef.ROLE_LABEL, Role.RESULTS.label()));
  }

  /** The operator never reads it back, and so needs no right to read secrets. */
  public void createToken() {
    byte[] random = new byte[32];
    new SecureRandom().nextBytes(random);
    createOnce(
        new SecretBuilder()
            .withMetadata(run.metadata(Role.TOKEN, run.name(Role.TOKEN)))
            .withImmutable(true)
            .addToStringData(TOKEN_KEY, HexFormat.of().formatHex(random))
            .build());
  }

  public void createOnce(HasMetadata object) {
    try {
      client.resource(object).create();
    } catch (KubernetesClientException e) {
      // A quota that several requests race for is a conflict too, and then nothing was made.
      if (e.getStatus() == null || !"AlreadyExists".equals(e.getStatus().getReason())) {
        throw e;
      }
    }
  }

  /** With little grace, for a runner that heeds no signal. */
  public void kill(Pod runner) {
    client
        .pods()
        .inNamespace(run.namespace())
        .withField("metadata.name", runner.getMetadata().getName())
        .withGracePeriod(1)
        .delete();
  }

  /**
   * Removes what only a running benchmark needs. The pods go last, since they are how an
   * interrupted removal is noticed.
   */
  public void removeRunners() {
    client.secrets().inNamespace(run.namespace()).withName(run.name(Role.TOKEN)).delete();
    client
        .configMaps()
        .inNamespace(run.namespace())
        .withLabels(stored().labels(Role.ASSIGNMENT))
        .delete();
    client.pods().inNamespace(run.namespace()).withLabels(stored().labels(Role.RUNNER)).delete();
  }

  private void store(Chunk chunk, Role role, String name) {
    client.resource(chunk.toConfigMap(run.metadata(role, name))).patch(APPLY);
  }
}
