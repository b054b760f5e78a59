package io.rdmabench.report.html;

import static java.util.Comparator.comparing;

import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.crds.units.Times;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.results.Report;
import io.rdmabench.report.findings.FaultyPart;
import io.rdmabench.report.findings.FollowUp;
import io.rdmabench.report.findings.PortStates;
import io.rdmabench.report.view.FabricPart;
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
 * The first screen of the page: the verdict, what it covers, and where the faults are.
 *
 * @param simulated the notice of a simulated run, and else empty
 * @param message empty if a finding on the page says the same
 * @param first the most severe warning, unless there is a failure
 * @param map absent if no verbs test ran
 */
record Overview(
    String name,
    String simulated,
    Phase phase,
    String meaning,
    String message,
    String coverage,
    FindingCards.@Nullable FindingCard first,
    String firstHeading,
    @Nullable NodeMap map,
    FollowUp next,
    List<Fact> facts) {
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm 'UTC'", Locale.ROOT).withZone(ZoneOffset.UTC);

  record Fact(String name, String value) {}

  static Overview of(ReportView view, List<FaultyPart> parts, FollowUp next) {
    Report report = view.report();
    Finding first =
        report.findings().stream()
            .filter(finding -> finding.severity() != Finding.Severity.Info)
            .min(comparing(Finding::severity))
            .orElse(null);
    var ports = new PortStates(view, parts);
    return new Overview(
        view.name(),
        report.simulated() ? ReportView.SIMULATED : "",
        report.phase(),
        meaningOf(report.phase()),
        first != null && report.message().startsWith(first.message()) ? "" : report.message(),
        ports.coverage(),
        first == null || !parts.isEmpty() ? null : FindingCards.FindingCard.of("", first),
        report.phase() == Phase.Passed ? "Worth a look" : "Do this first",
        ports.rails().isEmpty() ? null : NodeMap.of(ports, parts),
        next,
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
