package io.rdmabench.report.html;

import static java.util.Comparator.comparing;

import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.crds.units.Times;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.results.Report;
import java.time.Duration;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The top of the page: the verdict, and what to do first.
 *
 * @param message empty where the first finding says the same
 * @param first absent unless a finding calls for action
 */
public record Overview(
    String name,
    Phase phase,
    String meaning,
    String message,
    FindingCards.@Nullable Card first,
    String firstHeading,
    String suspects,
    List<Fact> facts) {
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm 'UTC'", Locale.ROOT).withZone(ZoneOffset.UTC);

  record Fact(String name, String value) {}

  static Overview of(Report report) {
    Optional<Finding> first =
        report.findings().stream()
            .filter(finding -> finding.severity() != Finding.Severity.Info)
            .min(comparing(Finding::severity));
    List<String> suspects =
        report.findings().stream()
            .filter(Subject::isCulprit)
            .map(Subject::of)
            .map(Subject::label)
            .distinct()
            .toList();
    return new Overview(
        nameOf(report),
        report.phase(),
        meaningOf(report.phase()),
        first.filter(finding -> report.message().startsWith(finding.message())).isPresent()
            ? ""
            : report.message(),
        first.map(FindingCards.Card::of).orElse(null),
        report.phase() == Phase.Passed ? "Worth a look" : "Do this first",
        suspects.size() < 2 ? "" : Words.list(suspects, 12),
        facts(report));
  }

  public static String nameOf(Report report) {
    return Optional.ofNullable(report.benchmark()).map(Report.Benchmark::name).orElse("rdmabench");
  }

  public static Optional<Duration> durationOf(Report report) {
    Report.Benchmark benchmark = report.benchmark();
    return benchmark == null || benchmark.startTime() == null || benchmark.completionTime() == null
        ? Optional.empty()
        : Optional.of(Duration.between(benchmark.startTime(), benchmark.completionTime()));
  }

  private static String meaningOf(Phase phase) {
    return switch (phase) {
      case Passed -> "";
      case Failed -> "There is evidence against the fabric or a host.";
      case Error -> "Something that was asked for could not be measured, so this is no pass.";
      case Cancelled -> "The run was stopped before its end, so this is no pass.";
      case Queued, Starting, Running -> "The run has not ended, so there is no verdict yet.";
    };
  }

  private static List<Fact> facts(Report report) {
    var facts = new ArrayList<Fact>();
    BiConsumer<String, Long> count =
        (name, value) -> {
          if (value > 0) {
            facts.add(new Fact(name, String.format(Locale.ROOT, "%,d", value)));
          }
        };
    count.accept("Nodes", (long) report.hosts().size());
    count.accept(
        "Rails",
        report.measurements().stream()
            .map(measured -> measured.client().rail())
            .distinct()
            .count());
    count.accept(
        "Measurements",
        report.measurements().stream().filter(measured -> !measured.retest()).count()
            + report.storageMeasurements().size());
    count.accept("Retests", report.measurements().stream().filter(Measurement::retest).count());
    count.accept(
        "Failures",
        report.findings().stream()
            .filter(finding -> finding.severity() == Finding.Severity.Failure)
            .count());
    count.accept(
        "Warnings",
        report.findings().stream()
            .filter(finding -> finding.severity() == Finding.Severity.Warning)
            .count());
    Optional.ofNullable(report.benchmark())
        .map(Report.Benchmark::startTime)
        .ifPresent(start -> facts.add(new Fact("Started", TIME.format(start))));
    durationOf(report)
        .ifPresent(
            took ->
                facts.add(
                    new Fact(
                        "Took", Times.format(Duration.ofSeconds(Math.max(1, took.toSeconds()))))));
    return facts;
  }
}
