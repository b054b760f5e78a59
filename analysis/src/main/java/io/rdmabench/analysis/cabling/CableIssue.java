package io.rdmabench.analysis.cabling;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingDouble;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Words;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Stream;

/**
 * A finding about one place, which is folded into one with others of its cause if they are many.
 *
 * @param label stands for it in a list
 * @param size orders those of one cause, the largest first
 * @param twins the same at its other places, such as the second of two swapped cables
 */
record CableIssue(Finding finding, String label, double size, List<Finding> twins) {
  /** Each failure is a ticket of its own, so more of them stand alone. */
  private static final int MAX_LONE_FAILURES = 16;

  private static final int MAX_LONE_WARNINGS = 4;
  private static final int MAX_LISTED = 32;
  private static final int MAX_LISTED_IN_INFO = 8;

  private record Cause(String reason, String remedy) {}

  CableIssue(Finding finding, String label, double size) {
    this(finding, label, size, List.of());
  }

  static List<Finding> grouped(Stream<CableIssue> issues) {
    return issues
        .sorted(
            comparing(CableIssue::finding, Reason.WORST_FIRST)
                .thenComparing(comparingDouble(CableIssue::size).reversed())
                .thenComparing(CableIssue::label, Words.NATURAL_ORDER))
        .collect(
            groupingBy(
                issue -> new Cause(issue.finding.reason(), issue.finding.remedy()),
                LinkedHashMap::new,
                toList()))
        .values()
        .stream()
        .flatMap(CableIssue::findingsOf)
        .toList();
  }

  private static Stream<Finding> findingsOf(List<CableIssue> alike) {
    int lone =
        switch (alike.getFirst().finding.severity()) {
          // A node whose failure was folded away would pass.
          case Failure ->
              alike.stream().anyMatch(each -> each.finding.node() != null)
                  ? alike.size()
                  : Math.min(alike.size(), MAX_LONE_FAILURES);
          case Warning -> alike.size() <= MAX_LONE_WARNINGS ? alike.size() : 0;
          case Info -> 0;
        };
    Stream<Finding> first = alike.stream().limit(lone).map(CableIssue::alone);
    return lone == alike.size()
        ? first
        : Stream.concat(first, Stream.of(folded(alike.subList(lone, alike.size()))));
  }

  private Finding alone() {
    return twins.isEmpty() ? finding : finding.standingFor(twins);
  }

  private Stream<Finding> atEachPlace() {
    return Stream.concat(Stream.of(finding), twins.stream());
  }

  private static Finding folded(List<CableIssue> alike) {
    Finding worst = alike.getFirst().finding;
    List<String> others = alike.stream().skip(1).map(CableIssue::label).toList();
    int listed = worst.severity() == Finding.Severity.Info ? MAX_LISTED_IN_INFO : MAX_LISTED;
    return others.isEmpty()
        ? alike.getFirst().alone()
        : worst
            .explained(
                "%s Likewise %d more: %s."
                    .formatted(worst.message(), others.size(), Words.list(others, listed)),
                worst.remedy(),
                null)
            .standingFor(alike.stream().flatMap(CableIssue::atEachPlace).skip(1).toList());
  }
}
