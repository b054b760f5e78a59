package io.rdmabench.analysis.evidence;

import static java.util.stream.Collectors.groupingBy;

import io.rdmabench.analysis.findings.Reason;
import io.rdmabench.analysis.findings.Subject;
import io.rdmabench.analysis.findings.Words;
import io.rdmabench.crds.report.Finding;
import io.rdmabench.crds.report.Finding.Severity;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Turns clues into findings. What holds for many is said once, so that it does not bury what holds
 * for one.
 */
final class Summaries {
  private static final int MAX_SAID_APART = 3;
  private static final int MAX_WARNINGS_OF_A_REASON = 100;
  private static final int MAX_NOTES_OF_A_REASON = 16;

  private Summaries() {}

  static List<Finding> of(List<Clue> clues) {
    return clues.stream()
        .distinct()
        .collect(groupingBy(Clue::reason, TreeMap::new, Collectors.toList()))
        .values()
        .stream()
        .flatMap(Summaries::ofReason)
        .toList();
  }

  private static Stream<Finding> ofReason(List<Clue> clues) {
    Reason reason = clues.getFirst().reason();
    // Each culprit is named by itself, for the status and the node's label.
    if (reason.fails()) {
      return clues.stream().map(Clue::finding);
    }
    List<List<Clue>> groups =
        clues.stream()
            .collect(groupingBy(Clue::what, LinkedHashMap::new, Collectors.toList()))
            .values()
            .stream()
            .flatMap(
                same ->
                    same.size() > MAX_SAID_APART ? Stream.of(same) : same.stream().map(List::of))
            .toList();
    int most =
        reason.severity() == Severity.Info ? MAX_NOTES_OF_A_REASON : MAX_WARNINGS_OF_A_REASON;
    List<Clue> rest = groups.stream().skip(most).flatMap(List::stream).toList();
    return Stream.concat(
        groups.stream().limit(most).map(same -> together(same, "The same holds for")),
        rest.isEmpty() ? Stream.empty() : Stream.of(together(rest, "Much the same holds for")));
  }

  private static Finding together(List<Clue> clues, String joint) {
    Clue first = clues.getFirst();
    boolean oneNode = clues.stream().allMatch(clue -> clue.node().equals(first.node()));
    List<String> others =
        clues.stream()
            .skip(1)
            .map(
                clue ->
                    clue.name().isEmpty()
                        ? clue.node()
                        : oneNode ? clue.name().replace(first.node() + "/", "") : clue.name())
            .toList();
    return others.isEmpty()
        ? first.finding()
        : first
            .reason()
            .about(
                oneNode ? Subject.node(first.node()) : Subject.RUN,
                "%s %s %s.".formatted(first.message(), joint, Words.list(others)),
                first.remedy());
  }
}
