package io.rdmabench.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.JsonNode;
import io.rdmabench.analysis.SampleReports;
import io.rdmabench.analysis.simulation.Simulation;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.measurement.Problem;
import io.rdmabench.model.results.GradedPairs;
import io.rdmabench.model.results.Metric;
import io.rdmabench.model.results.Report;
import io.rdmabench.report.view.ReportView;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jsoup.Jsoup;
import org.jsoup.nodes.Document;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs in which a format could contradict the verdict or another format. */
class GradesInEachFormatTest {
  private static final String WRITE = "tests: [{name: bw, messageSizes: [%s], queuePairs: [4]}]";
  private static final Path RELEASED =
      Path.of("../acceptance/src/test/baselines/0.1.0/report.json");

  @Test
  void theSlowNodeOfThreeHasOneGradeEverywhere() throws IOException {
    Report report =
        SampleReports.of(
            WRITE.formatted("1Mi"),
            SampleReports.hosts(3, 1),
            flow -> Simulation.HEALTHY_GBPS * (flow.touches("gpu-3") ? 0.25 : 1));
    String slow = "gpu-3/mlx5_0.* 96.39 .* 25% +beyond tolerance.*";

    assertThat(report.message()).contains("gpu-3", "25%");
    assertThat(rowsOf(Format.TEXT, report, "gpu-3/"))
        .hasSize(4)
        .allMatch(row -> row.matches(".*" + slow));
    assertThat(rowsOf(Format.JUNIT, report, "gpu-3/"))
        .hasSize(4)
        .allMatch(row -> row.matches(".*" + slow));
    Document page = Jsoup.parse(Rendered.html(report));
    assertThat(page.select("#pairs tr:contains(gpu-3/)").eachText())
        .hasSize(4)
        .allMatch(row -> row.contains(" 96.39 25% beyond tolerance"));
    assertThat(page.select(".headlines").text()).contains("Worst 96.39, best 385.6");
    assertThat(cells(page)).containsOnly("Slow 96.39 25%", "Ok 385.6 100%");
    assertThat(bars(page)).containsOnly("Slow 96.39", "Ok 385.6");
    assertThat(Rendered.csvRows(report))
        .filteredOn(row -> !row.get("experiment").contains("queue pairs"))
        .allSatisfy(
            row ->
                assertThat(row.get("pairGrade") + " " + row.get("pairOfReference"))
                    .isEqualTo(row.containsValue("gpu-3") ? "Slow 25%" : "Ok 100%"));
  }

  @Test
  void aRetestedPairHasOneFigureEverywhereAndSaysThatItIsARetest() throws IOException {
    Report report =
        SampleReports.of(
            WRITE.formatted("1Mi"),
            SampleReports.hosts(4, 1),
            flow ->
                !flow.from().node().equals("gpu-1") || !flow.to().node().equals("gpu-2")
                    ? 380
                    : flow.context().retest() ? 390 : 190);
    String pair = "gpu-1/mlx5_0 → gpu-2/mlx5_0";

    for (Format format : List.of(Format.WIDE, Format.JUNIT)) {
      assertThat(rowsOf(format, report, pair))
          .singleElement()
          .asString()
          .matches(pair + " \\(retest\\) .* 390 .* 103% +fine on a retest +190");
    }
    Document page = Jsoup.parse(Rendered.html(report));
    assertThat(page.select(".headlines").text())
        .contains("Worst 380, best 390", "measured in a retest");
    assertThat(cells(page)).containsOnlyOnce("Recovered 390 103% retest");
    assertThat(bars(page))
        .containsOnlyOnce("Recovered 390 retest")
        .noneMatch(bar -> bar.contains("190"));
    assertThat(page.select("#pairs tbody tr").first().text())
        .startsWith(pair + " (retest)")
        .endsWith("390 103% fine on a retest 190");
    assertThat(Rendered.csvRows(report))
        .filteredOn(row -> row.get("pairGrade").equals("Recovered"))
        .extracting("retest", "bandwidthMeanGbps", "pairBandwidthGbps", "pairFromRetest")
        .containsExactly(tuple("false", "190", "390", "true"), tuple("true", "390", "390", "true"));
  }

  /** A runner skips a pair's later workloads after a failure, so the headline has no such row. */
  @Test
  void everyPairIntoADeadPortShowsAsFailed() throws IOException {
    Report report =
        SampleReports.of(
            WRITE.formatted("64Ki, 1Mi"),
            SampleReports.hosts(4, 1),
            flow -> flow.to().node().equals("gpu-3") ? 0 : 380);
    Document page = Jsoup.parse(Rendered.html(report));
    int failed =
        (int)
            report.problems().stream()
                .filter(Problem::keepsSettings)
                .map(Problem::pair)
                .distinct()
                .count();

    assertThat(failed).isGreaterThanOrEqualTo(2);
    for (Format format : List.of(Format.TEXT, Format.JUNIT)) {
      assertThat(rowsOf(format, report, "→ gpu-3/"))
          .hasSize(failed)
          .allMatch(row -> row.endsWith("failed: Unreachable"));
    }
    assertThat(page.select(".headlines").text()).contains(failed + " pairs failed.");
    assertThat(page.select("#tests figcaption").first().text())
        .as("the curve")
        .contains(failed + " pairs failed.");
    assertThat(cells(page)).filteredOn(cell -> cell.startsWith("Failed")).hasSize(failed);
    assertThat(bars(page)).filteredOn(bar -> bar.startsWith("Failed failed")).hasSize(failed);
    assertThat(page.select("#pairs tr:contains(→ gpu-3/)").eachText())
        .hasSize(failed)
        .allMatch(row -> row.endsWith("failed: Unreachable"));
    assertThat(Rendered.csvRows(report))
        .filteredOn(row -> row.get("serverNode").equals("gpu-3") && row.get("experiment").isEmpty())
        .isNotEmpty()
        .allMatch(
            row -> row.get("pairGrade").equals("Failed") && row.get("pairBandwidthGbps").isEmpty());
  }

  @ParameterizedTest
  @ValueSource(strings = {"tests: [{measure: Latency}]", "tests: [{name: bw, measure: Latency}]"})
  void aLatencyTestInWhichEveryPairFailedIsNotShownAsBandwidth(String spec) throws IOException {
    Report report = SampleReports.of(spec, SampleReports.hosts(2, 1), _ -> 0);

    assertThat(report.measurements()).isEmpty();
    assertThat(report.grades())
        .extracting(GradedPairs::metric)
        .containsOnly(Metric.P50LatencyMicros);
    assertThat(Jsoup.parse(Rendered.html(report)).select("#pairs").text())
        .contains("latency in µs")
        .doesNotContain("Gb/s");
  }

  @Test
  void aReportOfTheFirstReleaseOpensWholeInEachFormat() throws IOException {
    JsonNode stored = Json.MAPPER.readTree(RELEASED.toFile());
    Report report = Json.MAPPER.treeToValue(stored, Report.class);

    assertThat(stored.has("grades")).isFalse();
    assertThat(Rendered.csvRows(report))
        .hasSize(
            stored.path("measurements").size()
                + stored.path("problems").size()
                + stored.path("storageMeasurements").size())
        .noneMatch(
            row -> row.get("storageProfile").isEmpty() && row.get("pairGrade").equals("Ungraded"));
    for (Format format : List.of(Format.TEXT, Format.HTML, Format.JUNIT)) {
      String output = Rendered.in(format, report);
      assertThat(report.tests()).allMatch(test -> output.contains(test.name()));
      assertThat(report.findings()).allMatch(finding -> output.contains(finding.reason()));
    }
    assertThat(cells(Jsoup.parse(Rendered.html(report))))
        .hasSize(
            (int)
                new ReportView(report)
                    .outcomes()
                    .map(each -> List.of(each.test(), each.pair()))
                    .distinct()
                    .count());
  }

  /** The rows of its tables that hold this text. */
  private static List<String> rowsOf(Format format, Report report, String text) {
    return Rendered.in(format, report)
        .lines()
        .map(String::strip)
        .filter(line -> line.matches("gpu-\\S+ → .* \\d+ [KM]iB  .*") && line.contains(text))
        .toList();
  }

  /** The grade, figure and percentage of each cell of the heat maps. */
  private static List<String> cells(Document page) {
    return charts(page, "cells")
        .map(
            cell ->
                String.join(
                        " ",
                        cell.get(2).asText(),
                        cell.get(6).asText(),
                        cell.get(7).asText(),
                        cell.get(8).asBoolean() ? "retest" : "")
                    .strip())
        .toList();
  }

  private static List<String> bars(Document page) {
    return charts(page, "bars")
        .map(
            bar ->
                bar.get("grade").asText()
                    + " "
                    + bar.get("text").asText()
                    + (bar.get("label").asText().endsWith("(retest)") ? " retest" : ""))
        .toList();
  }

  private static Stream<JsonNode> charts(Document page, String field) {
    return page.select(".chart").eachAttr("data-chart").stream()
        .flatMap(json -> Json.read(json, JsonNode.class).path(field).valueStream());
  }
}
