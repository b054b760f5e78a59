package io.rdmabench.report.html;

import static java.util.Comparator.comparing;

import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.crds.units.Times;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.results.Report;
import io.rdmabench.report.view.FabricPart;
import io.rdmabench.report.view.Names;
import io.rdmabench.report.view.ReportView;
import java.time.Duration;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The top of the page: the verdict, and what to do first.
 *
 * @param message empty if the first finding says the same
 * @param first the most severe failure or warning, if there is one
 */
record Overview(
    String name,
    Phase phase,
    String meaning,
    String message,
    FindingCards.@Nullable FindingCard first,
    String firstHeading,
    String suspects,
    List<Fact> facts) {
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm 'UTC'", Locale.ROOT).withZone(ZoneOffset.UTC);

  record Fact(String name, String value) {}

  static Overview of(ReportView view) {
    Report report = view.report();
    Finding first =
        report.findings().stream()
            .filter(finding -> finding.severity() != Finding.Severity.Info)
            .min(comparing(Finding::severity))
            .orElse(null);
    List<String> suspects = Subject.suspectsIn(report.findings());
    return new Overview(
        view.name(),
        report.phase(),
        meaningOf(report.phase()),
        first != null && report.message().startsWith(first.message()) ? "" : report.message(),
        first == null ? null : FindingCards.FindingCard.of("", first),
        report.phase() == Phase.Passed ? "Worth a look" : "Do this first",
        suspects.size() < 2 ? "" : Words.list(suspects.stream().map(Names::of).toList(), 12),
        facts(view));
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

  private static List<Fact> facts(ReportView view) {
    Report report = view.report();
    List<Measurement> measured = report.measurements();
    long retests = measured.stream().filter(Measurement::retest).count();
    long rails = measured.stream().map(each -> each.client().rail()).distinct().count();
    var severities = report.findings().stream().map(Finding::severity).toList();
    List<FabricPart> fabric = view.fabric();
    var facts = new ArrayList<Fact>();
    facts.add(count("Nodes", report.hosts().size()));
    facts.add(count("Rails", rails));
    facts.add(
        count(
            "Switches",
            fabric.stream()
                .flatMap(part -> part.switches().stream())
                .filter(each -> !each.isRouterAddress())
                .count()));
    if (report.tests().isEmpty()) {
      facts.add(count("Cables", fabric.stream().flatMap(FabricPart::cables).count()));
    }
    facts.add(
        count("Measurements", measured.size() - retests + report.storageMeasurements().size()));
    facts.add(count("Retests", retests));
    facts.add(count("Failures", Collections.frequency(severities, Finding.Severity.Failure)));
    facts.add(count("Warnings", Collections.frequency(severities, Finding.Severity.Warning)));
    facts.removeIf(fact -> fact.value().equals("0"));
    view.startTime().ifPresent(start -> facts.add(new Fact("Started", TIME.format(start))));
    view.duration()
        .map(took -> Duration.ofSeconds(Math.max(1, took.toSeconds())))
        .ifPresent(took -> facts.add(new Fact("Took", Times.format(took))));
    Optional.ofNullable(report.rdmabenchVersion())
        .ifPresent(version -> facts.add(new Fact("rdmabench", version)));
    return facts;
  }

  private static Fact count(String name, long count) {
    return new Fact(name, String.format(Locale.ROOT, "%,d", count));
  }
}
