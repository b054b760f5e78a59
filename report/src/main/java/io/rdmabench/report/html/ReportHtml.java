package io.rdmabench.report.html;

import com.fasterxml.jackson.databind.JsonNode;
import com.samskivert.mustache.Escapers;
import com.samskivert.mustache.Mustache;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.input.ResourceFile;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.results.Report;
import io.rdmabench.report.findings.FollowUp;
import io.rdmabench.report.findings.SortedFindings;
import io.rdmabench.report.view.Headline;
import io.rdmabench.report.view.PlainText;
import io.rdmabench.report.view.ReportView;
import io.rdmabench.report.view.Table;
import io.rdmabench.report.view.TestView;
import io.rdmabench.report.view.TimelineView;
import java.io.IOException;
import java.io.StringReader;
import java.io.Writer;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A report as one HTML file that works offline. Its components are the values of the templates. */
public record ReportHtml(
    Overview overview,
    List<Headline> headlines,
    FindingSection findings,
    @Nullable FabricSection fabric,
    List<TimelineSection> timelines,
    List<TestCharts> tests,
    List<HeatMaps> maps,
    List<StorageSection> storage,
    @Nullable HostSection hosts,
    Table<?> settings,
    String spec,
    PageAssets assets) {

  public static void write(Report report, FollowUp next, Writer out) throws IOException {
    // Given the writer, Mustache would wrap its IOException in an exception of its own.
    out.write(
        Mustache.compiler()
            .emptyStringIsFalse(true)
            .zeroIsFalse(true)
            .withEscaper(text -> Escapers.HTML.escape(PlainText.escapeLines(text)))
            .withLoader(name -> new StringReader(PageAssets.text(name + ".mustache")))
            .loadTemplate("page")
            .execute(of(new ReportView(report), next)));
  }

  private static ReportHtml of(ReportView view, FollowUp next) throws IOException {
    Report report = view.report();
    List<TestView> tests = view.verbsTests();
    var axis = new HeatMapAxis(view);
    SortedFindings sorted = SortedFindings.of(view);
    var findings = new FindingSection(sorted);
    return new ReportHtml(
        Overview.of(view, sorted.parts(), next),
        report.tests().stream().map(test -> Headline.of(test, view.test(test.name()))).toList(),
        findings,
        FabricSection.of(view, findings),
        tests.stream()
            .flatMap(test -> TimelineView.of(test).stream())
            .map(timeline -> new TimelineSection(timeline, Subject.suspectsIn(report.findings())))
            .toList(),
        tests.stream().map(TestCharts::new).toList(),
        tests.stream().map(test -> HeatMaps.of(test, axis)).toList(),
        view.storageTests().map(test -> StorageSection.of(test, view)).toList(),
        HostSection.of(view),
        settings(tests),
        report.benchmark() == null
            ? ""
            : ResourceFile.toYaml(Map.of("spec", report.benchmark().spec())),
        PageAssets.load());
  }

  /** The heat maps come before the curves if any pair is abnormal. */
  boolean mapsFirst() {
    return maps.stream().anyMatch(test -> test.abnormalPairs() > 0);
  }

  /** The drawing of the fabric comes first if it shows a fault, or if nothing was measured. */
  boolean fabricFirst() {
    return fabric != null && (fabric.hasMarks() || headlines.isEmpty());
  }

  boolean hasSettings() {
    return !settings.isEmpty() || !spec.isEmpty();
  }

  /**
   * The settings that the measurements recorded: a row for each setting and a column for each test.
   * A setting that varied lists its values.
   */
  private static Table<?> settings(List<TestView> tests) {
    Map<String, Map<String, Set<String>>> byPathAndTest = new LinkedHashMap<>();
    for (TestView test : tests) {
      BiConsumer<String, String> add =
          (path, value) ->
              byPathAndTest
                  .computeIfAbsent(path, _ -> new HashMap<>())
                  .computeIfAbsent(test.name(), _ -> new LinkedHashSet<>())
                  .add(value);
      test.measurements()
          .<Object>flatMap(
              measured -> Stream.of(measured.settings(), measured.route().withFlowLabel(null)))
          .distinct()
          .forEach(part -> forEachLeaf("", Json.MAPPER.valueToTree(part), add));
    }
    var table = new Table<>(List.copyOf(byPathAndTest.entrySet()));
    table.text("Setting", Map.Entry::getKey);
    for (TestView test : tests) {
      table.part(row -> row.getValue().get(test.name())).text(test.name(), Words::list);
    }
    return table;
  }

  /** Visits each value that is no object, with its dotted path. */
  private static void forEachLeaf(String path, JsonNode value, BiConsumer<String, String> visitor) {
    if (value.isObject()) {
      String prefix = path.isEmpty() ? "" : path + ".";
      value.forEachEntry((name, field) -> forEachLeaf(prefix + name, field, visitor));
    } else {
      visitor.accept(path, value.isValueNode() ? value.asText() : value.toString());
    }
  }
}
