package io.rdmabench.acceptance.cluster;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import io.rdmabench.acceptance.Command;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.crds.status.TestSummary;
import io.rdmabench.model.json.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.yaml.snakeyaml.Yaml;

/** The metrics, and what the chart offers for them, with a real Prometheus. */
class MonitoringCases extends Cases {
  @Test
  void prometheusFindsTheSlowPortAndAnswersEveryQueryOfTheDashboard(@TempDir Path folder)
      throws IOException {
    List<JsonNode> chart = chart();
    List<Machine> nodes = nodes(5);
    Machine slow = nodes.get(2);
    slow.slowDevices.put("mlx5_1", 0.5);
    JsonNode endpoint =
        object(chart, "ServiceMonitor", "rdmabench-operator").at("/spec/endpoints/0");
    try (var prometheus =
        new Prometheus(
            folder,
            cluster.operator().port(),
            endpoint.get("path").asText(),
            rules(chart, folder))) {
      Recurring nightly =
          schedule("schedule: '@yearly', onNodeChange: {}", "pattern: {type: AllPairs}");
      slow.stalls = true;
      nightly.change("schedule: '@every 1s', template: {spec: {tests: null}}");
      Submission run = nightly.nextRun();
      nightly.change("suspend: true");
      nightly.says("Suspended");
      slow.stalls = false;
      TestSummary write = run.reaches(Phase.Failed).tests().getFirst();

      String ours = "benchmark='%s'".formatted(nightly.name());
      Eventually.holds(
          () ->
              assertThat(prometheus.query("ALERTS{alertstate='firing', %s}".formatted(ours)))
                  .extracting(
                      alert -> alert.at("/metric/alertname").asText(),
                      alert -> alert.at("/metric/node").asText(),
                      alert -> alert.at("/metric/device").asText())
                  .containsExactlyInAnyOrder(
                      tuple("RdmaBenchmarkFailed", "", ""),
                      tuple("RdmaNodeFaulty", slow.name, "mlx5_1")));
      String ports =
          "rdmabench_port_bandwidth_bytes_per_second{%s, test='write-bw'}".formatted(ours);
      double healthy = MadeUpFigures.HEALTHY_GBPS * 1e9 / 8;
      assertThat(prometheus.value("count(%s)".formatted(ports)))
          .as("for 10 ports, and not 40 pairs")
          .isEqualTo(10);
      assertThat(prometheus.value(ports + " < " + 0.98 * healthy))
          .as("the slow port, and none of its peers")
          .isCloseTo(healthy / 2, withinPercentage(2));
      assertThat(prometheus.value("max(rdmabench_port_latency_seconds{%s})".formatted(ours)))
          .isCloseTo(MadeUpFigures.HEALTHY_MICROS / 1e6, withinPercentage(3));
      assertThat(
              prometheus.value(
                  "rdmabench_test_bandwidth_bytes_per_second{%s, test='write-bw', statistic='median'}"
                      .formatted(ours)))
          .isCloseTo(write.bandwidthGbps().median() * 1e9 / 8, withinPercentage(0.001));
      assertThat(
              prometheus.value(
                  "count(rdmabench_node_verdict{%s, verdict='Passed'})".formatted(ours)))
          .isEqualTo(4);
      assertThat(
              prometheus.value(
                  "rdmabench_findings{%s, severity='Failure', reason='SlowPort'}".formatted(ours)))
          .isOne();
      assertThat(
              prometheus.value(
                  "rdmabench_benchmark_completion_timestamp_seconds{%s}".formatted(ours)))
          .isEqualTo(Instant.parse(run.status().completionTime()).getEpochSecond());

      assertAllIsAnswered(prometheus, chart, nightly.name());

      nightly.delete();
      Eventually.holds(
          () ->
              assertThat(prometheus.query("{__name__=~'rdmabench_.+', %s}".formatted(ours)))
                  .isEmpty());
    }
  }

  @Test
  void eachRuleFiresWhenItShouldAndOnlyThen(@TempDir Path folder) throws IOException {
    Path rules = rules(chart(), folder);
    Path tests =
        Files.copy(
            Command.ROOT.resolve("acceptance/src/test/resources/alerts-test.yaml"),
            folder.resolve("test.yaml"));
    assertThat(Prometheus.program("promtool").with("check", "rules", rules).run().ok())
        .contains("SUCCESS");
    Prometheus.program("promtool").with("test", "rules", tests).run().ok();
    assertThat(Files.readString(tests))
        .contains(Json.read(Files.readString(rules), JsonNode.class).findValuesAsText("alert"));
  }

  @Test
  void eachServiceMonitorFindsAServiceWithItsPort() {
    List<JsonNode> chart = chart();
    assertThat(chart)
        .filteredOn(object -> object.get("kind").asText().equals("ServiceMonitor"))
        .hasSize(2)
        .allSatisfy(
            monitor ->
                assertThat(chart)
                    .filteredOn(
                        object ->
                            object.get("kind").asText().equals("Service")
                                && object
                                    .at("/metadata/labels")
                                    .properties()
                                    .containsAll(
                                        monitor.at("/spec/selector/matchLabels").properties()))
                    .singleElement()
                    .satisfies(
                        service ->
                            assertThat(service.at("/spec/ports").findValuesAsText("name"))
                                .contains(monitor.at("/spec/endpoints/0/port").asText())));
  }

  private void assertAllIsAnswered(Prometheus prometheus, List<JsonNode> chart, String benchmark) {
    assertThat(queriesOf(chart))
        .hasSizeGreaterThan(10)
        .allSatisfy(
            query ->
                Eventually.holds(
                    () ->
                        assertThat(
                                prometheus.query(
                                    query
                                        .replace("$benchmark", benchmark)
                                        .replace("$test", ".*")
                                        .replace("$__rate_interval", "1m")))
                            .as(query)
                            .isNotEmpty()));
    String served =
        cluster
            .operator()
            .get("/metrics")
            .lines()
            .filter(line -> line.contains("rdmabench_"))
            .collect(joining("\n", "", "\n"));
    Prometheus.program("promtool").with("check", "metrics").input(served).run().ok();
    assertThat(
            Pattern.compile("rdmabench_\\w+")
                .matcher(object(chart, "PrometheusRule", "rdmabench").toString())
                .results())
        .as("the metrics that the rules use")
        // This run blames a port. NightsTest has one that makes suspects.
        .filteredOn(name -> !name.group().equals("rdmabench_node_suspect"))
        .allSatisfy(
            name -> assertThat(prometheus.query(name.group())).as(name.group()).isNotEmpty());
  }

  /** The panels' expressions, and the series that each variable takes its values from. */
  private static List<String> queriesOf(List<JsonNode> chart) {
    JsonNode dashboard =
        Json.read(
            object(chart, "ConfigMap", "rdmabench-dashboard").at("/data/rdmabench.json").asText(),
            JsonNode.class);
    return Stream.concat(
            dashboard.findValuesAsText("expr").stream(),
            dashboard.findValuesAsText("query").stream()
                .filter(query -> query.startsWith("label_values"))
                .map(query -> query.replaceFirst("label_values\\((.*), \\w+\\)", "$1")))
        .toList();
  }

  private static Path rules(List<JsonNode> chart, Path folder) throws IOException {
    return Files.writeString(
        folder.resolve("rules.yaml"),
        object(chart, "PrometheusRule", "rdmabench").get("spec").toString());
  }

  private static JsonNode object(List<JsonNode> chart, String kind, String name) {
    return chart.stream()
        .filter(
            object ->
                object.get("kind").asText().equals(kind)
                    && object.at("/metadata/name").asText().equals(name))
        .findFirst()
        .orElseThrow();
  }

  private static List<JsonNode> chart() {
    String rendered =
        Command.of(
                "helm",
                "template",
                "rdmabench",
                "helm/rdmabench",
                "--set=image.registry=registry.example.com",
                "--set=exporter.enabled=true,monitoring.serviceMonitor.enabled=true,monitoring.rules.enabled=true,monitoring.dashboard.enabled=true")
            .run()
            .ok();
    var objects = new ArrayList<JsonNode>();
    new Yaml().loadAll(rendered).forEach(object -> objects.add(Json.MAPPER.valueToTree(object)));
    return objects.stream().filter(JsonNode::isObject).toList();
  }
}
