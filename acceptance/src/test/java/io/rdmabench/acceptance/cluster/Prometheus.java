package io.rdmabench.acceptance.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.rdmabench.acceptance.Command;
import io.rdmabench.model.json.Json;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A real Prometheus on loopback, which scrapes one target and evaluates one file of rules. */
final class Prometheus implements AutoCloseable {
  private final int port = ControlPlane.freePort();
  private final HttpClient http = HttpClient.newHttpClient();
  private final Command.Running running;

  Prometheus(Path folder, int targetPort, String metricsPath, Path rules) throws IOException {
    Path config =
        Files.writeString(
            folder.resolve("prometheus.yaml"),
            """
            global: {scrape_interval: 2s, evaluation_interval: 2s}
            rule_files: [%s]
            scrape_configs: [{job_name: operator, metrics_path: %s, static_configs: [{targets: ["127.0.0.1:%d"]}]}]
            """
                .formatted(rules, metricsPath, targetPort));
    running =
        program("prometheus")
            .with(
                "--config.file=" + config,
                "--storage.tsdb.path=" + folder.resolve("data"),
                "--web.listen-address=127.0.0.1:" + port)
            .start();
  }

  static Command program(String name) {
    return Command.of(Command.of("scripts/debian-program", name, "prometheus").run().ok().strip());
  }

  /** The series that an expression gives now, each with its metric and its value. */
  List<JsonNode> query(String expression) {
    URI uri =
        URI.create(
            "http://127.0.0.1:%d/api/v1/query?query=%s"
                .formatted(port, URLEncoder.encode(expression, UTF_8)));
    try {
      HttpResponse<String> answer =
          http.send(
              HttpRequest.newBuilder(uri).timeout(ControlPlane.TIMEOUT).build(),
              HttpResponse.BodyHandlers.ofString());
      assertThat(answer.statusCode()).as("%s: %s", expression, answer.body()).isEqualTo(200);
      return Json.read(answer.body(), JsonNode.class).at("/data/result").valueStream().toList();
    } catch (IOException | InterruptedException e) {
      throw new AssertionError(running.err(), e);
    }
  }

  double value(String expression) {
    List<JsonNode> series = query(expression);
    assertThat(series).as(expression).hasSize(1);
    return series.getFirst().at("/value/1").asDouble();
  }

  @Override
  public void close() {
    http.close();
    running.close();
  }
}
