package io.rdmabench.report.text;

import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.results.Report;
import io.rdmabench.report.findings.FaultyPart;
import io.rdmabench.report.findings.FindingGroup;
import io.rdmabench.report.findings.FollowUp;
import io.rdmabench.report.findings.PortStates;
import io.rdmabench.report.findings.Ticket;
import io.rdmabench.report.view.ReportView;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The faulty parts, the other findings and the verdict as text. */
final class FindingText {
  private static final String LABEL = "  %-10s";
  private static final int MAX_PARTS = 10;
  private static final int MAX_EVIDENCE = 4;
  private static final int MAX_FINDINGS_PER_REASON = 5;
  private static final int MAX_NAMED = 24;

  private FindingText() {}

  static List<String> parts(List<FaultyPart> parts) {
    var lines = new ArrayList<String>();
    for (int i = 0; i < Math.min(parts.size(), MAX_PARTS); i++) {
      FaultyPart part = parts.get(i);
      lines.add("");
      lines.addAll(
          Paragraphs.wrap(
              "Failure %d of %d: %s (%s)"
                  .formatted(i + 1, parts.size(), part.name(), part.reasons())));
      List<String> evidence = part.evidence().stream().map(FaultyPart.Evidence::text).toList();
      if (!part.ticket().isIn(String.join(" ", evidence))) {
        // It stays one line, to be pasted into a ticket.
        lines.add(LABEL.formatted("Where:") + part.ticket().line());
      }
      addEach(lines, "Evidence:", evidence);
      addEach(lines, "Cause:", part.causes());
      addEach(lines, "Remedy:", part.remedies());
    }
    if (parts.size() > MAX_PARTS) {
      lines.add("");
      lines.addAll(
          more(
              "Failures: ",
              parts.size() - MAX_PARTS,
              parts.stream().skip(MAX_PARTS).map(FaultyPart::name).toList()));
    }
    return lines;
  }

  static List<String> inFull(FindingGroup group) {
    var lines = new ArrayList<String>();
    String prefix = "%s (%s): ".formatted(group.severity(), group.reason());
    for (Finding finding : group.findings().stream().limit(MAX_FINDINGS_PER_REASON).toList()) {
      lines.add("");
      lines.addAll(Paragraphs.wrap(prefix + finding.message()));
      Ticket.linesOf(finding).forEach(ticket -> lines.add("  " + ticket));
      FindingGroup.causesOf(finding).forEach(cause -> lines.addAll(Paragraphs.wrap("  " + cause)));
      lines.addAll(Paragraphs.wrap("  " + finding.remedy()));
    }
    int rest = group.findings().size() - MAX_FINDINGS_PER_REASON;
    if (rest > 0) {
      lines.add("");
      lines.addAll(more(prefix, rest, group.subjectsAfter(MAX_FINDINGS_PER_REASON)));
    }
    return lines;
  }

  /** So many of the notes with their messages alone, and the rest by name. */
  static List<String> inBrief(List<FindingGroup> notes, int shown) {
    var lines = new ArrayList<String>();
    for (FindingGroup note : notes.subList(0, shown)) {
      int more = note.findings().size() - 1;
      lines.addAll(
          Paragraphs.wrap(
              "Info (%s): %s%s"
                  .formatted(
                      note.reason(),
                      note.findings().getFirst().message(),
                      more == 0 ? "" : " (And %d more.)".formatted(more))));
    }
    if (shown < notes.size()) {
      List<String> reasons = notes.stream().skip(shown).map(FindingGroup::reason).toList();
      lines.addAll(
          Paragraphs.wrap(
              "Info that -o wide prints: %s.".formatted(Words.list(reasons, MAX_NAMED))));
    }
    if (!lines.isEmpty()) {
      lines.addFirst("");
    }
    return lines;
  }

  /** The end stays on the screen, so it has the verdict, the suspects and the next command. */
  static List<String> conclusion(ReportView view, List<FaultyPart> parts, FollowUp next) {
    Report report = view.report();
    String verdict = report.phase() + (report.simulated() ? " (simulated)" : "");
    Optional<String> quoted =
        report.findings().stream()
            .map(Finding::message)
            .filter(report.message()::startsWith)
            .findFirst();
    var lines = new ArrayList<String>();
    if (report.phase() == Phase.Failed && !parts.isEmpty()) {
      lines.addAll(Paragraphs.wrap(verdict + ". " + new PortStates(view, parts).coverage()));
    } else {
      lines.addAll(Paragraphs.wrap(verdict + ": " + quoted.orElse(report.message())));
    }
    for (boolean located : List.of(true, false)) {
      List<String> names =
          parts.stream()
              .filter(part -> part.isLocated() == located)
              .map(part -> "%s (%s)".formatted(part.name(), part.worst().reason()))
              .toList();
      if (!names.isEmpty()) {
        lines.addAll(
            Paragraphs.wrap(
                (located ? "Suspects: " : "Failed, with no suspect: ") + Words.list(names) + "."));
      }
    }
    lines.addAll(next.lines());
    return lines;
  }

  private static void addEach(List<String> lines, String label, List<String> texts) {
    for (int i = 0; i < Math.min(texts.size(), MAX_EVIDENCE); i++) {
      lines.addAll(Paragraphs.labelled(LABEL.formatted(i == 0 ? label : ""), texts.get(i)));
    }
    if (texts.size() > MAX_EVIDENCE) {
      lines.add(
          LABEL.formatted("") + "%d more are in -o json.".formatted(texts.size() - MAX_EVIDENCE));
    }
  }

  private static List<String> more(String prefix, int count, List<String> names) {
    String where = names.isEmpty() ? "" : ", on " + Words.list(names, MAX_NAMED);
    return Paragraphs.wrap(prefix + count + " more" + where + ". -o json has them all.");
  }
}
