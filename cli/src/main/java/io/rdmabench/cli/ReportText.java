package io.rdmabench.cli;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import io.rdmabench.crds.host.Gid;
import io.rdmabench.crds.host.Host;
import io.rdmabench.crds.report.Bandwidth;
import io.rdmabench.crds.report.Conditions;
import io.rdmabench.crds.report.Finding;
import io.rdmabench.crds.report.Latency;
import io.rdmabench.crds.report.Measurement;
import io.rdmabench.crds.report.Report;
import io.rdmabench.crds.run.Endpoint;
import io.rdmabench.crds.run.Route;
import io.rdmabench.crds.run.Settings;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.crds.units.Sizes;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A report for people: a table for each test, then the findings and the verdict. */
final class ReportText {
  private static final int WIDTH = 100;

  private ReportText() {}

  static String of(Report report) {
    var lines = new ArrayList<String>();
    report.measurements().stream()
        .collect(groupingBy(Measurement::test, LinkedHashMap::new, Collectors.toList()))
        .values()
        .forEach(
            test -> {
              lines.add("");
              lines.add(heading(test.getFirst()));
              table(test).lines().forEach(line -> lines.add("  " + line));
            });
    if (!report.measurements().isEmpty()) {
      lines.add("");
      report.measurements().stream()
          .flatMap(
              measured ->
                  Stream.of(measured.client(), measured.server())
                      .filter(end -> !end.isOpaque())
                      .map(end -> describe(end, measured.route(), report.hosts())))
          .distinct()
          .forEach(lines::add);
      report.measurements().stream()
          .flatMap(
              measured ->
                  Stream.concat(
                      gpuOf(measured.client(), measured.clientConditions()),
                      gpuOf(measured.server(), measured.serverConditions())))
          .distinct()
          .forEach(lines::add);
      lines.add(
          "CPU is that of the client%s; 100%% is one core, which polling fills at any rate."
              .formatted(
                  report.measurements().getFirst().serverConditions() == null
                      ? ""
                      : " and the server"));
    }
    for (Finding finding : report.findings()) {
      lines.add("");
      lines.addAll(
          wrap(
              "%s (%s): %s".formatted(finding.severity(), finding.reason(), finding.message()),
              ""));
      lines.addAll(wrap(finding.remedy(), "  "));
    }
    lines.add("");
    boolean saidAbove =
        report.findings().stream()
            .anyMatch(finding -> report.message().startsWith(finding.message()));
    lines.add(report.phase() + (saidAbove ? "." : ": " + report.message()));
    return String.join("\n", lines);
  }

  private static String heading(Measurement first) {
    Settings settings = first.settings();
    String latency =
        first.latencyMicros() == null
            ? ""
            : switch (first.latencyMicros().kind()) {
              case HalfRoundTrip -> "; latency is half the round trip";
              case RoundTrip -> "; latency is the whole round trip";
              case Batch -> "; latency is that of a batch of " + settings.batchSize();
            };
    return "%s: %s on %s, %s%s%s"
        .formatted(
            first.test(),
            settings.operation(),
            settings.transport(),
            settings.memory().usesGpu() ? settings.memory().type() + " memory, " : "",
            first.verified() ? "payload verified" : "payload not checked",
            latency);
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

  private static <T> Function<Measurement, String> figure(
      Function<Measurement, @Nullable T> part, ToDoubleFunction<T> value) {
    return measured -> {
      T figures = part.apply(measured);
      return figures == null ? "" : Figures.number(value.applyAsDouble(figures));
    };
  }

  private static String describe(Endpoint end, Route route, List<Host> hosts) {
    String link =
        hosts.stream()
            .filter(host -> host.node().equals(end.node()))
            .flatMap(host -> host.ports().stream())
            .filter(port -> port.device().equals(end.device()) && port.port() == end.port())
            .findFirst()
            .map(
                port ->
                    port.linkLayer()
                        + (port.dataRateGbps() == null || port.card().software()
                            ? ""
                            : " at " + Figures.gbps(port.dataRateGbps()))
                        + ", ")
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

  private static Stream<String> gpuOf(Endpoint end, @Nullable Conditions conditions) {
    return Optional.ofNullable(conditions).map(Conditions::gpu).stream()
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
    for (String word : text.split(" ", -1)) {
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
