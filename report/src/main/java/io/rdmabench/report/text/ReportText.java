package io.rdmabench.report.text;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.joining;

import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.results.Report;
import io.rdmabench.report.findings.FindingGroup;
import io.rdmabench.report.findings.FollowUp;
import io.rdmabench.report.findings.SortedFindings;
import io.rdmabench.report.view.PlainText;
import io.rdmabench.report.view.ReportView;
import io.rdmabench.report.view.TestView;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * A report as text: the tests, the faulty parts, the other findings, and last the verdict. A run
 * that passed is shortened until it fits one screen.
 */
public final class ReportText {
  private static final int SCREEN_LINES = 23;

  /** A sweep between two ports is the result itself, so it is never folded into medians. */
  private static final int MAX_PAIRS_ALWAYS_LISTED = 2;

  private final ReportView view;
  private final Report report;
  private final List<TestView> tests;
  private final SortedFindings findings;
  private final List<String> conclusion;

  public ReportText(Report report, FollowUp next) {
    this.report = report;
    view = new ReportView(report);
    tests = view.verbsTests();
    findings = SortedFindings.of(view);
    conclusion = FindingText.conclusion(view, findings.parts(), next);
  }

  /** With the tables of every test and with every note, whatever the verdict. */
  public String wide() {
    return escaped(inFull());
  }

  public String fitted() {
    List<String> lines = inFull();
    if (report.phase() != Phase.Passed || report.tests().isEmpty() || fits(lines)) {
      return escaped(lines);
    }
    long pairs =
        view.outcomes().map(Outcome::pair).distinct().limit(MAX_PAIRS_ALWAYS_LISTED + 1).count();
    var tables =
        new ArrayList<>(
            pairs > MAX_PAIRS_ALWAYS_LISTED ? TestText.inBrief(tests) : TestText.inFull(tests));
    tables.addAll(StorageText.lines(view));
    tables.addAll(FabricText.lines(view));
    groups(Finding.Severity.Warning).forEach(group -> tables.addAll(FindingText.inFull(group)));
    // That the figures are not a card's is the note that must not be missed.
    List<FindingGroup> notes =
        groups(Finding.Severity.Info).stream()
            .sorted(comparing(note -> !note.reason().equals(Reason.SoftwareDevice.name())))
            .toList();
    int shown = notes.size();
    do {
      lines = framed(Stream.of(tables, FindingText.inBrief(notes, shown--)));
    } while (shown >= 0 && !fits(lines) && fits(tables));
    return escaped(lines);
  }

  /** The terminal wraps a row of a table that is too long. */
  private static boolean fits(List<String> lines) {
    return lines.stream()
            .mapToInt(line -> Math.max(1, Math.ceilDiv(line.length(), Paragraphs.COLUMNS)))
            .sum()
        <= SCREEN_LINES;
  }

  private List<String> inFull() {
    var ports = new ArrayList<String>();
    if (report.measurements().stream().anyMatch(Outcome::keepsSettings)) {
      ports.add("");
      ports.addAll(PortText.lines(report));
    }
    return framed(
        Stream.concat(
            Stream.of(
                TestText.inFull(tests),
                ports,
                StorageText.lines(view),
                report.tests().isEmpty() ? HostText.lines(view) : List.of(),
                FabricText.lines(view),
                FindingText.parts(findings.parts())),
            findings.others().stream().map(FindingText::inFull)));
  }

  private List<FindingGroup> groups(Finding.Severity severity) {
    return findings.others().stream().filter(group -> group.severity() == severity).toList();
  }

  private List<String> framed(Stream<List<String>> sections) {
    var lines = new ArrayList<String>();
    if (report.rdmabenchVersion() != null) {
      lines.add("rdmabench " + report.rdmabenchVersion());
    }
    if (report.simulated()) {
      lines.add(ReportView.SIMULATED);
    }
    sections.forEach(lines::addAll);
    lines.add("");
    lines.addAll(conclusion);
    return lines;
  }

  private static String escaped(List<String> lines) {
    return lines.stream().map(PlainText::escape).collect(joining("\n"));
  }
}
