package io.rdmabench.acceptance.outputs;

import static java.util.Comparator.naturalOrder;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.csv.CsvMapper;
import com.fasterxml.jackson.dataformat.csv.CsvSchema;
import io.rdmabench.analysis.compare.ComparedRun;
import io.rdmabench.analysis.compare.RunComparison;
import io.rdmabench.analysis.compare.Tolerance;
import io.rdmabench.analysis.run.NodeSummaries;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.crds.status.TestSummary;
import io.rdmabench.crds.status.TestSummary.Spread;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.crds.units.Sizes;
import io.rdmabench.model.comparison.Slowdown;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.results.Grade;
import io.rdmabench.model.results.NodeSummary;
import io.rdmabench.model.results.PairResult;
import io.rdmabench.model.results.ResultSeries;
import io.rdmabench.model.results.ResultTable;
import io.rdmabench.model.results.WorkloadId;
import io.rdmabench.model.workload.PortId;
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
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jsoup.Jsoup;
import org.jsoup.nodes.Document;
import org.jsoup.nodes.Element;
import org.jsoup.parser.Parser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * For any simulated run, each output gives each pair the figure and the grade that the judge gave
 * it, and those agree with the findings. The outputs are written from a report that was read back
 * from JSON, and are parsed as a user's program would parse them.
 */
class OutputsAgreeTest {
  private static final int RUNS = Integer.getInteger("rdmabench.seeds", 120);

  /** The text leaves out its column of grades if it would hold only these. */
  private static final Set<Grade> UNREMARKABLE = EnumSet.of(Grade.Ok, Grade.NotCompared);

  private static final Pattern QUOTED_PAIR =
      Pattern.compile("(t\\d \\([^)]+\\)) on (\\S+ → \\S+) gave ([\\d.]+)");

  private static final String P50 = "P50 µs".toUpperCase(Locale.ROOT);

  private RandomRun run;

  static IntStream seeds() {
    return IntStream.range(0, RUNS);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void everyOutputAgreesWithTheJudge(int seed) throws IOException {
    run = RandomRun.of(seed, false);
    String text = run.in(Format.TEXT);
    Document page = Jsoup.parse(run.in(Format.HTML));
    Document junit = Jsoup.parse(run.in(Format.JUNIT), Parser.xmlParser());

    checkFindings();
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
    checkMetrics();
    checkComparison(RandomRun.of(seed, true));
  }

  @Test
  void theSeedsCoverTheGradesThatASimulationCanGive() throws IOException {
    Set<Grade> ofVerbs = EnumSet.noneOf(Grade.class);
    Set<Grade> ofStorage = EnumSet.noneOf(Grade.class);
    for (int seed = 0; seed < RUNS; seed++) {
      RandomRun.of(seed, false)
          .rows()
          .forEach(
              row -> (row.workload().profile() == null ? ofVerbs : ofStorage).add(row.grade()));
    }

    assertThat(ofVerbs)
        .contains(
            Grade.Ok,
            Grade.Tolerated,
            Grade.Recovered,
            Grade.Busy,
            Grade.Invalid,
            Grade.BelowThreshold,
            Grade.Slow,
            Grade.Failed);
    assertThat(ofStorage).contains(Grade.Ok, Grade.Recovered, Grade.BelowThreshold, Grade.Slow);
  }

  private void checkFindings() {
    List<Finding> failures =
        run.report().findings().stream()
            .filter(each -> each.severity() == Finding.Severity.Failure)
            .toList();
    List<PairResult> failing = run.rows().filter(row -> row.grade().fails()).toList();

    assertThat(run.rows()).as(run.spec()).noneMatch(row -> row.grade() == Grade.Ungraded);
    for (PairResult row : failing) {
      assertThat(failures)
          .as("a finding for %s", describe(row))
          .anyMatch(failure -> isAbout(failure, row));
    }
    for (Finding failure : failures) {
      assertThat(failing).as("a row for %s", failure).anyMatch(row -> isAbout(failure, row));
      for (MatchResult quote : QUOTED_PAIR.matcher(failure.message()).results().toList()) {
        assertThat(failing)
            .as(failure.message())
            .filteredOn(
                row ->
                    row.workload().label().equals(quote.group(1))
                        && row.label().equals(quote.group(2)))
            .singleElement()
            .matches(
                row ->
                    row.sample().values().values().stream()
                        .map(Figures::number)
                        .anyMatch(quote.group(3)::equals));
      }
    }
    for (TestSummary test : run.report().tests()) {
      assertThat(test.phase() == Phase.Failed)
          .as("%s is %s", test.name(), test.phase())
          .isEqualTo(run.rows(test.name()).anyMatch(row -> row.grade().fails()));
    }
  }

  /** A missed expectation names its worst pair, and stands for all pairs of its test. */
  private static boolean isAbout(Finding failure, PairResult row) {
    return failure.reason().equals("BelowExpectation")
        ? row.workload().test().equals(failure.test())
        : Stream.of(row.client(), row.server())
            .anyMatch(
                end ->
                    (failure.node() == null || failure.node().equals(end.node()))
                        && (failure.rail() == null
                            || end.isOpaque()
                            || failure.rail().equals(end.rail())));
  }

  private void checkJson() {
    assertThat(
            ResultTable.of(run.report()).series().stream()
                .flatMap(series -> series.rows().stream()))
        .map(OutputsAgreeTest::describe)
        .containsExactlyInAnyOrderElementsOf(run.rows().map(OutputsAgreeTest::describe).toList());
  }

  private void checkCsv() throws IOException {
    List<Map<String, String>> lines =
        new CsvMapper()
            .readerForMapOf(String.class)
            .with(CsvSchema.emptySchema().withHeader())
            .<Map<String, String>>readValues(run.in(Format.CSV))
            .readAll();
    ResultTable table = run.verdict().results();
    List<PairResult> rows =
        Stream.of(
                run.report().measurements().stream().map(table::rowOf),
                run.report().problems().stream().map(table::rowOf),
                run.report().storageMeasurements().stream().map(table::rowOf))
            .flatMap(some -> some)
            .toList();

    assertThat(lines).hasSameSizeAs(rows);
    for (int index = 0; index < rows.size(); index++) {
      PairResult row = rows.get(index);
      Map<String, String> line = lines.get(index);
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

  /**
   * A port's figure is that of one of its pairs, and a port that is blamed for failing has none.
   */
  private void checkMetrics() {
    var summaries = new NodeSummaries(run.plan(), run.verdict());
    for (Host host : run.report().hosts()) {
      NodeSummary node = summaries.of(host.node());
      for (NodeSummary.PortResult port : node.ports()) {
        var id = new PortId(host.node(), port.rail());
        Predicate<PairResult> ofPort =
            row -> row.client().id().equals(id) || row.server().id().equals(id);
        if (port.failed()) {
          assertThat(run.rows().filter(ofPort)).anyMatch(row -> row.grade() == Grade.Failed);
          continue;
        }
        assertThat(run.verdict().results().headline(port.test()).orElseThrow().rows())
            .filteredOn(ofPort.and(PairResult::hasValue))
            .map(row -> Figures.rounded(row.value()))
            .contains(port.gbps() != null ? port.gbps() : port.micros());
        List<PairResult> inbound =
            run.rows(port.test()).filter(row -> row.server().id().equals(id)).toList();
        assertThat(
                node.verdict() == NodeSummary.NodeVerdict.Failed
                    && !inbound.isEmpty()
                    && inbound.stream().allMatch(row -> row.grade() == Grade.Failed)
                    && node.faults().stream().anyMatch(fault -> port.rail().equals(fault.rail())))
            .as("%s has a figure, though every pair into it failed", id)
            .isFalse();
      }
      assertThat(node.verdict() == NodeSummary.NodeVerdict.Failed)
          .isEqualTo(
              run.verdict().culprits().stream().anyMatch(each -> host.node().equals(each.node())));
    }
  }

  /**
   * Compare quotes the rows' figures, and sees each pair that fell far below its healthy figure.
   */
  private void checkComparison(RandomRun healthy) {
    List<Slowdown> slower =
        new RunComparison(
                ComparedRun.of("before", healthy.report()),
                ComparedRun.of("after", run.report()),
                Tolerance.of(run.plan()))
            .slower();
    for (Slowdown slowdown : slower) {
      assertThat(figuresOn(slowdown, healthy)).contains(slowdown.change().before());
      assertThat(figuresOn(slowdown, run)).contains(slowdown.change().after());
    }
    for (PairResult row :
        run.rows()
            .filter(each -> each.grade() == Grade.Slow && each.isPlanned() && each.score() < 0.8)
            .toList()) {
      assertThat(slower)
          .as(describe(row))
          .anyMatch(slowdown -> slowdown.nodes().stream().anyMatch(row.pair().nodes()::contains));
    }
  }

  private static List<Double> figuresOn(Slowdown slowdown, RandomRun run) {
    return run.rows()
        .filter(row -> row.hasValue() && row.workload().label().equals(slowdown.workload()))
        .filter(row -> slowdown.nodes().stream().anyMatch(row.pair().nodes()::contains))
        .map(row -> Figures.rounded(row.value()))
        .toList();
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

  private static String figure(PairResult row) {
    return row.hasValue() ? Figures.number(row.value()) : "";
  }

  private static String percent(PairResult row) {
    return row.hasValue() && row.group() != null
        ? Math.round(100 * (row.value() / row.group().reference())) + "%"
        : "";
  }

  private static String describe(PairResult row) {
    return "%s %s: %s %s %s, retest %s"
        .formatted(
            row.workload().label(),
            row.label(),
            figure(row),
            percent(row),
            row.grade(),
            row.sample().retest());
  }
}
