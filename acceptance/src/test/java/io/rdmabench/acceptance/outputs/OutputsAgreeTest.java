package io.rdmabench.acceptance.outputs;

import static io.rdmabench.acceptance.outputs.RandomRun.describe;
import static io.rdmabench.acceptance.outputs.RandomRun.figure;
import static io.rdmabench.acceptance.outputs.RandomRun.percent;
import static java.util.Comparator.naturalOrder;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.csv.CsvMapper;
import com.fasterxml.jackson.dataformat.csv.CsvSchema;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.crds.status.TestSummary;
import io.rdmabench.crds.status.TestSummary.Spread;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.crds.units.Sizes;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.results.Grade;
import io.rdmabench.model.results.PairResult;
import io.rdmabench.model.results.ResultSeries;
import io.rdmabench.model.results.ResultTable;
import io.rdmabench.model.results.WorkloadId;
import io.rdmabench.model.workload.PortPair;
import io.rdmabench.report.Format;
import io.rdmabench.report.view.PairCells;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jsoup.Jsoup;
import org.jsoup.nodes.Document;
import org.jsoup.nodes.Element;
import org.jsoup.parser.Parser;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * For any simulated run, each format gives each pair the figure and the grade that the judge gave
 * it. The formats are written from a report that was read back from JSON, and are then parsed.
 */
class OutputsAgreeTest {
  /** The text leaves out its column of grades if it would hold only these. */
  private static final Set<Grade> UNREMARKABLE = EnumSet.of(Grade.Ok, Grade.NotCompared);

  private static final String P50 = "P50 µs".toUpperCase(Locale.ROOT);

  private RandomRun run;

  @ParameterizedTest
  @MethodSource("io.rdmabench.acceptance.outputs.RandomRun#seeds")
  void everyOutputAgreesWithTheJudge(int seed) throws IOException {
    run = RandomRun.of(seed, false);
    String text = run.in(Format.WIDE);
    Document page = Jsoup.parse(run.in(Format.HTML));
    Document junit = Jsoup.parse(run.in(Format.JUNIT), Parser.xmlParser());

    checkJson();
    checkCsv();
    for (TestSummary test : run.report().tests()) {
      String name = test.name();
      Element testCase = junit.expectFirst("testcase[name=%s]".formatted(name));
      checkSummary(
          test,
          page.expectFirst(".headlines .card:has(h3:matchesOwn(^%s$))".formatted(name)),
          testCase);
      checkTable(name, ParsedTables.inText(testCase.wholeText()), 48);
      checkText(name, text);
      for (Element section :
          page.select(":is(.test, .panel):has(> h3:matchesOwn(^%s$))".formatted(name))) {
        if (section.hasClass("panel") || test.profiles() != null) {
          checkTable(name, ParsedTables.inHtml(section), 12);
        }
        if (section.hasClass("panel")) {
          checkHeatMaps(name, ParsedTables.charts(section, "HeatMap"));
        } else if (test.profiles() == null) {
          checkCharts(name, section);
        }
      }
    }
  }

  private void checkJson() {
    assertThat(
            ResultTable.of(run.report()).series().stream()
                .flatMap(series -> series.rows().stream()))
        .map(RandomRun::describe)
        .containsExactlyInAnyOrderElementsOf(run.rows().map(RandomRun::describe).toList());
  }

  private void checkCsv() throws IOException {
    List<Map<String, String>> lines =
        new CsvMapper()
            .readerForMapOf(String.class)
            .with(CsvSchema.emptySchema().withHeader())
            .<Map<String, String>>readValues(run.in(Format.CSV))
            .readAll();
    ResultTable table = run.verdict().results();
    // An experiment on other settings has a line, but is no reading of its pair.
    Function<Outcome, PairResult> rowOf = each -> each.keepsSettings() ? table.rowOf(each) : null;
    List<PairResult> rows =
        Stream.of(
                run.report().measurements().stream().map(rowOf),
                run.report().problems().stream().map(rowOf),
                run.report().storageMeasurements().stream().map(table::rowOf))
            .flatMap(some -> some)
            .toList();

    assertThat(lines).hasSameSizeAs(rows);
    for (int index = 0; index < rows.size(); index++) {
      PairResult row = rows.get(index);
      Map<String, String> line = lines.get(index);
      if (row == null) {
        assertThat(line).containsEntry("pairGrade", "").doesNotContainEntry("experiment", "");
        continue;
      }
      String value =
          line.get(row.metric().isLatency() ? "pairLatencyP50Micros" : "pairBandwidthGbps");
      assertThat(line)
          .containsEntry("pairGrade", row.grade().name())
          .containsEntry("pairOfReference", percent(row))
          .containsEntry("pairFromRetest", String.valueOf(row.sample().retest()));
      assertThat(value.isEmpty() ? "" : Figures.number(Double.parseDouble(value)))
          .isEqualTo(figure(row));
    }
  }

  /** The summary in the status, the tile on the page and the JUnit case. */
  private void checkSummary(TestSummary test, Element tile, Element testCase) {
    Spread spread = test.bandwidthGbps() != null ? test.bandwidthGbps() : test.latencyMicros();
    assertThat(tile.select(".badge").text()).isEqualTo(test.phase().name());
    assertThat(testCase.select("failure").isEmpty()).isEqualTo(test.phase() != Phase.Failed);
    if (spread == null) {
      assertThat(run.rows(test.name())).noneMatch(PairResult::hasValue);
      assertThat(tile.text()).contains("Nothing was measured.");
      return;
    }
    assertThat(run.verdict().results().series(test.name()))
        .filteredOn(series -> series.workload().messageSizeBytes() == test.messageSizeBytes())
        .anySatisfy(series -> checkSpread(series, spread.min(), spread.median(), spread.max()));
    assertThat(tile.select(".big").text()).startsWith(Figures.number(spread.median()) + " ");
    assertThat(testCase.outerHtml()).contains("median " + Figures.number(spread.median()) + " ");
    if (spread.min() < spread.max()) {
      boolean latency = test.bandwidthGbps() == null;
      String range =
          "Worst %s, best %s"
              .formatted(
                  Figures.number(latency ? spread.max() : spread.min()),
                  Figures.number(latency ? spread.min() : spread.max()));
      assertThat(List.of(tile.text(), testCase.text())).allMatch(shown -> shown.contains(range));
    }
  }

  private static void checkSpread(ResultSeries series, double min, double median, double max) {
    double[] values =
        series.rows().stream()
            .filter(PairResult::hasValue)
            .mapToDouble(PairResult::value)
            .sorted()
            .toArray();
    assertThat(min).isCloseTo(values[0], withinPercentage(0.001));
    assertThat(max).isCloseTo(values[values.length - 1], withinPercentage(0.001));
    assertThat(median)
        .isBetween(min, max)
        .isEqualTo(series.spread(series.metric()).orElseThrow().median());
  }

  private void checkText(String test, String text) {
    String section =
        Stream.of(text.split("(?m)^(?=\\w+: )"))
            .filter(each -> each.startsWith(test + ": "))
            .findFirst()
            .orElse("");
    // The flows of an incast come before its sums, and are not pairs.
    int sums = section.indexOf("the sum of the flows");
    List<Map<String, String>> lines = ParsedTables.inText(section.substring(Math.max(0, sums)));

    checkTable(test, lines, 5);
    if (!section.contains("MEDIAN Gb/s")
        && !section.contains("WORST P50")
        && !section.contains("  FAILED")) {
      assertThat(lines).as(section).hasSize((int) run.rows(test).count());
    }
  }

  /** Each line is one of the judge's rows, and no abnormal pair is left out while there is room. */
  private void checkTable(String test, List<Map<String, String>> lines, int room) {
    var shown = new ArrayList<PairResult>();
    for (Map<String, String> line : lines) {
      String label = line.getOrDefault("PAIR", line.get("CLIENT"));
      String workload = line.getOrDefault("PROFILE", line.get("SIZE") + ", " + line.get("QPS"));
      PairResult row =
          rowOf(
              test, label.replace(" (retest)", "").replaceFirst("^(\\S+) → \\1$", "$1"), workload);
      shown.add(row);
      assertThat(label.endsWith(" (retest)")).as(describe(row)).isEqualTo(row.sample().retest());
      assertThat(line.getOrDefault(row.metric().isLatency() ? P50 : "GB/S", ""))
          .as(describe(row))
          .isEqualTo(figure(row));
      if (line.containsKey("GRADE")) {
        assertThat(line.get("GRADE")).startsWith(PairCells.words(row.grade()));
        assertThat(line.getOrDefault("OF REFERENCE", "")).isEqualTo(percent(row));
      } else {
        assertThat(row.grade()).isIn(UNREMARKABLE);
      }
    }
    assertThat(shown.stream().filter(row -> row.grade().isAbnormal()).count())
        .isGreaterThanOrEqualTo(
            Math.min(
                room,
                run.rows(test)
                    .filter(row -> row.grade().isAbnormal())
                    .map(PairResult::pair)
                    .distinct()
                    .count()));
  }

  private void checkHeatMaps(String test, List<JsonNode> maps) {
    var grades = new HashMap<PortPair, Grade>();
    for (JsonNode map : maps) {
      for (JsonNode cell : map.get("cells")) {
        String client = map.get("ports").get(cell.get(3).asInt()).asText();
        String server = map.get("ports").get(cell.get(4).asInt()).asText();
        String workload =
            map.get("workloads")
                .get(cell.get(5).asInt())
                .asText()
                .replaceFirst(" queue pairs?", "");
        PairResult row =
            rowOf(test, client.equals(server) ? client : client + " → " + server, workload);
        grades.put(row.pair(), Grade.valueOf(cell.get(2).asText()));
        assertThat(
                List.of(
                    cell.get(2).asText(),
                    cell.get(6).asText(),
                    cell.get(7).asText(),
                    cell.get(8).asBoolean()))
            .isEqualTo(
                List.of(row.grade().name(), figure(row), percent(row), row.sample().retest()));
        assertThat(map.get("blocks").get(cell.get(0).asInt()).asText())
            .isEqualTo(row.client().node());
        assertThat(map.get("blocks").get(cell.get(1).asInt()).asText())
            .isEqualTo(row.server().node());
      }
    }
    assertThat(grades)
        .as("each pair's worst grade")
        .isEqualTo(
            run.rows(test)
                .collect(
                    toMap(
                        PairResult::pair,
                        PairResult::grade,
                        BinaryOperator.maxBy(naturalOrder()))));
  }

  /** The bars or the histogram of the headline workload, and the curves over message size. */
  private void checkCharts(String test, Element section) {
    ResultSeries headline = run.verdict().results().headline(test).orElse(null);
    if (headline == null) {
      return;
    }
    List<String> measured =
        headline.rows().stream()
            .filter(PairResult::hasValue)
            .map(
                row ->
                    row.label()
                        + (row.sample().retest() ? " (retest) " : " ")
                        + figure(row)
                        + " "
                        + row.grade())
            .toList();
    List<JsonNode> bars = ParsedTables.charts(section, "Bars");
    if (bars.isEmpty()) {
      JsonNode counts = ParsedTables.charts(section, "Histogram").getFirst().get("counts");
      assertThat(counts.valueStream().mapToInt(JsonNode::asInt).sum()).isEqualTo(measured.size());
    } else {
      assertThat(bars.getFirst().get("bars"))
          .filteredOn(bar -> bar.get("value").asDouble() > 0)
          .map(
              bar ->
                  bar.get("label").asText()
                      + " "
                      + bar.get("text").asText()
                      + " "
                      + bar.get("grade").asText())
          .containsExactlyInAnyOrderElementsOf(measured);
    }
    List<JsonNode> points =
        ParsedTables.charts(section, "Curve").stream()
            .flatMap(curve -> curve.findParents("tip").stream())
            .toList();
    List<ResultSeries> sweep = run.verdict().results().series(test);
    for (ResultSeries series : sweep) {
      if (sweep.size() > 1 && series.rows().stream().anyMatch(PairResult::hasValue)) {
        String tip =
            (series.metric().isLatency() ? "p50 " : "")
                + workloadOf(series.workload())
                + " queue pair";
        JsonNode point =
            points.stream()
                .filter(each -> each.get("tip").asText().startsWith(tip))
                .findAny()
                .orElseThrow();
        checkSpread(
            series,
            point.get("min").asDouble(),
            point.get("median").asDouble(),
            point.get("max").asDouble());
      }
    }
  }

  private PairResult rowOf(String test, String label, String workload) {
    return run.rows(test)
        .filter(row -> row.label().equals(label) && workloadOf(row.workload()).equals(workload))
        .findAny()
        .orElseThrow(
            () -> new AssertionError("The judge has no row for " + List.of(test, label, workload)));
  }

  private static String workloadOf(WorkloadId id) {
    return id.profile() != null
        ? id.profile().label()
        : Sizes.format(id.messageSizeBytes()) + ", " + id.queuePairs();
  }
}
