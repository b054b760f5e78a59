package io.rdmabench.operator;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.rdmabench.crds.encoding.Chunk;
import io.rdmabench.crds.report.Finding;
import io.rdmabench.crds.report.Outcome;
import io.rdmabench.crds.run.Assignment;
import io.rdmabench.crds.run.Ledger;
import io.rdmabench.crds.run.RunRef;
import io.rdmabench.crds.run.RunRef.Role;
import io.rdmabench.crds.status.BenchmarkStatus;
import java.net.HttpURLConnection;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A run's objects in the chart's namespace. All are owned by its benchmark, and go with it. */
record RunObjects(KubernetesClient client, RunRef run) {
  static final PatchContext APPLY =
      new PatchContext.Builder()
          .withPatchType(PatchType.SERVER_SIDE_APPLY)
          .withFieldManager("rdmabench-operator")
          .withForce(true)
          .build();
  static final String TOKEN_KEY = "token";

  /** Bad request, forbidden, too large and invalid. */
  private static final Set<Integer> REFUSALS = Set.of(400, 403, 413, 422);

  /** Whether the API server has said no, and would say so again. */
  static boolean isRefusal(KubernetesClientException failure) {
    return failure.getStatus() != null && REFUSALS.contains(failure.getCode());
  }

  Optional<Ledger> ledger() {
    return Optional.ofNullable(
            client.configMaps().inNamespace(run.namespace()).withName(run.name(Role.LEDGER)).get())
        .map(stored -> Chunk.in(stored).read(Ledger.class).getFirst());
  }

  void store(Ledger ledger) {
    store(Chunk.of(ledger), Role.LEDGER, run.name(Role.LEDGER));
  }

  void publish(List<Assignment> shards) {
    Pages.callEach(
        IntStream.range(0, shards.size()).boxed().toList(),
        shard ->
            store(Chunk.of(shards.get(shard)), Role.ASSIGNMENT, run.name(Role.ASSIGNMENT, shard)));
  }

  void storeFindings(List<Finding> findings) {
    List<Chunk> chunks = Chunk.append(List.of(), findings);
    IntStream.range(0, findings.isEmpty() ? 0 : chunks.size())
        .forEach(i -> store(chunks.get(i), Role.FINDINGS, run.name(Role.FINDINGS, i)));
  }

  Stream<Outcome> outcomes() {
    return Pages.<ConfigMap>list(
            client.configMaps().inNamespace(run.namespace()).withLabels(labels(Role.RESULTS))::list)
        .flatMap(stored -> Chunk.in(stored).read(Outcome.class).stream());
  }

  BenchmarkStatus.ResultsRef resultsRef() {
    return new BenchmarkStatus.ResultsRef(
        run.namespace(),
        "%s=%s,%s=%s"
            .formatted(RunRef.RUN_LABEL, run.uid(), RunRef.ROLE_LABEL, Role.RESULTS.label()));
  }

  /** The operator never reads it back, and so needs no right to read secrets. */
  void createToken() {
    byte[] random = new byte[32];
    new SecureRandom().nextBytes(random);
    createOnce(
        new SecretBuilder()
            .withMetadata(run.metadata(Role.TOKEN, run.name(Role.TOKEN)))
            .withImmutable(true)
            .addToStringData(TOKEN_KEY, HexFormat.of().formatHex(random))
            .build());
  }

  void createOnce(HasMetadata object) {
    try {
      client.resource(object).create();
    } catch (KubernetesClientException e) {
      if (e.getCode() != HttpURLConnection.HTTP_CONFLICT) {
        throw e;
      }
    }
  }

  /**
   * Removes what only a running benchmark needs. The pods go last, since they are how an
   * interrupted removal is noticed.
   */
  void removeRunners() {
    client.secrets().inNamespace(run.namespace()).withName(run.name(Role.TOKEN)).delete();
    client.configMaps().inNamespace(run.namespace()).withLabels(labels(Role.ASSIGNMENT)).delete();
    client.pods().inNamespace(run.namespace()).withLabels(labels(Role.RUNNER)).delete();
  }

  private Map<String, String> labels(Role role) {
    return Map.of(RunRef.RUN_LABEL, run.uid(), RunRef.ROLE_LABEL, role.label());
  }

  private void store(Chunk chunk, Role role, String name) {
    client.resource(chunk.toConfigMap(run.metadata(role, name))).patch(APPLY);
  }
}
