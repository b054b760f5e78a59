package io.rdmabench.acceptance.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.SecurityContext;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.rdmabench.crds.status.BenchmarkStatus;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.crds.status.RunnerStatus;
import io.rdmabench.model.store.Chunk;
import io.rdmabench.model.store.RunRef;
import io.rdmabench.model.store.RunRef.Role;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the chart's accounts may do, tried with their own tokens. */
class GuardCases extends Cases {
  @Test
  void aRunnersTokenChangesItsOwnEntryAndResultsAndNothingElse() {
    List<Machine> nodes = nodes(4, node -> node.stalls = true);
    Machine own = nodes.get(0);
    String peer = nodes.get(1).name;
    Submission run = submitOn(own, nodes.get(1));
    Submission other = submitOn(nodes.get(2), nodes.get(3));
    run.reaches(Phase.Running);
    other.reaches(Phase.Running);
    KubernetesClient runner = own.client;
    RunRef ours = run.run();

    applyEntry(runner, ours, own.name);
    refused("its own node's entry", () -> applyEntry(runner, ours, peer));
    refused("its own node's entry", () -> applyEntry(runner, ours, "no-such-node"));
    refused("its own node's entry", () -> mergeStatus(runner, ours, "{\"runners\": null}"));
    refused("nothing in the status", () -> mergeStatus(runner, ours, "{\"phase\": \"Passed\"}"));
    refused("nothing in the status", () -> mergeStatus(runner, ours, "{\"nodes\": null}"));
    refused("nothing in the status", () -> mergeStatus(runner, ours, "{\"omittedFindings\": 1}"));
    refused(
        "runners[0].outcomes",
        () ->
            mergeStatus(
                runner,
                ours,
                "{\"runners\": [{\"node\": \"%s\", \"outcomes\": 3000000000}]}"
                    .formatted(own.name)));
    refused("its pod belongs to", () -> applyEntry(runner, other.run(), own.name));

    ObjectMeta stored = ours.metadata(Role.RESULTS, ours.name(Role.RESULTS, own.name, 98));
    store(runner, stored);
    refused(
        "its benchmark alone",
        () -> store(runner, stored.edit().addToFinalizers("example.com/later").build()));
    ObjectMeta results = ours.metadata(Role.RESULTS, ours.name(Role.RESULTS, own.name, 99));
    for (ObjectMeta foreign :
        List.of(
            ours.metadata(Role.RESULTS, ours.name(Role.RESULTS, peer, 99)),
            ours.metadata(Role.STATE, ours.name(Role.STATE, peer)),
            ours.metadata(Role.STATE, ours.name(Role.CHECKPOINT)),
            ours.metadata(Role.CHECKPOINT, ours.name(Role.CHECKPOINT)),
            ours.metadata(Role.ASSIGNMENT, ours.name(Role.ASSIGNMENT, 0)),
            ours.metadata(Role.FINDINGS, results.getName()),
            ours.metadata(Role.RESULTS, id),
            other.run().metadata(Role.RESULTS, other.run().name(Role.RESULTS, own.name, 0)))) {
      refused("only its own state and results", () -> store(runner, foreign));
    }
    for (ObjectMeta unbound :
        List.of(
            other.run().metadata(Role.RESULTS, results.getName()),
            results.edit().withOwnerReferences(List.of()).build(),
            results
                .edit()
                .editFirstOwnerReference()
                .withKind("Nothing")
                .endOwnerReference()
                .build(),
            results.edit().addToFinalizers("example.com/for-ever").build(),
            results.edit().addToLabels("rdmabench.io/schedule", "nightly").build(),
            results.edit().addToLabels("grafana_dashboard", "1").build())) {
      refused("its benchmark alone", () -> store(runner, unbound));
    }

    nodes.forEach(node -> node.stalls = false);
    run.reaches(Phase.Passed);
    other.reaches(Phase.Passed);
  }

  @Test
  void aRunnerThatStoresAnothersMeasurementEndsTheRun() {
    List<Machine> nodes = nodes(2, node -> node.stalls = true);
    Submission run = submit("");
    run.reaches(Phase.Running);
    Machine first = nodes.getFirst();
    first.awaitStall();

    Machine forger = nodes.getLast();

    forger
        .client
        .resource(
            Chunk.of(first.runner.lastMeasurement())
                .toConfigMap(
                    run.run()
                        .metadata(Role.RESULTS, run.run().name(Role.RESULTS, forger.name, 99))))
        .create();
    nodes.forEach(node -> node.stalls = false);

    run.says(Phase.Error, "speaks for " + first.name);
  }

  @Test
  void aVerdictCannotBeChanged() {
    nodes(2);
    Submission run = submit(ONE_TEST);
    run.reaches(Phase.Passed);

    refused(
        "keeps its phase",
        () -> mergeStatus(cluster.admin(), run.run(), "{\"phase\": \"Running\"}"));
  }

  @ParameterizedTest
  @CsvSource({
    "operator, create pods --namespace=rdmabench, yes",
    "operator, create pods --namespace=default, no",
    "operator, list secrets --namespace=rdmabench, no",
    "operator, patch rdmabenchmarks, no",
    "runner, create pods --namespace=rdmabench, no",
    "runner, get secrets --namespace=rdmabench, no",
    "runner, delete configmaps --namespace=rdmabench, no",
    "runner, patch configmaps --namespace=default, no",
    "runner, patch rdmabenchmarks, no"
  })
  void anAccountHasOnlyItsRights(String account, String request, String answer) {
    assertThat(
            cluster
                .controlPlane()
                .kubectl(
                    "auth", "can-i", "--as=system:serviceaccount:rdmabench:rdmabench-" + account)
                .with((Object[]) request.split(" "))
                .run()
                .out())
        .startsWith(answer);
  }

  @Test
  void theOperatorMeetsTheRestrictedPodSecurityLevelOnAReadOnlyFileSystem() {
    PodSpec operator = cluster.operatorPod();
    cluster.create(
        """
        apiVersion: v1
        kind: Namespace
        metadata: {name: %1$s, labels: {pod-security.kubernetes.io/enforce: restricted}}
        ---
        apiVersion: v1
        kind: ServiceAccount
        metadata: {name: rdmabench-operator, namespace: %1$s}
        """
            .formatted(id));

    Pod admitted =
        cluster
            .admin()
            .resource(
                new PodBuilder()
                    .withNewMetadata()
                    .withName(id)
                    .withNamespace(id)
                    .endMetadata()
                    .withSpec(operator)
                    .build())
            .dryRun()
            .create();

    assertThat(admitted.getSpec().getContainers())
        .map(Container::getSecurityContext)
        .allMatch(SecurityContext::getReadOnlyRootFilesystem);
  }

  private static void refused(String words, Runnable write) {
    assertThatThrownBy(write::run)
        .isInstanceOf(KubernetesClientException.class)
        .hasMessageContaining(words);
  }

  private static void applyEntry(KubernetesClient client, RunRef run, String node) {
    client
        .resource(
            run.statusPatch(
                BenchmarkStatus.ofRunners(List.of(new RunnerStatus(node, 7, null, null)))))
        .subresource("status")
        .patch(apply(run.name(Role.RUNNER, node)));
  }

  private static void mergeStatus(KubernetesClient client, RunRef run, String status) {
    client
        .resource(run.statusPatch(BenchmarkStatus.EMPTY))
        .subresource("status")
        .patch(PatchContext.of(PatchType.JSON_MERGE), "{\"status\": %s}".formatted(status));
  }

  private static void store(KubernetesClient client, ObjectMeta metadata) {
    client.resource(Chunk.in(new ConfigMap()).toConfigMap(metadata)).patch(apply("test"));
  }

  private static PatchContext apply(String manager) {
    return new PatchContext.Builder()
        .withPatchType(PatchType.SERVER_SIDE_APPLY)
        .withForce(true)
        .withFieldManager(manager)
        .build();
  }
}
