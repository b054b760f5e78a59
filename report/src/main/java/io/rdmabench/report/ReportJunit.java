package io.rdmabench.report;

import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.crds.status.TestSummary;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.results.PairResult;
import io.rdmabench.model.results.Report;
import io.rdmabench.report.findings.FindingGroup;
import io.rdmabench.report.findings.Ticket;
import io.rdmabench.report.view.Groups;
import io.rdmabench.report.view.Headline;
import io.rdmabench.report.view.Names;
import io.rdmabench.report.view.PairCells;
import io.rdmabench.report.view.PlainText;
import io.rdmabench.report.view.ReportView;
import io.rdmabench.report.view.TestView;
import java.io.IOException;
import java.io.Writer;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.Predicate;
import javax.xml.stream.XMLOutputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamWriter;

/**
 * A report as JUnit XML: a case for the verdict, for each test and for each faulty part. The
 * verdict's case passes only if the run did, so no other run can look green.
 */
final class ReportJunit {
  private static final int MAX_PAIRS = 48;

  private ReportJunit() {}

  private record TestCase(
      String group, String name, Phase phase, String type, String message, String details) {
    TestCase(String group, String name, Phase phase, String message, String details) {
      this(group, name, phase, phase.name(), message, details);
    }

    /** The element that holds its result. */
    String result() {
      return phase == Phase.Passed ? "system-out" : phase == Phase.Failed ? "failure" : "error";
    }
  }

  static void write(Report report, Writer out) throws IOException {
    var view = new ReportView(report);
    Predicate<Finding> isFailure = each -> each.severity() == Finding.Severity.Failure;
    String warnings = describe(report.findings().stream().filter(isFailure.negate()).toList());
    var cases = new ArrayList<TestCase>();
    cases.add(
        new TestCase(
            "run",
            "verdict",
            report.phase(),
            (report.simulated() ? ReportView.SIMULATED + " " : "") + report.message(),
            warnings));
    report.tests().forEach(test -> cases.add(testCase(test, view)));
    Groups.by(report.findings().stream().filter(isFailure), ReportJunit::caseName)
        .forEach(same -> cases.add(faultCase(same)));
    try {
      XMLStreamWriter xml = XMLOutputFactory.newDefaultFactory().createXMLStreamWriter(out);
      xml.writeStartDocument("UTF-8", "1.0");
      startSuite(xml, "testsuites", view, cases);
      startSuite(xml, "testsuite", view, cases);
      if (view.startTime().isPresent()) {
        xml.writeAttribute(
            "timestamp", view.startTime().get().truncatedTo(ChronoUnit.SECONDS).toString());
      }
      if (report.rdmabenchVersion() != null) {
        writeProperty(xml, "rdmabenchVersion", report.rdmabenchVersion());
      }
      for (TestCase each : cases) {
        write(xml, each, view.name());
      }
      xml.writeCharacters("\n");
      xml.writeEndDocument();
      xml.close();
    } catch (XMLStreamException e) {
      throw new IOException(e);
    }
    out.write("\n");
  }

  private static TestCase testCase(TestSummary summary, ReportView view) {
    String name = summary.name();
    Optional<TestView> test = view.test(name);
    Headline headline = Headline.of(summary, test);
    String count = Figures.count(summary.measurements(), "measurement");
    String median =
        headline.median().isEmpty() ? "" : ", median " + headline.median() + " " + headline.unit();
    String message = "%s: %s%s.".formatted(summary.phase(), count, median);
    var details = new ArrayList<>(headline.lines());
    List<PairResult> notable =
        test.stream().flatMap(each -> each.pairs().stream()).filter(PairCells::isNotable).toList();
    if (!notable.isEmpty()) {
      details.addAll(test.orElseThrow().pairTable(notable.stream().limit(MAX_PAIRS)).lines());
    }
    if (notable.size() > MAX_PAIRS) {
      details.add("%d more are in -o csv.".formatted(notable.size() - MAX_PAIRS));
    }
    List<Finding> findings = view.report().findings();
    details.add(describe(findings.stream().filter(each -> name.equals(each.test())).toList()));
    return new TestCase("tests", name, summary.phase(), message, String.join("\n", details));
  }

  private static TestCase faultCase(List<Finding> findings) {
    Finding first = findings.getFirst();
    String details = describe(findings);
    return new TestCase(
        "findings", caseName(first), Phase.Failed, first.reason(), first.message(), details);
  }

  /** The reason and the part, so that a CI server can follow one fault from run to run. */
  private static String caseName(Finding finding) {
    return (finding.reason() + " " + Names.of(finding)).strip();
  }

  private static String describe(List<Finding> findings) {
    var lines = new StringJoiner("\n");
    for (Finding each : findings) {
      lines.add(
          PlainText.escape(
              "%s (%s): %s %s"
                  .formatted(each.severity(), each.reason(), each.message(), each.remedy())));
      Ticket.linesOf(each).forEach(ticket -> lines.add("  " + ticket));
      FindingGroup.causesOf(each).forEach(cause -> lines.add("  " + cause));
    }
    return lines.toString();
  }

  private static void startSuite(
      XMLStreamWriter xml, String element, ReportView view, List<TestCase> cases)
      throws XMLStreamException {
    List<String> results = cases.stream().map(TestCase::result).toList();
    xml.writeCharacters("\n");
    xml.writeStartElement(element);
    xml.writeAttribute("name", PlainText.escape(view.name()));
    xml.writeAttribute("tests", String.valueOf(cases.size()));
    xml.writeAttribute("failures", String.valueOf(Collections.frequency(results, "failure")));
    xml.writeAttribute("errors", String.valueOf(Collections.frequency(results, "error")));
    if (view.duration().isPresent()) {
      xml.writeAttribute("time", String.valueOf(view.duration().get().toMillis() / 1e3));
    }
  }

  private static void writeProperty(XMLStreamWriter xml, String name, String value)
      throws XMLStreamException {
    xml.writeCharacters("\n  ");
    xml.writeStartElement("properties");
    xml.writeEmptyElement("property");
    xml.writeAttribute("name", name);
    xml.writeAttribute("value", PlainText.escape(value));
    xml.writeEndElement();
  }

  private static void write(XMLStreamWriter xml, TestCase each, String suite)
      throws XMLStreamException {
    xml.writeCharacters("\n  ");
    xml.writeStartElement("testcase");
    xml.writeAttribute("classname", PlainText.escape(suite + "." + each.group()));
    xml.writeAttribute("name", PlainText.escape(each.name()));
    xml.writeStartElement(each.result());
    if (each.phase() == Phase.Passed) {
      xml.writeCharacters(PlainText.escapeLines(each.message() + "\n"));
    } else {
      xml.writeAttribute("type", PlainText.escape(each.type()));
      xml.writeAttribute("message", PlainText.escape(each.message()));
    }
    xml.writeCharacters(PlainText.escapeLines(each.details().strip() + "\n"));
    xml.writeEndElement();
    xml.writeEndElement();
  }
}
