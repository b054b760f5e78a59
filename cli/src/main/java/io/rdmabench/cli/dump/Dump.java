package io.rdmabench.cli.dump;

import io.rdmabench.cli.input.TextFile;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.model.topology.TopologyNode;
import io.rdmabench.model.topology.TopologyPort;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/**
 * A subnet as one of the tools of infiniband-diags printed it. The form is told from the content.
 *
 * @param findings what the dump leaves unknown
 */
public record Dump(List<TopologyNode> nodes, List<Finding> findings) {
  /** Enough for the longest form of the largest subnet, which has 49,151 LIDs. */
  public static final int MAX_MIB = 64;

  private static final int MAX_LINES = 2_000_000;

  /** The tools print at most about 400 characters. The limit bounds the work of the patterns. */
  private static final int MAX_LINE_LENGTH = 1000;

  /** A login's banner or the heading of a ticket may come before the dump. */
  private static final int MAX_LINES_BEFORE = 100;

  private static final String FORMS =
      "Name the saved output of ibnetdiscover, ibnetdiscover --ports or iblinkinfo, or a report in"
          + " JSON.";

  /** What the tools and their libraries print to standard error. */
  private static final Pattern WARNING =
      Pattern.compile("(?s)(ibwarn: |ibpanic: |\\w+: iberror: |WARN: |\\S+\\.c:\\d+; ).*");

  /** Other warnings are only notes. */
  private static final Pattern FAILURE =
      Pattern.compile("(?i)fail|error|bad status|timed? ?out|can't|cannot");

  /**
   * A comment, the progress of {@code --show}, or the prompt of a shell whose screen was copied.
   */
  private static final Pattern REMARK =
      Pattern.compile(
          "(?s)(#|DR path |(\\(\\S+\\) )?(\\[?[\\w.-]+@[\\w.-]+[^#$\"]*|[\\w.:~/-]*)[#$]( |$)).*");

  /** The name is for error messages. */
  public static Dump read(String name, InputStream content) throws IOException {
    return parse(
        name, TextFile.read(name, content, MAX_MIB, "Give each subnet a file of its own."));
  }

  static Dump parse(String name, String text) {
    var warnings = new ArrayList<DumpLine>();
    List<DumpLine> lines = linesOf(name, text, warnings);
    if (lines.isEmpty()) {
      throw warnings.isEmpty()
          ? new InvalidInputException("%s lists no node. %s".formatted(name, FORMS))
          : warnings
              .getFirst()
              .error(
                  "is a warning, and no node follows: %s. Run the tool as root, on a port that is up."
                      .formatted(warnings.getFirst().quoted()));
    }
    var forms = List.of(new IbnetdiscoverForm(), new PortsForm(), new IblinkinfoForm());
    for (int first = 0; first < Math.min(lines.size(), MAX_LINES_BEFORE); first++) {
      for (DumpForm form : forms) {
        if (form.startsWith(lines.get(first).text())) {
          var fabric = new DumpedFabric();
          form.read(lines.subList(first, lines.size()), fabric);
          return of(fabric.nodes(lines.getLast()), lines.getLast(), warnings);
        }
      }
    }
    throw lines
        .getFirst()
        .error("starts no dump of a fabric: %s. %s".formatted(lines.getFirst().quoted(), FORMS));
  }

  private static List<DumpLine> linesOf(String name, String text, List<DumpLine> warnings) {
    List<String> texts = text.lines().limit(MAX_LINES + 1).toList();
    boolean isFinished = text.endsWith("\n") || text.endsWith("\r");
    var lines = new ArrayList<DumpLine>();
    for (int number = 1; number <= texts.size(); number++) {
      var line =
          new DumpLine(
              name, number, texts.get(number - 1).strip(), number == texts.size() && !isFinished);
      if (number > MAX_LINES) {
        throw line.error("is beyond the limit of 2,000,000 lines. " + FORMS);
      } else if (line.text().length() > MAX_LINE_LENGTH) {
        throw line.error(
            "is longer than any line of a dump: %s. %s".formatted(line.quoted(), FORMS));
      } else if (WARNING.matcher(line.text()).matches()) {
        if (FAILURE.matcher(line.text()).find()) {
          warnings.add(line);
        }
      } else if (!line.text().isEmpty() && !REMARK.matcher(line.text()).matches()) {
        lines.add(line);
      }
    }
    return lines;
  }

  private static Dump of(List<TopologyNode> nodes, DumpLine last, List<DumpLine> warnings) {
    List<TopologyPort> cabled =
        nodes.stream()
            .flatMap(node -> node.ports().stream())
            .filter(port -> port.peer() != null)
            .toList();
    if (cabled.isEmpty()) {
      throw last.error(
          "ends a dump that has no cable. Save the whole output, from a port that is up.");
    }
    var findings = new ArrayList<Finding>();
    if (!warnings.isEmpty()) {
      findings.add(
          Reason.DumpIncomplete.about(
              Subject.RUN,
              "The tool printed %s, so a node that did not answer may be missing. The first is in line %d: %s."
                  .formatted(
                      Figures.count(warnings.size(), "warning"),
                      warnings.getFirst().number(),
                      warnings.getFirst().quoted())));
    }
    long unrated = cabled.stream().filter(port -> port.link() == null).count();
    if (unrated > 0) {
      findings.add(
          Reason.DumpIncomplete.about(
              Subject.RUN,
              "The rate of %d of the %d cabled ports is missing or unknown here, so they are not compared with the others."
                  .formatted(unrated, cabled.size()),
              "Save the dump with a newer infiniband-diags. If it names a new speed, upgrade"
                  + " rdmabench."));
    }
    return new Dump(nodes, findings);
  }
}
