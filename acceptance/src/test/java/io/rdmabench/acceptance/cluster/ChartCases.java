package io.rdmabench.acceptance.cluster;

import static io.rdmabench.acceptance.cluster.SimulatedCluster.NAMESPACE;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.rdmabench.acceptance.Command;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.protocol.RunnerLog;
import io.rdmabench.model.store.Chunk;
import io.rdmabench.model.store.RunRef;
import io.rdmabench.model.store.RunRef.Role;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.junit.jupiter.api.Test;

/** The chart among what else a cluster has: webhooks, controllers and nodes of other kinds. */
class ChartCases extends Cases {
  private static final String ADD_SIDECAR =
      """
      [{"op": "add", "path": "/spec/containers/-", "value": {"name": "a-proxy", "image": "proxy"}}]
      """;
  private static final String RUNNING = "{\"running\": {}}";
  private static final String CRASHED =
      "{\"terminated\": {\"exitCode\": 7, \"reason\": \"Error\"}}";

  @Test
  void aWebhookMayLabelAndAnnotateEveryConfigMap() throws IOException {
    nodes(2);
    String patch =
        """
        [{"op": "add", "path": "/metadata/labels/example.com~1team", "value": "ml"},
         {"op": "add", "path": "/metadata/annotations", "value": {"example.com/cost": "shared"}}]
        """;
    try (var _ = new MutatingWebhook(cluster, id, "configmaps", patch)) {
      Submission run = submit(ONE_TEST);
      run.reaches(Phase.Passed);

      assertThat(run.storedResults())
          .isNotEmpty()
          .allSatisfy(
              stored ->
                  assertThat(stored.getMetadata().getLabels())
                      .containsEntry("example.com/team", "ml"));
    }
  }

  @Test
  void anotherControllersFinalizerDoesNotStopARunnersWrites() {
    List<Machine> nodes = nodes(2, node -> node.stalls = true);
    Machine node = nodes.getFirst();
    Submission run = submit(ONE_TEST);
    node.awaitStall();
    String name = run.run().name(Role.STATE, node.name);
    PatchContext merge = PatchContext.of(PatchType.JSON_MERGE);
    var asAdmin = cluster.admin().configMaps().inNamespace(NAMESPACE).withName(name);
    asAdmin.patch(merge, "{\"metadata\": {\"finalizers\": [\"example.com/backup\"]}}");

    ConfigMap written =
        node.client
            .configMaps()
            .inNamespace(NAMESPACE)
            .resource(asAdmin.require())
            .patch(merge, "{\"metadata\": {\"annotations\": {\"written\": \"again\"}}}");

    assertThat(written.getFinalizers()).containsExactly("example.com/backup");
    asAdmin.patch(merge, "{\"metadata\": {\"finalizers\": null}}");
    nodes.forEach(each -> each.stalls = false);
    run.reaches(Phase.Passed);
  }

  @Test
  void aSidecarThatCrashesIsNotTakenForTheRunner() throws IOException {
    List<Machine> nodes = nodes(2, node -> node.stalls = true);
    try (var _ = new MutatingWebhook(cluster, id, "pods", ADD_SIDECAR)) {
      Submission run = submit(ONE_TEST);
      nodes.getFirst().awaitStall();

      report(nodes.getFirst(), CRASHED, RUNNING);
      nodes.forEach(node -> node.stalls = false);

      run.reaches(Phase.Passed);
    }
  }

  @Test
  void aRunnerThatCrashesBesideASidecarIsSeenAndItsOwnLogIsKept() throws IOException {
    List<Machine> nodes = nodes(2, node -> node.stalls = true);
    Machine node = nodes.getFirst();
    try (var _ = new MutatingWebhook(cluster, id, "pods", ADD_SIDECAR)) {
      Submission run = submit(ONE_TEST);
      node.awaitStall();

      report(node, RUNNING, CRASHED);
      nodes.getLast().stalls = false;

      assertThat(finding(run.reaches(Phase.Error), Reason.RunnerLost).message())
          .contains(node.name, "code 7");
      assertThat(
              cluster
                  .admin()
                  .configMaps()
                  .inNamespace(NAMESPACE)
                  .withLabels(
                      Map.of(
                          RunRef.RUN_LABEL, run.run().uid(), RunRef.ROLE_LABEL, Role.LOGS.label()))
                  .list()
                  .getItems())
          .flatMap(stored -> Chunk.in(stored).read(RunnerLog.class))
          .contains(new RunnerLog(node.name, node.log, false));
    }
  }

  @Test
  void theOperatorsPodGoesOnlyToANodeThatCanRunItsImage() {
    nodes(1, node -> node.labels.put("kubernetes.io/arch", "ppc64le"));
    nodes(1, node -> node.labels.put("kubernetes.io/os", "windows"));
    var pod =
        cluster
            .admin()
            .resource(
                new PodBuilder()
                    .withNewMetadata()
                    .withName(id)
                    .withNamespace(NAMESPACE)
                    .endMetadata()
                    .withNewSpecLike(cluster.operatorPod())
                    .addToNodeSelector("case", id)
                    .endSpec()
                    .build());
    pod.create();
    Eventually.holds(
        () ->
            assertThat(pod.require().getStatus().getConditions())
                .anyMatch(condition -> "Unschedulable".equals(condition.getReason())));

    Machine fit = nodes(1).getFirst();

    assertThat(Eventually.get(() -> pod.require().getSpec().getNodeName(), Objects::nonNull))
        .isEqualTo(fit.name);
    pod.withGracePeriod(0).delete();
  }

  @Test
  void aLoneOperatorCannotBeScaledUpBehindTheChartsBack() {
    assertThat(scaleTo(2).err()).contains("operator.replicas");
    scaleTo(1).ok();
    scaleTo(0).ok();
  }

  private Command.Result scaleTo(int replicas) {
    return cluster
        .controlPlane()
        .kubectl(
            "scale",
            "deployment/rdmabench-operator",
            "--namespace",
            NAMESPACE,
            "--dry-run=server",
            "--replicas=" + replicas)
        .run();
  }

  /** As a kubelet does: the containers by name, and the pod not ready unless all are. */
  private void report(Machine node, String sidecar, String runner) {
    Pod pod = node.pods.getFirst();
    assertThat(pod.getSpec().getContainers()).map(Container::getName).contains("a-proxy");
    cluster
        .admin()
        .resource(pod)
        .subresource("status")
        .patch(
            PatchContext.of(PatchType.JSON_MERGE),
            """
            {"status": {"conditions": [{"type": "Ready", "status": "False", "reason": "ContainersNotReady"}],
             "containerStatuses": [{"name": "a-proxy", "state": %s}, {"name": "runner", "state": %s}]}}
            """
                .formatted(sidecar, runner));
  }
}
