package io.rdmabench.report.html;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingLong;

import io.rdmabench.model.finding.Words;
import io.rdmabench.model.host.Counter;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.KernelLine;
import io.rdmabench.model.measurement.Observations;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.results.Report;
import io.rdmabench.model.workload.Endpoint;
import io.rdmabench.report.view.HostTables;
import io.rdmabench.report.view.ReportView;
import io.rdmabench.report.view.SwitchPorts;
import io.rdmabench.report.view.Table;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.BinaryOperator;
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

  private static final BinaryOperator<CounterDelta> LARGER =
      BinaryOperator.maxBy(comparingLong(CounterDelta::count));

  record Subsection(String title, String note, Table<?> table) {}

  record NodeDetails(String name, boolean open, List<Table<?>> tables) {}

  private record CounterDelta(String port, String counter, long count) {
    Counter.@Nullable Kind kind() {
      return Counter.named(counter).map(Counter::kind).orElse(null);
    }

    /** These rise by millions on a healthy fabric, and would crowd out a few errors on a cable. */
    boolean isRoutine() {
      return kind() == Counter.Kind.Congestion || kind() == Counter.Kind.ReceiverNotReady;
    }
  }

  private record LogLine(String node, String when, KernelLine line) {}

  static @Nullable HostSection of(ReportView view) {
    List<Host> hosts = view.report().hosts().stream().filter(host -> !host.isOpaque()).toList();
    if (hosts.isEmpty()) {
      return null;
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
    SwitchPorts switchPorts = view.switchPorts();
    boolean all = hosts.size() <= MAX_NODES;
    List<NodeDetails> nodes =
        (all ? hosts.stream() : namedInFindings(view.report(), hosts))
            .map(
                host ->
                    new NodeDetails(
                        host.node(), hosts.size() == 1, HostTables.details(host, switchPorts)))
            .filter(node -> !node.tables().isEmpty())
            .toList();
    String note = "The nodes of the most severe findings. The JSON report has all " + hosts.size();
    return new HostSection(subsections, all ? "" : note + ".", nodes);
  }

  private static Stream<Host> namedInFindings(Report report, List<Host> hosts) {
    return report.findings().stream()
        .flatMap(finding -> Stream.of(finding.node(), finding.peer()))
        .distinct()
        .flatMap(node -> hosts.stream().filter(host -> host.node().equals(node)))
        .limit(MAX_NODES);
  }

  /** Visits what each end observed during each measurement. */
  private static void forEachEnd(ReportView view, BiConsumer<Endpoint, Observations> visitor) {
    for (Outcome each : view.outcomes().toList()) {
      Optional.ofNullable(each.clientObservations())
          .ifPresent(seen -> visitor.accept(each.client(), seen));
      Optional.ofNullable(each.serverObservations())
          .ifPresent(seen -> visitor.accept(each.server(), seen));
    }
  }

  /** Shows the largest increase and not the sum, since flows that share a port see the same one. */
  private static Subsection counters(ReportView view) {
    Map<List<String>, CounterDelta> byPortAndCounter = new LinkedHashMap<>();
    forEachEnd(
        view,
        (end, seen) -> {
          if (seen.counters() != null) {
            for (var event : seen.counters().withoutZeros().events().entrySet()) {
              var delta = new CounterDelta(end.label(), event.getKey(), event.getValue());
              byPortAndCounter.merge(List.of(delta.port(), delta.counter()), delta, LARGER);
            }
          }
        });
    List<CounterDelta> largest =
        byPortAndCounter.values().stream()
            .sorted(comparing(CounterDelta::isRoutine).thenComparingLong(delta -> -delta.count()))
            .toList();
    return new Subsection(
        "Counters that rose",
        "The largest rise during one measurement." + truncationNote(largest),
        new Table<>(largest.stream().limit(MAX_ROWS).toList())
            .text("Port", CounterDelta::port)
            .text("Counter", CounterDelta::counter)
            .number("Rise", CounterDelta::count)
            .text("Kind", CounterDelta::kind));
  }

  private static Subsection kernelLog(ReportView view, List<Host> hosts) {
    Set<LogLine> lines = new LinkedHashSet<>();
    forEachEnd(
        view, (end, seen) -> addLines(lines, end.node(), "during the run", seen.kernelLog()));
    hosts.forEach(host -> addLines(lines, host.node(), "earlier", host.kernelLog()));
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

  private static void addLines(
      Set<LogLine> lines, String node, String when, @Nullable List<KernelLine> log) {
    if (log != null) {
      log.forEach(line -> lines.add(new LogLine(node, when, line)));
    }
  }

  private static String truncationNote(Collection<?> rows) {
    return rows.size() <= MAX_ROWS
        ? ""
        : " These are the first %d of %d.".formatted(MAX_ROWS, rows.size());
  }
}
