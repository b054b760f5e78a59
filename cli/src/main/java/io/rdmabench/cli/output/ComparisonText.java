package io.rdmabench.cli.output;

import static java.util.stream.Collectors.joining;

import io.rdmabench.crds.status.Phase;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.comparison.ComparisonReport;
import io.rdmabench.model.comparison.ComparisonReport.RunHeader;
import io.rdmabench.model.comparison.EarlierFailure.FailureStatus;
import io.rdmabench.model.comparison.HostChange;
import io.rdmabench.model.comparison.Slowdown;
import io.rdmabench.model.comparison.Trend;
import io.rdmabench.model.comparison.Uncompared;
import io.rdmabench.model.finding.Words;
import io.rdmabench.report.view.Table;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.Predicate;

/** Renders a comparison as text. Long lists are cut short, and the JSON has them whole. */
public final class ComparisonText {
  private static final int MAX_ROWS = 20;

  private final ComparisonReport report;
  private final List<String> lines = new ArrayList<>();

  private ComparisonText(ComparisonReport report) {
    this.report = report;
  }

  public static List<String> lines(ComparisonReport report) {
    return new ComparisonText(report).write();
  }

  private List<String> write() {
    lines.add("Earlier: " + describe(report.earlier()));
    lines.add("Later:   " + describe(report.later()));
    addMedians();
    addSlowdowns();
    addHostChanges();
    for (FailureStatus status : List.of(FailureStatus.values()).reversed()) {
      addFailures(status);
    }
    section("Not compared", report.uncompared().stream().map(Uncompared::message).toList());
    lines.add("");
    lines.add(conclusion());
    return lines;
  }

  /** "Passed" means only that nothing got slower, so it is left out while anything is wrong. */
  private String conclusion() {
    boolean allClear =
        report.later().phase() == Phase.Passed
            && report.earlierFailures().stream()
                .allMatch(each -> each.status() == FailureStatus.Fixed);
    return (report.phase() == Phase.Passed && !allClear ? "" : report.phase() + ": ")
        + report.message();
  }

  /** A sweep shows only the size that slowed down most. */
  private void addMedians() {
    BinaryOperator<Trend> worse = BinaryOperator.minBy(Trend.WORST_FIRST);
    var byTest = new LinkedHashMap<String, Trend>();
    report.trends().forEach(trend -> byTest.merge(trend.test(), trend, worse));
    var table =
        new Table<>(firstOf(byTest.values()))
            .text("WORKLOAD", Trend::workload)
            .number("COMPARED", Trend::compared)
            .text("CHANGE", trend -> trend.median().describe());
    section("Medians", table.lines(), byTest.size());
  }

  private void addSlowdowns() {
    String heading =
        "Slower, by more than %s%% in bandwidth or %s%% in latency"
            .formatted(
                Figures.number(report.tolerance().bandwidthPercent()),
                Figures.number(report.tolerance().latencyPercent()));
    var table =
        new Table<>(firstOf(report.slower()))
            .text("WHERE", Slowdown::label)
            .text("WORST IN", Slowdown::workload)
            .text("CHANGE", slow -> slow.change().describe())
            .text("ALSO IN", ComparisonText::otherTests);
    section(heading, table.lines(), report.slower().size());
  }

  private void addHostChanges() {
    var slowNodes = new HashSet<String>();
    report.slower().forEach(slow -> slowNodes.addAll(slow.nodes()));
    if (!slowNodes.isEmpty()) {
      List<String> changes = changesOn(slowNodes::contains);
      section(
          "Changed on those hosts",
          changes.isEmpty() ? List.of("Nothing that the runs recorded.") : changes);
    }
    section(
        slowNodes.isEmpty() ? "Changed on the hosts" : "Changed on other hosts",
        changesOn(node -> !slowNodes.contains(node)));
  }

  private void addFailures(FailureStatus status) {
    section(
        status.heading,
        report.earlierFailures().stream()
            .filter(failure -> failure.status() == status)
            .map(failure -> "%s (%s)".formatted(failure.label(), failure.finding().reason()))
            .distinct()
            .toList());
  }

  /** One line for each change, with all the places where it was made. */
  private List<String> changesOn(Predicate<String> nodes) {
    var places = new LinkedHashMap<String, List<String>>();
    for (HostChange change : report.hostChanges()) {
      if (nodes.test(change.node())) {
        places.computeIfAbsent(change.what(), _ -> new ArrayList<>()).add(change.label());
      }
    }
    var changes = new ArrayList<String>();
    places.forEach((what, where) -> changes.add(Words.list(where, 3) + ": " + what));
    return changes;
  }

  private void section(String heading, List<String> rows) {
    section(heading, firstOf(rows), rows.size());
  }

  private void section(String heading, List<String> shown, int totalRows) {
    if (totalRows > 0) {
      lines.add("");
      lines.add(heading + ":");
      shown.forEach(line -> lines.add("  " + line));
    }
    if (totalRows > MAX_ROWS) {
      lines.add("  and %d more, which -o json lists".formatted(totalRows - MAX_ROWS));
    }
  }

  private static <T> List<T> firstOf(Collection<T> rows) {
    return rows.stream().limit(MAX_ROWS).toList();
  }

  private static String otherTests(Slowdown slow) {
    return slow.tests().stream().filter(test -> !test.equals(slow.test())).collect(joining(", "));
  }

  private static String describe(RunHeader run) {
    String time =
        run.startTime() == null ? "" : ", " + run.startTime().truncatedTo(ChronoUnit.SECONDS);
    return "%s (%s%s)".formatted(run.name(), run.phase(), time);
  }
}
