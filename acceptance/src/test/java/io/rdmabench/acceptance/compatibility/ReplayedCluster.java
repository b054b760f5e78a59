package io.rdmabench.acceptance.compatibility;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.rdmabench.model.json.Json;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Answers on loopback with a stored run, as the API server that held it did. */
final class ReplayedCluster implements AutoCloseable {
  private final JsonNode items;
  private final HttpServer server;

  ReplayedCluster(JsonNode storedRun) throws IOException {
    items = storedRun.get("items");
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", this::answer);
    server.start();
  }

  Path kubeconfigIn(Path folder) throws IOException {
    return Files.writeString(
        folder.resolve("kubeconfig"),
        """
        current-context: a
        contexts: [{name: a, context: {cluster: a, user: a}}]
        clusters: [{name: a, cluster: {server: "http://127.0.0.1:%d"}}]
        users: [{name: a, user: {token: none}}]
        """
            .formatted(server.getAddress().getPort()));
  }

  private void answer(HttpExchange exchange) throws IOException {
    try (exchange) {
      Object answer =
          exchange.getRequestURI().getPath().endsWith("/configmaps")
              ? Map.of(
                  "apiVersion",
                  "v1",
                  "kind",
                  "ConfigMapList",
                  "metadata",
                  Map.of(),
                  "items",
                  selected(exchange.getRequestURI().getQuery()))
              : items.get(0);
      byte[] body = Json.write(answer).getBytes(UTF_8);
      exchange.sendResponseHeaders(200, body.length);
      exchange.getResponseBody().write(body);
    }
  }

  private List<JsonNode> selected(String query) {
    List<String> wanted = List.of(query.replaceFirst(".*labelSelector=([^&]*).*", "$1").split(","));
    return items
        .valueStream()
        .filter(
            item ->
                item.at("/metadata/labels")
                    .propertyStream()
                    .map(label -> label.getKey() + "=" + label.getValue().asText())
                    .toList()
                    .containsAll(wanted))
        .toList();
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
