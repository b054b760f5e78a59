package io.rdmabench.report;

import static java.util.stream.Collectors.joining;

import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.crds.status.TestSummary;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.results.Report;
import io.rdmabench.report.html.Overview;
import io.rdmabench.report.view.FindingGroup;
import io.rdmabench.report.view.Groups;
import io.rdmabench.report.view.PlainText;
import java.io.IOException;
import java.io.Writer;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import javax.xml.stream.XMLOutputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamWriter;

/**
 * A report as JUnit XML: a case for the verdict, for each test and for each part at fault. The
 * verdict's case passes only if the run did, so no other run can look green.
 */
public final class ReportJunit {
  private ReportJunit() {}

  private record Case(
      String group, String name, Phase phase, String type, String message, String details) {
    boolean isFailure() {
      return phase == Phase.Failed;
    }

    boolean isError() {
      return phase != Phase.Passed && phase != Phase.Failed;
    }
  }

  /** The writer must encode UTF-8, which the file declares. */
  public static void write(Report report, Writer out) throws IOException {
    List<Case> cases =
        Stream.of(
                Stream.of(verdict(report)),
                report.tests().stream().map(test -> test(test, report)),
                faults(report))
            .flatMap(some -> some)
            .toList();
    try {
      XMLStreamWriter xml = XMLOutputFactory.newDefaultFactory().createXMLStreamWriter(out);
      xml.writeStartDocument("UTF-8", "1.0");
      startSuite(xml, "testsuites", report, cases);
      startSuite(xml, "testsuite", report, cases);
      if (report.benchmark() != null && report.benchmark().startTime() != null) {
        xml.writeAttribute(
            "timestamp", report.benchmark().startTime().truncatedTo(ChronoUnit.SECONDS).toString());
      }
      for (Case each : cases) {
        write(xml, each, Overview.nameOf(report));
      }
      xml.writeCharacters("\n");
      xml.writeEndDocument();
      xml.close();
    } catch (XMLStreamException e) {
      throw new IOException(e);
    }
    out.write("\n");
  }

  private static Case verdict(Report report) {
    return new Case(
        "run",
        "verdict",
        report.phase(),
        report.phase().name(),
        report.message(),
        describe(
            report.findings().stream()
                .filter(finding -> finding.severity() != Finding.Severity.Failure)));
  }

  private static Case test(TestSummary test, Report report) {
    String figures =
        Stream.concat(
                Stream.of(Figures.count(test.measurements(), "measurement")),
                Stream.concat(
                    Stream.ofNullable(test.bandwidthGbps())
                        .map(spread -> "median " + Figures.gbps(spread.median())),
                    Stream.ofNullable(test.latencyMicros())
                        .map(spread -> "median " + Figures.micros(spread.median()))))
            .collect(joining(", "));
    return new Case(
        "tests",
        test.name(),
        test.phase(),
        test.phase().name(),
        test.phase() + ": " + figures + ".",
        describe(report.findings().stream().filter(finding -> test.name().equals(finding.test()))));
  }

  /** Named by reason and part, so that a CI server can follow one fault from run to run. */
  private static Stream<Case> faults(Report report) {
    Function<Finding, String> name =
        finding -> (finding.reason() + " " + Subject.of(finding).label()).strip();
    return Groups.by(
            report.findings().stream()
                .filter(finding -> finding.severity() == Finding.Severity.Failure),
            name)
        .map(
            alike ->
                new Case(
                    "findings",
                    name.apply(alike.getFirst()),
                    Phase.Failed,
                    alike.getFirst().reason(),
                    alike.getFirst().message(),
                    describe(alike.stream())));
  }

  private static String describe(Stream<Finding> findings) {
    return findings
        .map(
            finding ->
                "%s (%s): %s %s%s"
                    .formatted(
                        finding.severity(),
                        finding.reason(),
                        finding.message(),
                        finding.remedy(),
                        FindingGroup.causesOf(finding).stream()
                            .map(cause -> "\n  " + cause)
                            .collect(joining())))
        .collect(joining("\n"));
  }

  private static void startSuite(
      XMLStreamWriter xml, String element, Report report, List<Case> cases)
      throws XMLStreamException {
    xml.writeCharacters("\n");
    xml.writeStartElement(element);
    xml.writeAttribute("name", PlainText.escape(Overview.nameOf(report)));
    xml.writeAttribute("tests", String.valueOf(cases.size()));
    xml.writeAttribute("failures", String.valueOf(cases.stream().filter(Case::isFailure).count()));
    xml.writeAttribute("errors", String.valueOf(cases.stream().filter(Case::isError).count()));
    Optional<Duration> took = Overview.durationOf(report);
    if (took.isPresent()) {
      xml.writeAttribute("time", String.valueOf(took.get().toMillis() / 1e3));
    }
  }

  private static void write(XMLStreamWriter xml, Case each, String suite)
      throws XMLStreamException {
    xml.writeCharacters("\n  ");
    xml.writeStartElement("testcase");
    xml.writeAttribute("classname", PlainText.escape(suite + "." + each.group()));
    xml.writeAttribute("name", PlainText.escape(each.name()));
    if (each.phase() == Phase.Passed) {
      xml.writeStartElement("system-out");
      xml.writeCharacters(PlainText.escapeLines((each.message() + "\n" + each.details()).strip()));
    } else {
      xml.writeStartElement(each.isFailure() ? "failure" : "error");
      xml.writeAttribute("type", PlainText.escape(each.type()));
      xml.writeAttribute("message", PlainText.escape(each.message()));
      xml.writeCharacters(PlainText.escapeLines(each.details()));
    }
    xml.writeEndElement();
    xml.writeEndElement();
  }
}
