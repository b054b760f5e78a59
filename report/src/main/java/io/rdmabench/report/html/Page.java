package io.rdmabench.report.html;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.dataformat.yaml.YAMLGenerator;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.rdmabench.crds.spec.BenchmarkSpec;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.crds.status.TestSummary;
import io.rdmabench.crds.status.TestSummary.Spread;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.crds.units.Sizes;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.results.Report;
import io.rdmabench.model.results.Thresholds;
import io.rdmabench.report.view.FindingGroup;
import io.rdmabench.report.view.Table;
import io.rdmabench.report.view.TestView;
import io.rdmabench.report.view.WorkloadView;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** All that the template fills in. Its size grows with tests and rails, and hardly with nodes. */
record Page(
    Overview overview,
    List<Headline> headlines,
    List<FindingCards> findings,
    List<Test> tests,
    List<HeatMaps> maps,
    List<StorageSection> storage,
    @Nullable HostSection hosts,
    @Nullable Table<?> settings,
    String spec,
    PageAssets assets) {

  /** A test in a few words. */
  record Headline(String name, Phase phase, String figure, String unit, List<String> lines) {}

  /** A test in full. */
  record Test(
      String name, String description, String summing, List<ChartCard> figures, Table<?> table) {}

  static Page of(Report report) throws IOException {
    List<TestView> tests = TestView.of(report);
    var nodes = new HeatMaps.Nodes(report);
    return new Page(
        Overview.of(report),
        report.tests().stream().map(summary -> headline(summary, tests)).toList(),
        FindingGroup.of(report).stream().map(FindingCards::of).toList(),
        tests.stream()
            .map(
                test ->
                    new Test(
                        test.name(),
                        test.description(),
                        test.summing().orElse(""),
                        TestCharts.of(test),
                        test.overPairs()))
            .toList(),
        tests.stream().map(test -> HeatMaps.of(test, nodes)).toList(),
        StorageSection.of(report),
        HostSection.of(report).orElse(null),
        unlessEmpty(SettingsTable.inForce(tests)),
        report.benchmark() == null ? "" : yaml(report.benchmark().spec()),
        PageAssets.load());
  }

  /** A pair that falls short matters more than any curve. */
  boolean mapsFirst() {
    return maps.stream().anyMatch(test -> test.badPairs() > 0);
  }

  boolean hasSettings() {
    return settings != null || !spec.isEmpty();
  }

  private static Headline headline(TestSummary summary, List<TestView> tests) {
    Optional<WorkloadView> measured =
        tests.stream()
            .filter(test -> test.name().equals(summary.name()))
            .map(TestView::headline)
            .findAny();
    boolean timesLatency =
        measured.map(WorkloadView::timesLatency).orElse(summary.bandwidthGbps() == null);
    Spread spread = timesLatency ? summary.latencyMicros() : summary.bandwidthGbps();
    if (spread == null) {
      return new Headline(
          summary.name(), summary.phase(), "", "", List.of("Nothing was measured."));
    }
    var lines = new ArrayList<String>();
    measured.ifPresent(
        workload ->
            lines.add((workload.planned().size() > 1 ? "Median at " : "At ") + workload.label()));
    if (summary.profiles() != null && summary.messageSizeBytes() != null) {
      lines.add("Median of the clients, at " + Sizes.format(summary.messageSizeBytes()));
    }
    if (spread.min() < spread.max()) {
      lines.add(
          "Worst %s, best %s"
              .formatted(
                  Figures.number(timesLatency ? spread.max() : spread.min()),
                  Figures.number(timesLatency ? spread.min() : spread.max())));
    }
    measured
        .filter(_ -> !timesLatency)
        .map(workload -> workload.valuesOf(Thresholds::ceilingGbps))
        .filter(ceilings -> ceilings.size() == 1)
        .ifPresent(
            ceilings ->
                lines.add(
                    "%s of the ceiling of %s"
                        .formatted(
                            Words.percent(spread.median() / ceilings.getFirst()),
                            Figures.number(ceilings.getFirst()))));
    return new Headline(
        summary.name(),
        summary.phase(),
        Figures.number(spread.median()),
        timesLatency ? "µs" : "Gb/s",
        lines);
  }

  private static @Nullable Table<?> unlessEmpty(Table<?> table) {
    return table.isEmpty() ? null : table;
  }

  private static String yaml(BenchmarkSpec spec) throws JsonProcessingException {
    return YAMLMapper.builder()
        .disable(YAMLGenerator.Feature.WRITE_DOC_START_MARKER)
        .enable(
            YAMLGenerator.Feature.MINIMIZE_QUOTES,
            YAMLGenerator.Feature.ALWAYS_QUOTE_NUMBERS_AS_STRINGS)
        .build()
        .writeValueAsString(
            Map.of("spec", Json.MAPPER.<com.fasterxml.jackson.databind.JsonNode>valueToTree(spec)));
  }
}
