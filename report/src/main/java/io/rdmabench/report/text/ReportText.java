package io.rdmabench.report.text;

import static java.util.stream.Collectors.joining;

import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.crds.units.Sizes;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.host.Gid;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.measurement.Bandwidth;
import io.rdmabench.model.measurement.EndpointStats;
import io.rdmabench.model.measurement.Latency;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.results.Report;
import io.rdmabench.model.workload.Endpoint;
import io.rdmabench.model.workload.PathAttributes;
import io.rdmabench.report.view.FindingGroup;
import io.rdmabench.report.view.HostTables;
import io.rdmabench.report.view.PlainText;
import io.rdmabench.report.view.Table;
import io.rdmabench.report.view.TestView;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A report for people: a table for each test, then the findings and the verdict. A large run is
 * summed up, so that it fits a few screens.
 */
public final class ReportText {
  private static final int WIDTH = 100;
  private static final int MAX_ROWS = 48;
  private static final int MAX_PORTS = 16;
  private static final int WORST_PAIRS = 5;
  private static final int FINDINGS_OF_A_REASON = 5;

  private ReportText() {}

  public static String of(Report report) {
    var lines = new ArrayList<String>();
    TestView.of(report).forEach(test -> lines.addAll(linesOf(test)));
    if (!report.measurements().isEmpty()) {
      lines.add("");
      lines.addAll(ports(report));
    }
    lines.addAll(StorageText.lines(report));
    if (report.tests().isEmpty()) {
      lines.addAll(HostText.lines(report.hosts()));
    }
    FindingGroup.of(report).forEach(group -> lines.addAll(linesOf(group)));
    lines.add("");
    boolean saidAbove =
        report.findings().stream()
            .anyMatch(finding -> report.message().startsWith(finding.message()));
    lines.add(report.phase() + (saidAbove ? "." : ": " + report.message()));
    return lines.stream().map(PlainText::escape).collect(joining("\n"));
  }

  private static List<String> linesOf(TestView test) {
    List<Measurement> rows = test.measurements();
    if (rows.isEmpty()) {
      return List.of();
    }
    var body = new ArrayList<String>();
    if (listsEach(rows)) {
      body.addAll(table(rows).lines());
    } else {
      test.summing().ifPresent(body::add);
      body.addAll(test.overPairs().lines());
      body.add("");
      body.addAll(test.worstPairs(WORST_PAIRS).lines());
    }
    return Stream.concat(
            Stream.of("", test.name() + ": " + test.description()),
            body.stream().map(line -> ("  " + line).stripTrailing()))
        .toList();
  }

  /** A sweep between two ports is listed however long it is. */
  private static boolean listsEach(List<Measurement> rows) {
    return rows.size() <= MAX_ROWS
        || rows.stream().map(Measurement::pairLabel).distinct().count() <= 2;
  }

  private static List<String> ports(Report report) {
    List<Measurement> all = report.measurements();
    if (all.stream()
            .flatMap(measured -> Stream.of(measured.client().id(), measured.server().id()))
            .distinct()
            .count()
        > MAX_PORTS) {
      return HostTables.portKinds(report.hosts()).lines();
    }
    Stream<String> links =
        all.stream()
            .flatMap(
                measured ->
                    Stream.of(measured.client(), measured.server())
                        .filter(end -> !end.isOpaque())
                        .map(end -> describe(end, measured.route(), report.hosts())));
    Stream<String> gpus =
        all.stream()
            .flatMap(
                measured ->
                    Stream.concat(
                        gpuOf(measured.client(), measured.clientConditions()),
                        gpuOf(measured.server(), measured.serverConditions())));
    String cpu =
        "CPU is that of the client%s; 100%% is one core, which polling fills at any rate."
            .formatted(all.getFirst().serverConditions() == null ? "" : " and the server");
    return Stream.concat(Stream.concat(links, gpus).distinct(), Stream.of(cpu)).toList();
  }

  private static List<String> linesOf(FindingGroup group) {
    var lines = new ArrayList<String>();
    for (Finding finding : group.findings().stream().limit(FINDINGS_OF_A_REASON).toList()) {
      lines.add("");
      lines.addAll(
          wrap(
              "%s (%s): %s".formatted(finding.severity(), finding.reason(), finding.message()),
              ""));
      FindingGroup.causesOf(finding).forEach(cause -> lines.addAll(wrap(cause, "  ")));
      lines.addAll(wrap(finding.remedy(), "  "));
    }
    int rest = group.findings().size() - FINDINGS_OF_A_REASON;
    if (rest > 0) {
      List<String> subjects = group.subjectsAfter(FINDINGS_OF_A_REASON);
      lines.add("");
      lines.addAll(
          wrap(
              "%s (%s): %d more%s. -o json has them all."
                  .formatted(
                      group.severity(),
                      group.reason(),
                      rest,
                      subjects.isEmpty() ? "" : ", on " + Words.list(subjects, 24)),
              ""));
    }
    return lines;
  }

  private static Table<Measurement> table(List<Measurement> rows) {
    return new Table<>(rows)
        .text("PAIR", measured -> measured.pairLabel() + (measured.retest() ? " (retest)" : ""))
        .number("SIZE", measured -> Sizes.format(measured.messageSizeBytes()))
        .number("QPS", measured -> String.valueOf(measured.queuePairs()))
        .number("Gb/s", figure(Measurement::bandwidthGbps, Bandwidth::mean))
        .number("WORST", figure(Measurement::bandwidthGbps, Bandwidth::min))
        .number("BEST", figure(Measurement::bandwidthGbps, Bandwidth::max))
        .number(
            "Gb/s →",
            figure(Measurement::directions, both -> both.clientToServer().bandwidthGbps().mean()))
        .number(
            "Gb/s ←",
            figure(Measurement::directions, both -> both.serverToClient().bandwidthGbps().mean()))
        .number(
            "MESSAGES",
            measured ->
                measured.bandwidthGbps() == null
                    ? ""
                    : Figures.messageRate(measured.messagesPerSecond()))
        .number("LOST", measured -> Objects.toString(measured.lostMessages(), ""))
        .number("MIN µs", figure(Measurement::latencyMicros, Latency::min))
        .number("P50 µs", figure(Measurement::latencyMicros, Latency::p50))
        .number("MEAN µs", figure(Measurement::latencyMicros, Latency::mean))
        .number("P99 µs", figure(Measurement::latencyMicros, Latency::p99))
        .number("P99.9 µs", figure(Measurement::latencyMicros, Latency::p999))
        .number("MAX µs", figure(Measurement::latencyMicros, Latency::max))
        .number(
            "CPU",
            measured ->
                Stream.concat(
                        Stream.of(measured.clientConditions()),
                        Stream.ofNullable(measured.serverConditions()))
                    .map(end -> Math.round(end.cpuPercent()) + "%")
                    .collect(joining(" ")));
  }

  private static <T> Function<Measurement, @Nullable Object> figure(
      Function<Measurement, @Nullable T> part, ToDoubleFunction<T> value) {
    return measured -> {
      T figures = part.apply(measured);
      return figures == null ? "" : Figures.number(value.applyAsDouble(figures));
    };
  }

  private static String describe(Endpoint end, PathAttributes route, List<Host> hosts) {
    String link =
        hosts.stream()
            .filter(host -> host.node().equals(end.node()))
            .flatMap(host -> host.ports().stream())
            .filter(port -> port.device().equals(end.device()) && port.port() == end.port())
            .findFirst()
            .map(port -> HostTables.link(port) + ", ")
            .orElse("");
    Gid gid = end.gid();
    return "%s: %sMTU %d%s"
        .formatted(
            end.label(),
            link,
            route.mtuBytes(),
            gid == null
                ? ""
                : ", GID %s (%s, slot %d)".formatted(gid.value(), gid.type(), gid.index()));
  }

  private static Stream<String> gpuOf(Endpoint end, @Nullable EndpointStats conditions) {
    return Optional.ofNullable(conditions).map(EndpointStats::gpu).stream()
        .map(
            gpu ->
                "%s: GPU %d (%s at %s), distance %s, registered as %s"
                    .formatted(
                        end.label(),
                        gpu.index(),
                        gpu.name(),
                        gpu.pciAddress(),
                        gpu.distance(),
                        gpu.registration()));
  }

  private static List<String> wrap(String text, String indent) {
    var lines = new ArrayList<String>();
    var line = new StringBuilder(indent);
    for (String word : text.split("[ \n]", -1)) {
      if (line.length() + word.length() > WIDTH && !line.toString().isBlank()) {
        lines.add(line.toString().stripTrailing());
        line = new StringBuilder("  ");
      }
      line.append(word).append(' ');
    }
    lines.add(line.toString().stripTrailing());
    return lines;
  }
}
