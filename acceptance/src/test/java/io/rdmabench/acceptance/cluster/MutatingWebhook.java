package io.rdmabench.acceptance.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpsServer;
import io.rdmabench.model.json.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Base64;
import java.util.Map;

/** A real webhook that patches each new pod or ConfigMap of one case's benchmarks. */
final class MutatingWebhook implements AutoCloseable {
  private final SimulatedCluster cluster;
  private final String name;
  private final HttpsServer server;

  /** The patch is a JSON Patch. */
  MutatingWebhook(SimulatedCluster cluster, String caseId, String resource, String patch)
      throws IOException {
    this.cluster = cluster;
    name = caseId + ".webhook.test";
    server = LogServer.onLoopback(cluster.controlPlane().folder());
    server.createContext("/", exchange -> answer(exchange, patch));
    server.start();
    byte[] authority = Files.readAllBytes(cluster.controlPlane().folder().resolve("apiserver.crt"));
    cluster.create(
        """
        apiVersion: admissionregistration.k8s.io/v1
        kind: MutatingWebhookConfiguration
        metadata: {name: %1$s}
        webhooks:
          - name: %1$s
            clientConfig: {url: "https://127.0.0.1:%2$d/", caBundle: "%3$s"}
            admissionReviewVersions: [v1]
            sideEffects: None
            timeoutSeconds: 30
            rules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [%4$s, serviceaccounts]}]
            matchConditions:
              - name: of-this-case
                expression: >-
                  object.metadata.?name.orValue('') == '%1$s'
                  || object.metadata.?ownerReferences.orValue([]).exists(owner, owner.name.startsWith('%5$s-'))
        """
            .formatted(
                name,
                server.getAddress().getPort(),
                Base64.getEncoder().encodeToString(authority),
                resource,
                caseId));
    // The API server learns of a webhook through a watch.
    Eventually.holds(
        () ->
            assertThat(
                    cluster
                        .controlPlane()
                        .kubectl("create", "serviceaccount", name, "--dry-run=server")
                        .run()
                        .err())
                .contains("denied the request"));
  }

  @Override
  public void close() {
    cluster.kubectl("delete", "mutatingwebhookconfiguration", name);
    server.stop(0);
  }

  private static void answer(HttpExchange exchange, String patch) throws IOException {
    try (exchange) {
      JsonNode request = Json.MAPPER.readTree(exchange.getRequestBody()).get("request");
      boolean isProbe = request.at("/kind/kind").asText().equals("ServiceAccount");
      Map<String, Object> response =
          isProbe
              ? Map.of("uid", request.get("uid"), "allowed", false)
              : Map.of(
                  "uid",
                  request.get("uid"),
                  "allowed",
                  true,
                  "patchType",
                  "JSONPatch",
                  "patch",
                  patch.getBytes(UTF_8));
      exchange.getResponseHeaders().set("Content-Type", "application/json");
      exchange.sendResponseHeaders(200, 0);
      exchange
          .getResponseBody()
          .write(
              Json.write(
                      Map.of(
                          "apiVersion",
                          "admission.k8s.io/v1",
                          "kind",
                          "AdmissionReview",
                          "response",
                          response))
                  .getBytes(UTF_8));
    }
  }
}
