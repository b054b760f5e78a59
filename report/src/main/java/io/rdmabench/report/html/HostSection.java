package io.rdmabench.report.html;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import io.rdmabench.model.finding.Words;
import io.rdmabench.model.host.Counter;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.KernelLine;
import io.rdmabench.model.measurement.Observations;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.results.Report;
import io.rdmabench.model.workload.Endpoint;
import io.rdmabench.report.view.Groups;
import io.rdmabench.report.view.HostTables;
import io.rdmabench.report.view.Table;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The evidence on the hosts: the whole cluster in a few tables, then the nodes that matter in full.
 *
 * @param nodesNote which nodes those are
 */
record HostSection(List<Part> parts, String nodesNote, List<Node> nodes) {
  private static final int MAX_NODES = 32;
  private static final int MAX_ROWS = 25;

  /** A table with its words. One that would be empty is left out, unless its note says why. */
  record Part(String title, String note, @Nullable Table<?> table) {
    static Stream<Part> of(String title, String note, Table<?> table) {
      return table.isEmpty() ? Stream.empty() : Stream.of(new Part(title, note, table));
    }
  }

  /** One host in full. */
  record Node(String name, boolean open, List<Table<?>> tables) {}

  private record Seen(Endpoint end, Observations observations) {}

  private record Rise(String port, String counter, long count) {
    Optional<Counter.Kind> kind() {
      return Counter.named(counter).map(Counter::kind);
    }
  }

  private record Line(String node, boolean duringRun, KernelLine line) {}

  static Optional<HostSection> of(Report report) {
    List<Host> hosts = report.hosts().stream().filter(host -> !host.isOpaque()).toList();
    if (hosts.isEmpty()) {
      return Optional.empty();
    }
    List<Seen> seen = seenIn(report).toList();
    Stream<Part> kinds =
        hosts.size() == 1
            ? Stream.empty()
            : Part.of(
                "Ports",
                "Those that are alike share a row, and the rarest kind comes first.",
                HostTables.portKinds(hosts));
    List<Part> parts =
        Stream.of(
                kinds,
                Part.of("Machines", "", HostTables.machineKinds(hosts)),
                rises(seen),
                kernelLines(hosts, seen))
            .flatMap(some -> some)
            .toList();

    List<Host> inFull = hosts.size() <= MAX_NODES ? hosts : namedInFindings(report, hosts);
    return Optional.of(
        new HostSection(
            parts,
            hosts.size() <= MAX_NODES
                ? ""
                : "The nodes of the gravest findings. The JSON report has all %d."
                    .formatted(hosts.size()),
            inFull.stream()
                .map(
                    host ->
                        new Node(
                            host.node(),
                            hosts.size() == 1,
                            Stream.of(HostTables.ports(host), HostTables.census(host))
                                .filter(table -> !table.isEmpty())
                                .toList()))
                .filter(node -> !node.tables().isEmpty())
                .toList()));
  }

  private static List<Host> namedInFindings(Report report, List<Host> hosts) {
    Map<String, Host> byName =
        hosts.stream().collect(toMap(Host::node, host -> host, (first, _) -> first));
    return report.findings().stream()
        .flatMap(finding -> Stream.of(finding.node(), finding.peer()))
        .filter(Objects::nonNull)
        .distinct()
        .flatMap(node -> Stream.ofNullable(byName.get(node)))
        .limit(MAX_NODES)
        .toList();
  }

  private static Stream<Seen> seenIn(Report report) {
    return Stream.<Outcome>concat(report.measurements().stream(), report.problems().stream())
        .flatMap(
            outcome ->
                Stream.concat(
                    seen(outcome.client(), outcome.clientObservations()),
                    seen(outcome.server(), outcome.serverObservations())));
  }

  private static Stream<Seen> seen(Endpoint end, @Nullable Observations observations) {
    return observations == null ? Stream.empty() : Stream.of(new Seen(end, observations));
  }

  /** Flows that share a port see the same rise, so rises cannot be added up. */
  private static Stream<Part> rises(List<Seen> seen) {
    Stream<Rise> all =
        seen.stream()
            .flatMap(
                each ->
                    Optional.ofNullable(each.observations().counters()).stream()
                        .flatMap(counters -> counters.withoutZeros().events().entrySet().stream())
                        .map(
                            event ->
                                new Rise(each.end().label(), event.getKey(), event.getValue())));
    List<Rise> largest =
        Groups.by(all, rise -> List.of(rise.port(), rise.counter()))
            .map(alike -> Collections.max(alike, comparingLong(Rise::count)))
            .sorted(
                comparing((Rise rise) -> rise.kind().filter(HostSection::isEveryday).isPresent())
                    .thenComparingLong(rise -> -rise.count()))
            .toList();
    return Part.of(
        "Counters that rose",
        "The largest rise during one measurement." + cut(largest),
        new Table<>(largest.stream().limit(MAX_ROWS).toList())
            .text("Port", Rise::port)
            .text("Counter", Rise::counter)
            .number("Rise", rise -> String.valueOf(rise.count()))
            .text("Kind", rise -> rise.kind().map(Counter.Kind::name).orElse("")));
  }

  /** These rise by millions on a healthy fabric, and would crowd out a few errors on a cable. */
  private static boolean isEveryday(Counter.Kind kind) {
    return kind == Counter.Kind.Congestion || kind == Counter.Kind.ReceiverNotReady;
  }

  private static Stream<Part> kernelLines(List<Host> hosts, List<Seen> seen) {
    List<Line> lines =
        Stream.concat(
                seen.stream()
                    .flatMap(
                        each -> linesOf(each.end().node(), true, each.observations().kernelLog())),
                hosts.stream().flatMap(host -> linesOf(host.node(), false, host.kernelLog())))
            .distinct()
            .toList();
    List<String> unread =
        hosts.stream().filter(host -> host.kernelLog() == null).map(Host::node).toList();
    String unknown =
        unread.isEmpty()
            ? ""
            : "The kernel log of %s could not be read.".formatted(Words.list(unread, 4));
    if (lines.isEmpty()) {
      return Stream.of(
          new Part(
              "Kernel lines", unread.isEmpty() ? "No line matched a pattern." : unknown, null));
    }
    return Part.of(
        "Kernel lines",
        (unknown + cut(lines)).strip(),
        new Table<>(lines.stream().limit(MAX_ROWS).toList())
            .text("Node", Line::node)
            .text("When", line -> line.duringRun() ? "during the run" : "earlier")
            .number("Times", line -> String.valueOf(line.line().count()))
            .text("Line", line -> line.line().text()));
  }

  private static Stream<Line> linesOf(
      String node, boolean duringRun, @Nullable List<KernelLine> log) {
    return requireNonNullElse(log, List.<KernelLine>of()).stream()
        .map(line -> new Line(node, duringRun, line));
  }

  private static String cut(List<?> rows) {
    return rows.size() <= MAX_ROWS
        ? ""
        : " These are the first %d of %d.".formatted(MAX_ROWS, rows.size());
  }
}
