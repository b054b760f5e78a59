package io.rdmabench.cli.output;

import static java.util.Comparator.comparingDouble;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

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
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;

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
    // A sweep shows only the size that slowed down most.
    section(
        "Medians",
        List.copyOf(
            report.trends().stream()
                .collect(
                    toMap(
                        Trend::test,
                        trend -> trend,
                        BinaryOperator.minBy(
                            comparingDouble((Trend trend) -> trend.median().speedRatio())),
                        LinkedHashMap::new))
                .values()),
        rows ->
            new Table<>(rows)
                .text("WORKLOAD", Trend::workload)
                .number("COMPARED", trend -> String.valueOf(trend.compared()))
                .text("CHANGE", trend -> trend.median().describe())
                .lines());
    section(
        "Slower, by more than %s%% in bandwidth or %s%% in latency"
            .formatted(
                Figures.number(report.tolerance().bandwidthPercent()),
                Figures.number(report.tolerance().latencyPercent())),
        report.slower(),
        rows ->
            new Table<>(rows)
                .text("WHERE", Slowdown::label)
                .text("WORST IN", Slowdown::workload)
                .text("CHANGE", slow -> slow.change().describe())
                .text(
                    "ALSO IN",
                    slow ->
                        slow.tests().stream()
                            .filter(test -> !test.equals(slow.test()))
                            .collect(joining(", ")))
                .lines());
    Set<String> slowNodes =
        report.slower().stream().flatMap(slow -> slow.nodes().stream()).collect(toSet());
    List<String> onSlowNodes = changes(change -> slowNodes.contains(change.node()));
    section(
        "Changed on those hosts",
        onSlowNodes.isEmpty() && !slowNodes.isEmpty()
            ? List.of("Nothing that the runs recorded.")
            : onSlowNodes,
        rows -> rows);
    section(
        slowNodes.isEmpty() ? "Changed on the hosts" : "Changed on other hosts",
        changes(change -> !slowNodes.contains(change.node())),
        rows -> rows);
    addFailures("Still failing", FailureStatus.StillFailing);
    addFailures("Failed earlier and not tested again", FailureStatus.NotTested);
    addFailures("Fixed", FailureStatus.Fixed);
    section(
        "Not compared",
        report.uncompared().stream().map(Uncompared::message).toList(),
        rows -> rows);
    lines.add("");
    lines.add(report.phase() + ": " + report.message());
    return lines;
  }

  private void addFailures(String heading, FailureStatus status) {
    section(
        heading,
        report.earlierFailures().stream()
            .filter(failure -> failure.status() == status)
            .map(failure -> "%s (%s)".formatted(failure.label(), failure.finding().reason()))
            .distinct()
            .toList(),
        rows -> rows);
  }

  /** One line for each change, with all the places where it was made. */
  private List<String> changes(Predicate<HostChange> wanted) {
    return report.hostChanges().stream()
        .filter(wanted)
        .collect(
            groupingBy(
                HostChange::what,
                LinkedHashMap::new,
                mapping(HostChange::label, Collectors.toList())))
        .entrySet()
        .stream()
        .map(change -> Words.list(change.getValue(), 3) + ": " + change.getKey())
        .toList();
  }

  private <T> void section(String heading, List<T> rows, Function<List<T>, List<String>> layout) {
    if (!rows.isEmpty()) {
      lines.add("");
      lines.add(heading + ":");
      layout
          .apply(rows.subList(0, Math.min(MAX_ROWS, rows.size())))
          .forEach(line -> lines.add("  " + line));
    }
    if (rows.size() > MAX_ROWS) {
      lines.add("  and %d more, which -o json lists".formatted(rows.size() - MAX_ROWS));
    }
  }

  private static String describe(RunHeader side) {
    return "%s (%s%s)"
        .formatted(
            side.name(),
            side.phase(),
            side.startTime() == null
                ? ""
                : ", " + side.startTime().truncatedTo(ChronoUnit.SECONDS));
  }
}
