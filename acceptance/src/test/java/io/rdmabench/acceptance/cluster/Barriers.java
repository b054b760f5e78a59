package io.rdmabench.acceptance.cluster;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.model.json.Json;
import java.util.List;

/**
 * Holds the operator at chosen writes. Each is sent to an admission webhook that cannot be trusted,
 * so the API server answers 500, and the operator tries again and again.
 */
final class Barriers implements AutoCloseable {
  private static final String NAME = "barriers";

  private final SimulatedCluster cluster;
  private final List<String> names;

  /**
   * @param condition CEL, in which {@code it} is the object that is written or deleted
   */
  record Barrier(String benchmark, String operation, String resource, String condition) {}

  Barriers(SimulatedCluster cluster, List<Barrier> barriers) {
    this.cluster = cluster;
    names = barriers.stream().map(Barriers::nameOf).toList();
    cluster.create(
        """
        apiVersion: admissionregistration.k8s.io/v1
        kind: ValidatingWebhookConfiguration
        metadata: {name: %s}
        webhooks:
        %s
        """
            .formatted(NAME, barriers.stream().map(this::webhook).collect(joining()) + probe()));
    // The API server learns of webhooks through a watch.
    Eventually.holds(
        () ->
            assertThat(
                    cluster
                        .controlPlane()
                        .kubectl("create", "serviceaccount", NAME, "--dry-run=server")
                        .run()
                        .err())
                .contains("failed calling webhook"));
  }

  void awaitAll() {
    names.forEach(
        name ->
            Eventually.holds(
                () ->
                    assertThat(cluster.controlPlane().auditLog().contains(name))
                        .as(name)
                        .isTrue()));
  }

  @Override
  public void close() {
    cluster.kubectl("delete", "validatingwebhookconfiguration", NAME);
  }

  private String webhook(Barrier barrier) {
    return webhook(
        nameOf(barrier),
        barrier.operation(),
        barrier.resource(),
        """
        request.userInfo.username.endsWith(':rdmabench-operator') && [object != null ? object : oldObject].all(it, \
        (has(it.metadata.ownerReferences) ? it.metadata.ownerReferences[0].name : it.metadata.name) == '%s' && %s)\
        """
            .formatted(barrier.benchmark(), barrier.condition()));
  }

  private String probe() {
    return webhook("probe.barrier.test", "CREATE", "serviceaccounts", "true");
  }

  /** It names the API server itself, but not the authority of its certificate. */
  private String webhook(String name, String operation, String resource, String condition) {
    return """
    - name: %s
      clientConfig: {url: "%s"}
      admissionReviewVersions: [v1]
      sideEffects: None
      rules: [{apiGroups: ["*"], apiVersions: ["*"], operations: [%s], resources: [%s]}]
      matchConditions: [{name: held, expression: %s}]
    """
        .formatted(
            name, cluster.admin().getMasterUrl(), operation, resource, Json.write(condition));
  }

  private static String nameOf(Barrier barrier) {
    return barrier.benchmark() + ".barrier.test";
  }
}
