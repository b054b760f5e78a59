package io.rdmabench.analysis.diagnose;

import static java.util.stream.Collectors.groupingBy;

import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Finding.Severity;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.finding.Words;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Turns clues into findings. What holds for many is said once, so that it does not bury what holds
 * for one.
 */
final class IssueSummary {
  private static final int MAX_SAID_APART = 3;
  private static final int MAX_WARNINGS_OF_A_REASON = 100;
  private static final int MAX_NOTES_OF_A_REASON = 16;

  private IssueSummary() {}

  static List<Finding> of(List<HostIssue> clues) {
    return clues.stream()
        .distinct()
        .collect(groupingBy(HostIssue::reason, TreeMap::new, Collectors.toList()))
        .values()
        .stream()
        .flatMap(IssueSummary::ofReason)
        .toList();
  }

  private static Stream<Finding> ofReason(List<HostIssue> clues) {
    Reason reason = clues.getFirst().reason();
    // Each culprit is named by itself, for the status and the node's label.
    if (reason.fails()) {
      return clues.stream().map(HostIssue::finding);
    }
    List<List<HostIssue>> groups =
        clues.stream()
            .collect(groupingBy(HostIssue::what, LinkedHashMap::new, Collectors.toList()))
            .values()
            .stream()
            .flatMap(
                same ->
                    same.size() > MAX_SAID_APART ? Stream.of(same) : same.stream().map(List::of))
            .toList();
    int most =
        reason.severity() == Severity.Info ? MAX_NOTES_OF_A_REASON : MAX_WARNINGS_OF_A_REASON;
    List<HostIssue> rest = groups.stream().skip(most).flatMap(List::stream).toList();
    return Stream.concat(
        groups.stream().limit(most).map(same -> together(same, "The same holds for")),
        rest.isEmpty() ? Stream.empty() : Stream.of(together(rest, "Much the same holds for")));
  }

  private static Finding together(List<HostIssue> clues, String joint) {
    HostIssue first = clues.getFirst();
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
