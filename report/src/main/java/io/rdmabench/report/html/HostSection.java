package io.rdmabench.report.html;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingLong;

import io.rdmabench.model.finding.Words;
import io.rdmabench.model.host.Counter;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.KernelLine;
import io.rdmabench.model.measurement.Observations;
import io.rdmabench.model.results.Report;
import io.rdmabench.model.workload.Endpoint;
import io.rdmabench.report.view.Groups;
import io.rdmabench.report.view.HostTables;
import io.rdmabench.report.view.ReportView;
import io.rdmabench.report.view.Table;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The evidence on the hosts: a few tables over all nodes, and then single nodes in full.
 *
 * @param nodesNote says which nodes those are, if they are not all
 */
record HostSection(List<Subsection> subsections, String nodesNote, List<NodeDetails> nodes) {
  private static final int MAX_NODES = 32;
  private static final int MAX_ROWS = 25;

  record Subsection(String title, String note, Table<?> table) {}

  record NodeDetails(String name, boolean open, List<Table<?>> tables) {}

  private record CounterDelta(String port, String counter, long count) {
    Optional<Counter.Kind> kind() {
      return Counter.named(counter).map(Counter::kind);
    }

    /** These rise by millions on a healthy fabric, and would crowd out a few errors on a cable. */
    boolean isRoutine() {
      return kind()
          .filter(kind -> kind == Counter.Kind.Congestion || kind == Counter.Kind.ReceiverNotReady)
          .isPresent();
    }
  }

  private record LogLine(String node, String when, KernelLine line) {}

  static Optional<HostSection> of(ReportView view) {
    List<Host> hosts = view.report().hosts().stream().filter(host -> !host.isOpaque()).toList();
    if (hosts.isEmpty()) {
      return Optional.empty();
    }
    var subsections = new ArrayList<Subsection>();
    if (hosts.size() > 1) {
      String note = "Those that are alike share a row, and the rarest kind comes first.";
      subsections.add(new Subsection("Ports", note, HostTables.portKinds(hosts)));
    }
    subsections.add(new Subsection("Machines", "", HostTables.machineKinds(hosts)));
    subsections.add(counters(view));
    subsections.removeIf(subsection -> subsection.table().isEmpty());
    subsections.add(kernelLog(view, hosts));
    boolean all = hosts.size() <= MAX_NODES;
    return Optional.of(
        new HostSection(
            subsections,
            all
                ? ""
                : "The nodes of the most severe findings. The JSON report has all %d."
                    .formatted(hosts.size()),
            (all ? hosts.stream() : namedInFindings(view.report(), hosts))
                .map(
                    host ->
                        new NodeDetails(host.node(), hosts.size() == 1, HostTables.details(host)))
                .filter(node -> !node.tables().isEmpty())
                .toList()));
  }

  private static Stream<Host> namedInFindings(Report report, List<Host> hosts) {
    return report.findings().stream()
        .flatMap(finding -> Stream.of(finding.node(), finding.peer()))
        .distinct()
        .flatMap(node -> hosts.stream().filter(host -> host.node().equals(node)))
        .limit(MAX_NODES);
  }

  /** What each end observed during each measurement. */
  private static <T> Stream<T> observed(
      ReportView view, BiFunction<Endpoint, Observations, Stream<T>> read) {
    return view.outcomes()
        .flatMap(
            each ->
                Stream.concat(
                    Stream.ofNullable(each.clientObservations())
                        .flatMap(seen -> read.apply(each.client(), seen)),
                    Stream.ofNullable(each.serverObservations())
                        .flatMap(seen -> read.apply(each.server(), seen))));
  }

  /** Shows the largest increase and not the sum, since flows that share a port see the same one. */
  private static Subsection counters(ReportView view) {
    Stream<CounterDelta> all =
        observed(
            view,
            (end, seen) ->
                Stream.ofNullable(seen.counters())
                    .flatMap(counters -> counters.withoutZeros().events().entrySet().stream())
                    .map(event -> new CounterDelta(end.label(), event.getKey(), event.getValue())));
    List<CounterDelta> largest =
        Groups.by(all, delta -> List.of(delta.port(), delta.counter()))
            .map(same -> Collections.max(same, comparingLong(CounterDelta::count)))
            .sorted(comparing(CounterDelta::isRoutine).thenComparingLong(delta -> -delta.count()))
            .toList();
    return new Subsection(
        "Counters that rose",
        "The largest rise during one measurement." + truncationNote(largest),
        new Table<>(largest.stream().limit(MAX_ROWS).toList())
            .text("Port", CounterDelta::port)
            .text("Counter", CounterDelta::counter)
            .number("Rise", CounterDelta::count)
            .text("Kind", delta -> delta.kind().orElse(null)));
  }

  private static Subsection kernelLog(ReportView view, List<Host> hosts) {
    List<LogLine> lines =
        Stream.concat(
                observed(
                    view, (end, seen) -> logLines(end.node(), "during the run", seen.kernelLog())),
                hosts.stream().flatMap(host -> logLines(host.node(), "earlier", host.kernelLog())))
            .distinct()
            .toList();
    List<String> unread =
        hosts.stream().filter(host -> host.kernelLog() == null).map(Host::node).toList();
    String note =
        !unread.isEmpty()
            ? "The kernel log of %s could not be read.".formatted(Words.list(unread, 4))
            : lines.isEmpty() ? "No line matched a pattern." : "";
    return new Subsection(
        "Kernel lines",
        (note + truncationNote(lines)).strip(),
        new Table<>(lines.stream().limit(MAX_ROWS).toList())
            .text("Node", LogLine::node)
            .text("When", LogLine::when)
            .number("Times", each -> each.line().count())
            .text("Line", each -> each.line().text()));
  }

  private static Stream<LogLine> logLines(
      String node, String when, @Nullable List<KernelLine> log) {
    return log == null ? Stream.empty() : log.stream().map(line -> new LogLine(node, when, line));
  }

  private static String truncationNote(List<?> rows) {
    return rows.size() <= MAX_ROWS
        ? ""
        : " These are the first %d of %d.".formatted(MAX_ROWS, rows.size());
  }
}
